import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { attempt } from "./attempt.ts";
import { packageRoot } from "./package-paths.ts";

/** Throws, with the one command that installs them, unless all of these optional peer dependencies are there. */
export function requirePackages(forWhat: string, names: readonly string[], root: string = packageRoot): void {
  const manifest = join(root, "package.json");
  const { resolve } = createRequire(manifest);
  const missing = names.filter((name) => !attempt(() => resolve(name)));
  if (missing.length === 0) return;
  const versions: Record<string, string> = JSON.parse(readFileSync(manifest, "utf8")).peerDependencies;
  throw new Error(
    `${forWhat} needs what Modyard does not install by itself. Where Modyard is installed, run: ` +
      `npm install --save-exact ${missing.map((name) => `${name}@${versions[name]}`).join(" ")}`,
  );
}

/** Imports a package by a name that the bundler cannot follow, so that none of it gets into dist/. */
export function importOptional<Module>(name: string): Promise<Module> {
  return import(name);
}
