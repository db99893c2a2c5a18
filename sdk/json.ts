import { describe } from "./checks.ts";

/**
 * A value that can be saved, or sent to other mods. To keep an entity, keep its `uid`; for a player, their `id`.
 *
 * @example
 * const record: Json = { holder: "ada", laps: [31.2, 29.8] };
 */
export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json | undefined };

const MAX_DEPTH = 32;

/** Throws unless `JSON.stringify` would keep all of it. `what` names it in the error, as in `state.scores`. */
export function checkJson(value: unknown, what: string, depth = 0): Json {
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number" && Number.isFinite(value)) return value;
  if (depth >= MAX_DEPTH) {
    throw new RangeError(`${what.slice(0, 80)}… nests more than ${MAX_DEPTH} deep, or contains itself; flatten it`);
  }
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) checkJson(value[index] ?? null, `${what}[${index}]`, depth + 1);
    return value;
  }
  if (typeof value === "object" && [Object.prototype, null].includes(Object.getPrototypeOf(value))) {
    for (const [key, item] of Object.entries(value)) {
      if (key === "__proto__") throw new TypeError(`${what} has the key "__proto__"; give it another name`);
      if (item !== undefined) checkJson(item, `${what}.${key}`, depth + 1);
    }
    return value as Json;
  }
  throw new TypeError(
    `${what} is ${describe(value)}, which JSON cannot hold; use plain objects, arrays, strings, finite numbers and booleans, and keep an entity's uid or a player's id`,
  );
}

/** A kilobyte is 1,024 characters of JSON. */
export function checkSize(json: string, what: string, limitKb: number, remedy: string): string {
  if (json.length <= limitKb * 1024) return json;
  throw new RangeError(
    `${what} is ${Math.ceil(json.length / 1024)} KB as JSON, over its limit of ${limitKb} KB; ${remedy}`,
  );
}

/** A checked copy, so that changing the value afterwards changes nothing. */
export function copyOfJson(value: unknown, what: string, limitKb: number): Json {
  const json = JSON.stringify(checkJson(value, what));
  return JSON.parse(checkSize(json, what, limitKb, "pass less, such as a key or a uid")) as Json;
}

export function deepFreeze<Value>(value: Value): Value {
  if (typeof value === "object" && value !== null) for (const part of Object.values(value)) deepFreeze(part);
  return Object.freeze(value);
}
