import type { State } from "./declarations.ts";
import { checkJson, checkSize } from "./json.ts";
import { STATE_REMEDY } from "./rules.ts";
import { READ_ONLY, readOnlyView } from "./runtime/read-only.ts";
import { isReadOnly, session } from "./runtime/session.ts";

const plain: State = {};
let saved = "{}";
let written = false;
/** True once the script holds an object nested in `state`, which it can then change without the proxy noticing. */
let shared = false;

/**
 * One small JSON object that lasts as long as the world, through reloads, restarts and saves. Change it in place.
 * Module variables do not last, so treat them as caches.
 *
 * @example
 * state.round = (state.round ?? 0) + 1;
 */
export const state: State = new Proxy(plain, {
  get(target, key) {
    const value: unknown = Reflect.get(target, key);
    if (isReadOnly()) return readOnlyView(value, READ_ONLY);
    shared ||= typeof value === "object" && value !== null;
    return value;
  },
  set(target, key, value: unknown) {
    if (isReadOnly()) throw new Error(READ_ONLY);
    checkJson({ [key]: value }, "state");
    written = true;
    shared ||= typeof value === "object" && value !== null;
    return Reflect.set(target, key, value);
  },
  defineProperty(target, key, descriptor) {
    if (isReadOnly()) throw new Error(READ_ONLY);
    written = true;
    return Reflect.defineProperty(target, key, descriptor);
  },
  deleteProperty(target, key) {
    if (isReadOnly()) throw new Error(READ_ONLY);
    written = true;
    return Reflect.deleteProperty(target, key);
  },
});

export function restoreState(): void {
  saved = session().boot.state;
  Object.assign(plain, JSON.parse(saved));
}

/** Sends `state` to the host if it has changed. Throws when it is over its limit or is no longer JSON. */
export function flushState(): void {
  if (!written && !shared) return;
  written = false;
  let json: string | undefined;
  try {
    json = JSON.stringify(plain);
  } catch (error) {
    checkJson(plain, "state");
    throw error;
  }
  if (json === saved) return;
  checkSize(json, "state", session().boot.limits.stateKb, STATE_REMEDY);
  checkJson(plain, "state");
  saved = json;
  session().emit(["state", json]);
}
