import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { MANIFEST } from "./names.ts";

/** The nearest folder at or above this absolute one that holds a manifest. */
export function enclosingMod(folder: string): string | undefined {
  if (existsSync(join(folder, MANIFEST))) return folder;
  return dirname(folder) === folder ? undefined : enclosingMod(dirname(folder));
}
