import { checkName } from "./checks.ts";
import { checkJson, type Json } from "./json.ts";
import { storedSize } from "./rules.ts";
import { perCall, session } from "./runtime/session.ts";

/** This call's writes, which the host does not have yet. Null is deleted. */
const pending = perCall(() => new Map<string, string | null>());
let size: number | undefined;

/**
 * This mod's key-value store. It outlives resets and map changes, so use it for leaderboards and players' records.
 *
 * @example
 * const best = storage.get<number>(`best/${player.id}`) ?? Infinity;
 * if (time < best) storage.set(`best/${player.id}`, time);
 */
export const storage = {
  /** Returns a copy of the stored value, or undefined. `T` is not checked. */
  get<T = Json>(key: string): T | undefined {
    const json = read(checkName(key, "a key"));
    return json === null ? undefined : (JSON.parse(json) as T);
  },

  /** Stores a copy of any JSON value. */
  set(key: string, value: unknown): void {
    write(checkName(key, "a key"), JSON.stringify(checkJson(value, "the value")));
  },

  delete(key: string): void {
    write(checkName(key, "a key"), null);
  },

  /** The keys that start with `prefix`, sorted. */
  keys(prefix = ""): string[] {
    const all = new Set([...session().ask("storedKeys"), ...pending().keys()]);
    return [...all].filter((key) => key.startsWith(prefix) && pending().get(key) !== null).sort();
  },
} as const;

function read(key: string): string | null {
  const written = pending().get(key);
  return written === undefined ? session().ask("stored", key) : written;
}

function write(key: string, json: string | null): void {
  const { storageSize, limits } = session().boot;
  const before = size ?? storageSize;
  const after = before - storedSize(key, read(key)) + storedSize(key, json);
  if (after > before && after > limits.storageKb * 1024) {
    throw new RangeError(
      `this would take storage over its limit of ${limits.storageKb} KB; delete old keys, or raise storage_kb under [limits] in server.toml`,
    );
  }
  session().emit(["store", key, json]);
  pending().set(key, json);
  size = after;
}
