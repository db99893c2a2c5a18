// Each check runs twice: in the isolate, so that a wrong call throws at the author's line, and in the host, which
// trusts nothing that comes out of an isolate.
import type { Quat, Vec3 } from "./vectors.ts";

/** Rapier works in 32-bit floats, which at this distance still resolve a centimetre. */
export const MAX_COORDINATE = 100_000;
export const MAX_SCALE = 1000;
export const MAX_SPEED = 1000;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A short description of a wrong value, for an error message. */
export function describe(value: unknown, depth = 0): string {
  if (typeof value === "string") return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
  if (typeof value === "function") return "a function";
  if (typeof value === "bigint") return `the BigInt ${value}n`;
  if (typeof value !== "object" || value === null) return String(value);
  if (depth > 1) return "…";
  const shorten = (parts: string[], total: number): string => [...parts, ...(total > 5 ? ["…"] : [])].join(", ");
  if (Array.isArray(value)) {
    const items = value.slice(0, 5).map((item) => describe(item, depth + 1));
    return `[${shorten(items, value.length)}]`;
  }
  const name: unknown = Object.getPrototypeOf(value)?.constructor?.name;
  // The bundler puts "_" before the name of a class that refers to itself.
  const type = typeof name === "string" ? name.replace(/^_/, "") : "Object";
  if (type !== "Object") return `${/^[AEIOU]/.test(type) ? "an" : "a"} ${type}`;
  const entries = Object.entries(value);
  const shown = entries.slice(0, 5).map(([key, item]) => `${key.slice(0, 40)}: ${describe(item, depth + 1)}`);
  return `{ ${shorten(shown, entries.length)} }`;
}

export function describeAll(names: readonly string[]): string {
  const shown = names.slice(0, 12).map((name) => describe(name));
  return shown.join(", ") + (names.length > shown.length ? ` and ${names.length - shown.length} more` : "");
}

export function checkNumber(value: unknown, what: string, min: number, max: number): number {
  if (typeof value === "number" && Number.isFinite(value) && value >= min && value <= max) return value;
  const range = max === Infinity ? (min === -Infinity ? "" : ` of at least ${min}`) : ` from ${min} to ${max}`;
  throw new TypeError(`${what} must be a finite number${range}, not ${describe(value)}`);
}

export function checkInteger(value: unknown, what: string, min: number, max: number): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= min && value <= max) return value;
  throw new TypeError(`${what} must be a whole number from ${min} to ${max}, not ${describe(value)}`);
}

export function checkBoolean(value: unknown, what: string): boolean {
  if (typeof value === "boolean") return value;
  throw new TypeError(`${what} must be true or false, not ${describe(value)}`);
}

export function checkText(value: unknown, what: string, maxLength: number): string {
  if (typeof value !== "string") {
    const shown = describe(value);
    const remedy =
      typeof value === "number"
        ? "; String(value) makes one"
        : /^an? (Player|Entity)$/.test(shown)
          ? "; use its .id"
          : "";
    throw new TypeError(`${what} must be a string, not ${shown}${remedy}`);
  }
  if (value.length > maxLength) {
    throw new RangeError(`${what} can have ${maxLength} characters, and this one has ${value.length}; shorten it`);
  }
  return value;
}

/** An id, a key, or the name of a timer or a signal. */
export function checkName(value: unknown, what: string): string {
  if (value === "") throw new TypeError(`${what} cannot be empty; give it a name such as "first"`);
  return checkText(value, what, 200);
}

export function checkModId(value: unknown): string {
  if (typeof value === "string" && /^[a-z0-9][a-z0-9_-]{0,99}:[a-z0-9][a-z0-9_-]{0,99}$/.test(value)) return value;
  throw new TypeError(`a mod's id looks like "author:mod", not ${describe(value)}`);
}

export function checkOneOf<T extends string>(value: unknown, what: string, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T;
  throw new TypeError(`${what} must be one of ${describeAll(choices)}, not ${describe(value)}`);
}

export function checkList(value: unknown, what: string, maxLength: number): readonly unknown[] {
  if (!Array.isArray(value)) throw new TypeError(`${what} must be an array, not ${describe(value)}`);
  if (value.length > maxLength) throw new RangeError(`${what} can have ${maxLength} items, not ${value.length}`);
  return value;
}

