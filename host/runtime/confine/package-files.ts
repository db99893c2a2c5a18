import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { distFile, packageRoot } from "../package-paths.ts";

/** Modyard's own built code. */
export const PRODUCT_FILES: readonly string[] = [distFile(""), join(packageRoot, "package.json")];

interface Manifest {
  readonly dependencies?: object;
  readonly optionalDependencies?: object;
  readonly peerDependencies?: object;
}

const known = new Map<string, readonly string[]>();

/** The real folder of the package that Node would load by this name from that folder. */
function findPackage(name: string, from: string): string | undefined {
  const place = join(from, "node_modules", name);
  if (basename(from) !== "node_modules" && existsSync(place)) return realpathSync.native(place);
  return dirname(from) === from ? undefined : findPackage(name, dirname(from));
}

/** isolated-vm, wherever it is, with what it loads. */
export function filesOfIsolatedVm(folder: string): string[] {
  return [folder, ...dependenciesOf(folder)];
}

/**
 * The real folders of all that this package depends on, at any depth, however the package manager has laid them out.
 * Optional dependencies count only if they are for this system, by their names.
 */
export function dependenciesOf(folder: string, except: readonly string[] = []): readonly string[] {
  const key = JSON.stringify([folder, except]);
  const folders = known.get(key) ?? walk(realpathSync.native(folder), except);
  known.set(key, folders);
  return folders;
}

function walk(start: string, except: readonly string[]): string[] {
  const folders = new Set([start]);
  for (const folder of folders) {
    const manifest: Manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const names = [
      ...Object.keys({ ...manifest.dependencies, ...(folder !== start && manifest.peerDependencies) }),
      ...Object.keys(manifest.optionalDependencies ?? {}).filter((name) => name.includes(`linux-${process.arch}`)),
    ];
    for (const name of names) {
      const found = except.includes(name) ? undefined : findPackage(name, folder);
      if (found !== undefined && existsSync(join(found, "package.json"))) folders.add(found);
    }
  }
  return [...folders].slice(1);
}
