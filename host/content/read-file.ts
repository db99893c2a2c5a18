import { readFileSync, statSync } from "node:fs";
import type { Fault } from "../formats/diagnostic.ts";
import { faultOfContents, faultOfStats, unreadable } from "../formats/file-faults.ts";

/** The bytes of an ordinary file. Its kind and size are checked before it is opened; messages call it `name`. */
export function readFile(path: string, name: string, mostBytes: number): Uint8Array | Fault {
  try {
    const refused = faultOfStats(name, statSync(path), mostBytes);
    if (refused) return refused;
    const bytes = readFileSync(path);
    return faultOfContents(name, bytes) ?? bytes;
  } catch (error) {
    return unreadable(name, error);
  }
}
