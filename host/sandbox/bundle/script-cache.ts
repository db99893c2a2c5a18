import { mkdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import type { Script } from "../../content/content.ts";
import { sha256 } from "../../content/sha256.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import { type CacheLimits, markUsed, pruneCache, replaceFile } from "../../runtime/cache-files.ts";
import type { ModScript } from "./compile-script.ts";
import { ModSources } from "./mod-sources.ts";

/** docs/joining.md states these limits. */
const LIMITS: CacheLimits = { bytes: 128 * 2 ** 20, files: 2000 };
const LARGEST_ENTRY = 2 ** 20;

interface Entry {
  /** Each import of the mod's own files, with a hash of where it led and what was there. */
  readonly imports: readonly (readonly [written: string, from: string, hash: string])[];
  readonly script: Script;
  readonly exported: readonly string[] | null;
}

/**
 * A disk cache of bundles without faults, keyed by their sources. It matters most for scripts that import zod/mini,
 * which take about twenty times as long to bundle. An entry that cannot be read or written is simply bundled again.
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
    this.#tools = [build, require("esbuild/package.json").version, require("zod/package.json").version].join();
    this.#limits = limits;
  }

  /** Follows the remembered imports again, under all the usual rules, and answers only if each gives the same text. */
  get(sources: ModSources, entry: string): ModScript | undefined {
    try {
      const path = this.#pathFor(sources, entry);
      const { imports, script, exported }: Entry = JSON.parse(readFileSync(path, "utf8"));
      if (!imports.every(([written, from, hash]) => hashImport(sources, written, from) === hash)) return undefined;
      markUsed(path);
      this.#inUse.add(basename(path));
      return { script, exported: exported && new Set(exported) };
    } catch {
      return undefined;
    }
  }

  put(sources: ModSources, entry: string, { script, exported }: ModScript): void {
    const imports = sources
      .listImports()
      .map(([written, from]) => [written, from, hashImport(sources, written, from)] as const);
    const text = JSON.stringify({ imports, script, exported: exported && [...exported] } satisfies Entry);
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

  #pathFor(sources: ModSources, entry: string): string {
    return join(this.#folder, `${hashOf([this.#tools, sources.prefix, hashImport(sources, `./${entry}`, ".")])}.json`);
  }
}

function hashImport(sources: ModSources, written: string, from: string): string {
  const path = sources.read(written, from);
  return typeof path === "string" ? hashOf([path, sources.get(path)?.text]) : "";
}

function hashOf(parts: readonly unknown[]): string {
  return sha256(JSON.stringify(parts));
}

/** A mod's bundled script, or null if it does not bundle. Faults go to `mod.diagnostics`. */
export async function readScript(
  mod: InstalledMod,
  entry: string,
  cache: ScriptCache | null,
): Promise<ModScript | null> {
  const cached = cache?.get(new ModSources(mod.id, mod.folder), entry);
  if (cached) return cached;
  // Starting the bundler costs more than all the rest of a small workshop.
  const { compileScript } = await import("./compile-script.ts");
  const sources = new ModSources(mod.id, mod.folder);
  const faultsBefore = mod.diagnostics.length;
  const compiled = await compileScript(mod, sources, entry);
  if (compiled && mod.diagnostics.length === faultsBefore) cache?.put(sources, entry, compiled);
  return compiled;
}
