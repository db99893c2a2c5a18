import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { packageRoot } from "../../host/runtime/package-paths.ts";

export interface Import {
  /** The importing file, from the project's root. */
  readonly from: string;
  /** A file from the project's root if `local`, else a package or a Node module as written. */
  readonly to: string;
  readonly local: boolean;
  readonly typeOnly: boolean;
}

const STATIC = /^(?:import|export)( type\b)?(?:[\w$\s{},*]+from)? "([^"]+)"/gm;
const DYNAMIC = /(?<!["'`.\w])import\(\s*"([^"]+)"\s*\)(\.[A-Z])?/g;

/** Every import of every source file below `folders`. Relies on the layout that Biome gives the source. */
export function readImports(folders: string[]): Import[] {
  return folders
    .filter((folder) => existsSync(join(packageRoot, folder)))
    .flatMap((folder) =>
      readdirSync(join(packageRoot, folder), { recursive: true, encoding: "utf8" }).map((name) =>
        posix.join(folder, name.replaceAll("\\", "/")),
      ),
    )
    .filter((file) => /\.[jt]s$/.test(file) && !file.endsWith(".test.ts") && !file.includes("/.modyard/"))
    .flatMap((file) => parseImports(file, readFileSync(join(packageRoot, file), "utf8")));
}

export function parseImports(from: string, source: string): Import[] {
  const code = source.replace(/^\s*(\/\/|\/?\*).*$/gm, "");
  const found = [
    ...[...code.matchAll(STATIC)].map(([, type, name]) => ({ name, typeOnly: Boolean(type) })),
    ...[...code.matchAll(DYNAMIC)].map((match) => ({
      name: match[1],
      typeOnly: Boolean(match[2]) || code.endsWith("typeof ", match.index),
    })),
  ];
  return found.map(({ name, typeOnly }) => {
    const local = name.startsWith(".");
    return { from, to: local ? posix.join(posix.dirname(from), name) : name, local, typeOnly };
  });
}

/** The imports that run when any file below `folder` does. */
export function reachedFrom(folder: string, imports: Import[]): Import[] {
  const byFile = Map.groupBy(
    imports.filter(({ typeOnly }) => !typeOnly),
    ({ from }) => from,
  );
  const files = new Set([...byFile.keys()].filter((file) => file.startsWith(folder)));
  for (const file of files) for (const { to } of byFile.get(file) ?? []) files.add(to);
  return [...files].flatMap((file) => byFile.get(file) ?? []);
}
