import { mkdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import type { Script } from "../../content/content.ts";
import { sha256 } from "../../content/sha256.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import type { Diagnostic } from "../../formats/diagnostic.ts";
import { type CacheLimits, markUsed, pruneCache, replaceFile } from "../../runtime/cache-files.ts";
import type { Entry, ModScript } from "./compile-script.ts";
import { hasSideEffects, isModule, ModSources, type Module } from "./mod-sources.ts";
import type { Libraries, Resolved } from "./resolve-import.ts";

/** docs/joining.md states these limits. */
const LIMITS: CacheLimits = { bytes: 128 * 2 ** 20, files: 2000 };
const LARGEST_ENTRY = 2 ** 20;

interface Cached {
  /** Each import, with a hash of where it led and what was there. */
  readonly imports: readonly (readonly [written: string, importer: string, isRequire: boolean, hash: string])[];
  readonly script: Script;
  readonly exported: readonly string[] | null;
}

/**
 * A disk cache of bundles without faults, keyed by their sources. An entry that cannot be read or written is simply
 * bundled again.
 */
export class ScriptCache {
  readonly #folder: string;
  readonly #tools: string;
  readonly #limits: CacheLimits;
  /** The names of the entries that this load has read or written. */
  readonly #inUse = new Set<string>();
  #hasGrown = false;

  /** `build` must change whenever the code of this folder does. It is the entries' format version too. */
  constructor(folder: string, build: string, limits: CacheLimits = LIMITS) {
    const require = createRequire(import.meta.url);
    this.#folder = folder;
    this.#tools = [build, require("esbuild/package.json").version].join();
    this.#limits = limits;
  }

  /** Follows the remembered imports again, under all the usual rules, and answers only if each gives the same text. */
  get(sources: ModSources, entry: Entry): ModScript | undefined {
    try {
      const path = this.#pathFor(sources, entry);
      const { imports, script, exported }: Cached = JSON.parse(readFileSync(path, "utf8"));
      const isUnchanged = imports.every(
        ([written, importer, isRequire, hash]) => hashTarget(sources.resolve(written, importer, isRequire)) === hash,
      );
      if (!isUnchanged) return undefined;
      markUsed(path);
      this.#inUse.add(basename(path));
      return { script, exported: exported && new Set(exported) };
    } catch {
      return undefined;
    }
  }

  put(sources: ModSources, entry: Entry, { script, exported }: ModScript): void {
    const imports = sources
      .listImports()
      .map(({ written, importer, isRequire, target }) => [written, importer, isRequire, hashTarget(target)] as const);
    const text = JSON.stringify({ imports, script, exported: exported && [...exported] } satisfies Cached);
    if (text.length > LARGEST_ENTRY) return;
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      const path = this.#pathFor(sources, entry);
      replaceFile(path, text);
      this.#inUse.add(basename(path));
      this.#hasGrown = true;
    } catch {
      // The folder may be read-only or the disk full.
    }
  }

  /** Shrinks the cache to its limits, and keeps the entries that this load has used. */
  prune(): void {
    if (this.#hasGrown) pruneCache(this.#folder, this.#limits, this.#inUse);
  }

  #pathFor(sources: ModSources, { path, isLibrary }: Entry): string {
    const key = [this.#tools, sources.mod.id, isLibrary, hashTarget(sources.resolve(`./${path}`, ""))];
    return join(this.#folder, `${hashOf(key)}.json`);
  }
}

/** Many files may import one large module, which is hashed only once. */
const hashes = new WeakMap<Module, string>();

function hashTarget(target: Resolved<Module>): string {
  if (!isModule(target)) return typeof target === "string" ? target : target.code;
  const hash = hashes.get(target) ?? hashOf([target.name, target.source.text, hasSideEffects(target)]);
  hashes.set(target, hash);
  return hash;
}

function hashOf(parts: readonly unknown[]): string {
  return sha256(JSON.stringify(parts));
}

/** A mod's bundled script or library, or null if it does not bundle. Faults go to `mod.diagnostics`. */
export async function readScript(
  mod: InstalledMod,
  entry: Entry,
  libraries: Libraries,
  cache: ScriptCache | null,
): Promise<ModScript | null> {
  const cached = cache?.get(new ModSources(mod, libraries), entry);
  if (cached) return cached;
  // Starting the bundler costs more than all the rest of a small workshop.
  const { compileScript } = await import("./compile-script.ts");
  const sources = new ModSources(mod, libraries);
  const { compiled, diagnostics } = await compileScript(sources, entry);
  // A script and its mod's library may share a file, whose faults both find.
  const placeOf = ({ code, file, line, column }: Diagnostic) => `${code} ${file}:${line}:${column}`;
  const known = new Set(mod.diagnostics.map(placeOf));
  mod.diagnostics.push(...diagnostics.filter((diagnostic) => !known.has(placeOf(diagnostic))));
  if (compiled && diagnostics.length === 0) cache?.put(sources, entry, compiled);
  return compiled;
}
