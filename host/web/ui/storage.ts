// The origin's localStorage. Where the browser forbids it, nothing is kept and nothing fails.

export function readStored(key: string): string | null {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

export function writeStored(key: string, value: string): void {
  try {
    localStorage.setItem(key, value);
  } catch {}
}

/** Those entries of a JSON array that pass the check. */
export function readStoredList<Entry>(key: string, isEntry: (entry: unknown) => entry is Entry): Entry[] {
  try {
    return (JSON.parse(readStored(key) ?? "[]") as unknown[]).filter(isEntry);
  } catch {
    return [];
  }
}

export function readStoredStrings(key: string): string[] {
  return readStoredList(key, (entry) => typeof entry === "string");
}
