import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Script } from "../../content/content.ts";
import type { ModScript } from "./compile-script.ts";
import type { ModSources } from "./mod-sources.ts";

const MOST_ENTRIES = 2000;
const LARGEST_ENTRY = 2 ** 20;

interface Entry {
  /** Each import of the mod's own files, with a hash of where it led and what was there. */
  readonly imports: readonly (readonly [written: string, from: string, hash: string])[];
  readonly script: Script;
  readonly exported: readonly string[] | null;
}

/**
 * Faultless bundles, by their contents. One that imports zod/mini takes some twenty times as long as one that does not.
 * An entry that cannot be read or written only costs the time to bundle again.
 */
export class ScriptCache {
  readonly #folder: string;
  readonly #tools: string;
  readonly #mostEntries: number;
  #hasGrown = false;

  /** `build` must change whenever the code of this folder does. It is the entries' format version too. */
  constructor(folder: string, build: string, mostEntries: number = MOST_ENTRIES) {
    const require = createRequire(import.meta.url);
    this.#folder = folder;
    this.#tools = [build, require("esbuild/package.json").version, require("zod/package.json").version].join();
    this.#mostEntries = mostEntries;
  }

  /** Follows the remembered imports again, under all the usual rules, and answers only if each gives the same text. */
  get(sources: ModSources, entry: string): ModScript | undefined {
    try {
      const { imports, script, exported }: Entry = JSON.parse(readFileSync(this.#pathFor(sources, entry), "utf8"));
      if (!imports.every(([written, from, hash]) => hashImport(sources, written, from) === hash)) return undefined;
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
      const draft = join(this.#folder, `${randomUUID()}.tmp`);
      writeFileSync(draft, text);
      renameSync(draft, this.#pathFor(sources, entry));
      this.#hasGrown = true;
    } catch {
      // The folder may be read-only or the disk full.
    }
  }

  /** Once there are too many entries, removes the older half. */
  prune(): void {
    try {
      const paths = this.#hasGrown ? readdirSync(this.#folder).map((name) => join(this.#folder, name)) : [];
      if (paths.length <= this.#mostEntries) return;
      const newestFirst = paths.map((path) => ({ path, time: statSync(path).mtimeMs })).sort((a, b) => b.time - a.time);
      for (const { path } of newestFirst.slice(this.#mostEntries / 2)) rmSync(path, { force: true });
    } catch {
      // Another loader may be pruning too.
    }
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
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex");
}
