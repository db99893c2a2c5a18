// The origin's Web Storage. Where the browser forbids it, nothing is kept and nothing fails.
import { attempt, tryParseJson } from "../../runtime/attempt.ts";

type Area = "localStorage" | "sessionStorage";

export function readStored(key: string, area: Area = "localStorage"): string | null {
  return attempt(() => globalThis[area].getItem(key)) ?? null;
}

/** A null value removes the key. */
export function writeStored(key: string, value: string | null, area: Area = "localStorage"): void {
  attempt(() => (value === null ? globalThis[area].removeItem(key) : globalThis[area].setItem(key, value)));
}

/** The entries of a stored JSON array that pass the check. */
export function readStoredList<Entry>(key: string, isEntry: (entry: unknown) => entry is Entry): Entry[] {
  const list = tryParseJson(readStored(key) ?? "");
  return Array.isArray(list) ? list.filter(isEntry) : [];
}

export function readStoredStrings(key: string): string[] {
  return readStoredList(key, (entry) => typeof entry === "string");
}
