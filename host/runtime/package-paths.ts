import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The folder that holds Modyard's package.json, whether this code runs from the source or from dist/. */
export const packageRoot: string = findPackageRoot(dirname(fileURLToPath(import.meta.url)));

export const bundledWorkshop: string = join(packageRoot, "workshop");

export function distFile(name: string): string {
  return join(packageRoot, "dist", name);
}

export function readSdkVersion(): string {
  return JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8")).version;
}

function findPackageRoot(folder: string): string {
  if (existsSync(join(folder, "package.json"))) return folder;
  if (dirname(folder) === folder) throw new Error("Modyard's package.json is missing. Install the package again.");
  return findPackageRoot(dirname(folder));
}
