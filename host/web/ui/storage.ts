// The origin's Web Storage. Where the browser forbids it, nothing is kept and nothing fails.
import { tryParseJson } from "../../peer/try-parse-json.ts";

type Area = "localStorage" | "sessionStorage";

export function readStored(key: string, area: Area = "localStorage"): string | null {
  try {
    return globalThis[area].getItem(key);
  } catch {
    return null;
  }
}

/** A null value removes the key. */
export function writeStored(key: string, value: string | null, area: Area = "localStorage"): void {
  try {
    if (value === null) globalThis[area].removeItem(key);
    else globalThis[area].setItem(key, value);
  } catch {}
}

/** The entries of a stored JSON array that pass the check. */
export function readStoredList<Entry>(key: string, isEntry: (entry: unknown) => entry is Entry): Entry[] {
  const list = tryParseJson(readStored(key) ?? "");
  return Array.isArray(list) ? list.filter(isEntry) : [];
}

export function readStoredStrings(key: string): string[] {
  return readStoredList(key, (entry) => typeof entry === "string");
}
