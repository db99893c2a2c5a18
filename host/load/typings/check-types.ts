import { readdirSync } from "node:fs";
import { posix } from "node:path";
import type { ReadMod } from "../../content/loading/load-step.ts";
import { FREEROAM } from "../../content/names.ts";
import { isInFolder } from "../../content/shown-path.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import { type Diagnostic, diagnoseFile } from "../../formats/diagnostic.ts";
import { MOST_FAULTS_PER_FILE } from "../../formats/fault-log.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import type { SourceText } from "../../formats/source-text.ts";
import { bundledWorkshop } from "../../runtime/package-paths.ts";
import { findScript } from "../../sandbox/bundle/find-script.ts";
import { ModSources } from "../../sandbox/bundle/mod-sources.ts";
import type { ModReader } from "../workshop/mod-reader.ts";
import type { ModProject } from "./compiler.ts";
import type { TypeCheckLimits } from "./compiler-guard.ts";
import { declareMod, dependencyIds } from "./declare-mod.ts";
import { API_FILE } from "./project.ts";

export const TYPE_CHECK_LIMITS: TypeCheckLimits = { seconds: 20, memoryMb: 2048 };

/**
 * Type-checks each script that bundles, or `only` those of these mods, as a project of its own. It writes nothing, and
 * reads no tsconfig.json. The result has an entry for each mod that it checked.
 */
export async function checkTypes(
  selected: readonly InstalledMod[],
  reader: ModReader,
  limits: TypeCheckLimits = TYPE_CHECK_LIMITS,
  only: readonly string[] | null = null,
): Promise<Map<string, Diagnostic[]>> {
  const read = new Map<string, ReadMod>();
  for (const mod of selected) {
    const assets = reader.context.assets.get(mod.id);
    if (assets) read.set(mod.id, { mod, assets });
  }
  const isBuiltIn = ({ id, folder }: InstalledMod) => id === FREEROAM && isInFolder(bundledWorkshop, folder.root);
  const scripted = [...read.values()].filter(
    ({ mod }) => reader.scripts.get(mod.id) && !isBuiltIn(mod) && (!only || only.includes(mod.id)),
  );
  const found = new Map<string, Diagnostic[]>();
  if (scripted.length === 0) return found;

  const apis = new Map<string, ReadonlyMap<string, SourceText>>();
  const apiOf = ({ mod }: ReadMod) => getOrCreate(apis, mod.id, () => readScriptFiles(mod, [API_FILE]));
  const { Compiler } = await import("./compiler.ts");
  const compiler = new Compiler(limits);
  try {
    for (const own of scripted) {
      reader.context.monitor.nowReading(null);
      const { mod } = own;
      // The mod is copied with empty diagnostics, because these faults have been reported already.
      const entry = findScript({ ...mod, diagnostics: [] }) ?? "";
      const roots = [entry, ...listDeclarationFiles(mod)];
      const dependencies = dependencyIds(mod).flatMap((id) => read.get(id) ?? []);
      const project: ModProject = {
        id: mod.id,
        roots,
        files: readScriptFiles(mod, roots),
        declarations: declareMod(own, (id) => read.get(id)),
        apis: new Map(dependencies.map((other) => [other.mod.id, apiOf(other)])),
      };
      found.set(mod.id, compiler.check(project, MOST_FAULTS_PER_FILE) ?? [unchecked(mod.folder.shown(entry), limits)]);
    }
    return found;
  } finally {
    compiler.close();
  }
}

function unchecked(file: string, { seconds, memoryMb }: TypeCheckLimits): Diagnostic {
  return diagnoseFile(file, {
    severity: "warning",
    code: "types-unchecked",
    message: `this script's types were not checked: the compiler crashed, or needed over ${seconds} s or ${memoryMb} MB`,
    hint: "simplify its largest types, or put // @ts-nocheck at the top of the file that has them",
  });
}

/** Matches more than imports, which is harmless. The bundler's own list would lack type-only imports. */
const RELATIVE_PATH = /["'](\.\.?(?:\/[^"'\n]{0,1000})?)["']/g;

/** The code that `entries` lead to, by path within the mod, read under the bundler's rules and limits. */
function readScriptFiles(mod: InstalledMod, entries: readonly string[]): Map<string, SourceText> {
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
function listDeclarationFiles({ folder }: InstalledMod): string[] {
  return readdirSync(folder.root).filter((name) => /^[^.].*\.d\.ts$/.test(name));
}
