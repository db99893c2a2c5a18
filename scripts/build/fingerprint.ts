import { createHash } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../host/runtime/package-paths.ts";

const SOURCES = ["host", "sdk", "scripts", "package.json", "package-lock.json", "tsconfig.json"];

/** Changes whenever a file that dist/ is built from is edited, added or removed. Reads no file's contents. */
export function fingerprintSource(root: string = packageRoot, sources: readonly string[] = SOURCES): string {
  const hash = createHash("sha1");
  const visit = (path: string): void => {
    const stats = statSync(join(root, path), { throwIfNoEntry: false });
    if (stats?.isDirectory()) for (const name of readdirSync(join(root, path)).sort()) visit(join(path, name));
    else if (stats) hash.update(`${path}\0${stats.size}\0${stats.mtimeMs}\0`);
  };
  for (const source of sources) visit(source);
  return hash.digest("hex");
}