/** An options object with none but these keys. */
export function checkKeys<K extends string>(
  value: unknown,
  what: string,
  keys: readonly K[],
): Partial<Record<K, unknown>> {
  if (!isRecord(value)) {
    throw new TypeError(`${what} must be an object such as { ${keys[0]}: … }, not ${describe(value)}`);
  }
  for (const key in value) {
    // An inherited key is a method, as when an AbortController stands for { signal }.
    if (!keys.includes(key as K) && Object.hasOwn(value, key)) {
      throw new TypeError(`there is no key ${describe(key)} in ${what}; the keys are ${keys.join(", ")}`);
    }
  }
  return value as Partial<Record<K, unknown>>;
}

/** False for NaN, and for anything that is not a number. */
export function isWithin(value: unknown, limit: number): value is number {
  return typeof value === "number" && value >= -limit && value <= limit;
}

export function checkVector(value: unknown, what: string, limit = MAX_COORDINATE): Vec3 {
  if (Array.isArray(value) && value.length === 3) {
    const x: unknown = value[0];
    const y: unknown = value[1];
    const z: unknown = value[2];
    if (isWithin(x, limit) && isWithin(y, limit) && isWithin(z, limit)) return [x, y, z];
  }
  throw new TypeError(
    `${what} must be [x, y, z], three finite numbers within ±${limit}, not ${describe(value)}${vectorAdvice(value)}`,
  );
}

function vectorAdvice(value: unknown): string {
  if (typeof value === "string" && value.includes(",")) return "; + joins arrays as text, so use vec.add(a, b)";
  const hasHole = Array.isArray(value) && value.slice(0, 3).some((part) => part === undefined || Number.isNaN(part));
  return hasHole ? "; a vector's parts are v[0], v[1] and v[2], and it has no .x" : "";
}

/** Checks a point on the ground. */
export function checkPoint(x: unknown, z: unknown): [x: number, z: number] {
  if (Number.isFinite(x) && Number.isFinite(z)) return [x as number, z as number];
  throw new TypeError(`a point of the map is two numbers, x and z, not ${describe(x)} and ${describe(z)}`);
}

export function checkScale(value: unknown): Vec3 {
  return checkVector(typeof value === "number" ? [value, value, value] : value, "scale", MAX_SCALE);
}

/** Returns the quaternion, normalised. */
export function checkRotation(value: unknown): Quat {
  if (Array.isArray(value) && value.length === 4) {
    const [x, y, z, w] = value as unknown[];
    if (isWithin(x, 1e6) && isWithin(y, 1e6) && isWithin(z, 1e6) && isWithin(w, 1e6)) {
      const length = Math.sqrt(x * x + y * y + z * z + w * w);
      if (Math.abs(length - 1) < 1e-9) return [x, y, z, w];
      if (length > 1e-6) return [x / length, y / length, z / length, w / length];
    }
  }
  throw new TypeError(
    `rotation must be a quaternion [x, y, z, w] that is not all zero, not ${describe(value)}; to turn about y, set yaw`,
  );
}

/** Returns "#rrggbb", or "#rrggbbaa" where it is not opaque. */
export function checkColor(value: unknown): string {
  if (typeof value !== "string" || !/^#(?:[\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})$/i.test(value)) {
    throw new TypeError(`a colour must be hex, such as "#ff8800", "#f80" or "#ff880080", not ${describe(value)}`);
  }
  const long = (value.length <= 5 ? value.replace(/[^#]/g, "$&$&") : value).toLowerCase();
  return long.length === 9 && long.endsWith("ff") ? long.slice(0, 7) : long;
}

/** Returns the path as the host lists it. */
export function checkDeclaredFile(path: unknown, kind: "sounds" | "images", declared: readonly string[]): string {
  const clean = checkText(path, "a file's path", 1000).replaceAll("\\", "/").replace(/^\.\//, "").normalize("NFC");
  if (declared.includes(clean)) return clean;
  const known = declared.length > 0 ? `, which has ${describeAll(declared)}` : "";
  throw new Error(
    `this mod does not declare ${describe(path)}; add it to ${kind} under [declares] in mod.toml${known}`,
  );
}
