import { isRecord } from "../../../../sdk/checks.ts";
import type { MapValue } from "../model/items.ts";

/** Three versions of one thing: as both sides had it, as the page has it, and as the file has it. */
export type Versions<Value> = readonly [base: Value, mine: Value, theirs: Value];

/** Something that both sides changed, and how it was resolved, in words for the author. */
export interface Conflict {
  readonly subject: string;
  readonly outcome: string;
}

const LONGEST_VALUE = 200;

export function mapVersions<From, To>([base, mine, theirs]: Versions<From>, change: (each: From) => To): Versions<To> {
  return [change(base), change(mine), change(theirs)];
}

/** The side that changed, or mine when both did. */
export function mergeValue<Value>(
  [base, mine, theirs]: Versions<Value>,
  subject: string,
  conflicts: Conflict[],
): Value {
  if (isSame(mine, base) || isSame(mine, theirs)) return theirs;
  if (!isSame(theirs, base)) {
    conflicts.push({ subject, outcome: `Yours stands: ${show(mine)}. The file had: ${show(theirs)}.` });
  }
  return mine;
}

/** Key by key, in the file's order. An object within is merged likewise, and a list is one value. */
export function mergeKeys(objects: Versions<MapValue>, subject: string, conflicts: Conflict[]): MapValue {
  const keys = new Set([...Object.keys(objects[2]), ...Object.keys(objects[1])]);
  const merged = [...keys].map((key) => {
    const values = mapVersions(objects, (object) => (Object.hasOwn(object, key) ? object[key] : undefined));
    const [base, mine, theirs] = values;
    // An entry has no `fields` until one is set, nor after the last is reset.
    const inner = key === "fields" ? mapVersions(values, (value) => value ?? {}) : values;
    if (isSame(mine, base) || isSame(theirs, base) || !inner.every(isRecord)) {
      return [key, mergeValue(values, `${subject}: ${key}`, conflicts)];
    }
    const object = mergeKeys(inner as Versions<MapValue>, key === "fields" ? subject : `${subject}: ${key}`, conflicts);
    return [key, key === "fields" && Object.keys(object).length === 0 ? undefined : object];
  });
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}

/** The order of an object's keys does not count, since a formatter may have sorted them. */
export function isSame(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((each, at) => isSame(each, b[at]));
  if (!isRecord(a) || !isRecord(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && isSame(a[key], b[key]));
}

function show(value: unknown): string {
  const text = Array.isArray(value) ? `[${value.map(show).join(", ")}]` : (JSON.stringify(value) ?? "the default");
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}
