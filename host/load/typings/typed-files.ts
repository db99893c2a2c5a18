import { readdirSync } from "node:fs";
import { posix } from "node:path";
import type { InstalledMod } from "../../content/workshop.ts";
import type { SourceText } from "../../formats/source-text.ts";
import { findScript, libraryPath } from "../../sandbox/bundle/find-script.ts";
import { isModule, ModSources, type Module } from "../../sandbox/bundle/mod-sources.ts";
import { layOutPackages } from "../../sandbox/bundle/package-layout.ts";
import { Packages } from "../../sandbox/bundle/packages.ts";
import { dependencyIds } from "./declare-mod.ts";
import { findPackageTypes } from "./package-types.ts";

/** What the compiler is shown of one mod, by path within the mod. */
export interface TypedFiles {
  readonly own: ReadonlyMap<string, SourceText>;
  /** The types of its packages, and the package.json files that lead to them. */
  readonly packages: ReadonlyMap<string, string>;
}

/** Matches more than imports, which is harmless. The bundler's own list would lack type-only imports. */
const RELATIVE_PATH = /["'](\.\.?(?:\/[^"'\n]{0,1000})?)["']/g;
/** Comments are matched only to skip the examples in them, since `pack` carries what is found. */
const IMPORT_OR_COMMENT =
  /^\/\/\/ *<reference path=["'](.{1,1000}?)["']|^[ \t]*\/(?:\/.*|\*[\s\S]*?(?:\*\/|$(?![\s\S])))|\b(?:from|import|require)\s*(?:\(\s*)?["']([^"'\n]{1,1000})["']/gm;

/** The files that are compiled even if nothing imports them: the script, the library, and each .d.ts beside mod.toml. */
export function listRoots(mod: InstalledMod): string[] {
  const declarations = readdirSync(mod.folder.root).filter((name) => /^[^.].*\.d\.ts$/.test(name));
  // The mod is copied with empty diagnostics, because the loader reports these faults.
  const entries = [findScript({ ...mod, diagnostics: [] }), libraryPath(mod)];
  return [...entries.filter((path) => path !== undefined), ...declarations];
}

/** The code and the types that `entries` lead to, read under the bundler's rules and limits. */
export function readTypedFiles(
  mod: InstalledMod,
  entries: readonly string[],
  packages = new Packages(mod.folder),
): TypedFiles {
  const sources = new ModSources(mod, new Map(), packages);
  const modules = new Set<Module>();
  const followOwn = (written: string, importer: string): void => {
    for (const candidate of written.endsWith(".json") ? [] : [written, written.replace(/(\.js)?$/, ".d.ts")]) {
      const target = sources.resolve(candidate, importer);
      if (isModule(target) && !target.path.endsWith(".json")) return void modules.add(target);
    }
  };
  for (const entry of entries) followOwn(`./${entry}`, "");
  // A set's iterator also visits what is added on the way. The mod's own files come first, should the limit be reached.
  for (const { name, source } of modules) {
    for (const [, written = ""] of source.text.matchAll(RELATIVE_PATH)) followOwn(written, name);
  }
  const own = new Map([...modules].map(({ path, source }) => [path, source]));
  for (const module of modules) {
    for (const [, reference, written = reference && `./${reference}`] of module.source.text.matchAll(
      IMPORT_OR_COMMENT,
    )) {
      const found = written ? findPackageTypes(written, module, packages) : [];
      for (const target of found.map((file) => sources.read(file))) if (isModule(target)) modules.add(target);
    }
  }
  const ofPackages = [...layOutPackages(packages)].flatMap(([folder, { used }]) =>
    [...used].map(([path, text]) => [posix.join(folder, path), text] as const),
  );
  return { own, packages: new Map(ofPackages) };
}

/** The libraries whose types a mod may meet, by mod: those of its dependencies, and those that these libraries need. */
export function librariesInReach(
  mod: InstalledMod,
  find: (id: string) => InstalledMod | undefined,
): Map<InstalledMod, string> {
  const libraries = new Map<InstalledMod, string>();
  const ids = new Set(dependencyIds(mod));
  for (const id of ids) {
    const other = id === mod.id ? undefined : find(id);
    const path = other && libraryPath(other);
    if (!other || path === undefined) continue;
    libraries.set(other, path);
    for (const need of other.manifest.needs) ids.add(need.id);
  }
  return libraries;
}
