import { readdirSync } from "node:fs";
import { posix } from "node:path";
import type { InstalledMod } from "../../content/workshop.ts";
import type { SourceText } from "../../formats/source-text.ts";
import { ModSources } from "../../sandbox/bundle/mod-sources.ts";

/** Matches more than imports, which is harmless. The bundler's own list would lack type-only imports. */
const RELATIVE_PATH = /["'](\.\.?(?:\/[^"'\n]{0,1000})?)["']/g;

/** The code that `entries` lead to, by path within the mod, read under the bundler's rules and limits. */
export function readScriptFiles(mod: InstalledMod, entries: readonly string[]): Map<string, SourceText> {
  const sources = new ModSources(mod.id, mod.folder);
  const files = new Map<string, SourceText>();
  const follow = (written: string, from: string): void => {
    for (const candidate of written.endsWith(".json") ? [] : [written, written.replace(/(\.js)?$/, ".d.ts")]) {
      const path = sources.read(candidate, from);
      const source = typeof path === "string" && !path.endsWith(".json") && sources.get(path);
      if (source) return void files.set(path, source);
    }
  };
  for (const entry of entries) follow(`./${entry}`, ".");
  // A map's iterator also visits what is added on the way.
  for (const [path, { text }] of files) {
    for (const [, written = ""] of text.matchAll(RELATIVE_PATH)) follow(written, posix.dirname(path));
  }
  return files;
}

/** The .d.ts files beside its manifest, which apply without being imported. */
export function listDeclarationFiles({ folder }: InstalledMod): string[] {
  return readdirSync(folder.root).filter((name) => /^[^.].*\.d\.ts$/.test(name));
}
