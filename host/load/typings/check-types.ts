import type { ReadMod } from "../../content/loading/load-step.ts";
import { FREEROAM } from "../../content/names.ts";
import { isInFolder } from "../../content/shown-path.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import { type Diagnostic, diagnoseFile } from "../../formats/diagnostic.ts";
import { MOST_FAULTS_PER_FILE } from "../../formats/fault-log.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import { bundledWorkshop } from "../../runtime/package-paths.ts";
import { libraryPath } from "../../sandbox/bundle/find-script.ts";
import type { ModReader } from "../workshop/mod-reader.ts";
import type { ModProject } from "./compiler.ts";
import type { TypeCheckLimits } from "./compiler-guard.ts";
import { declareMod, dependencyIds } from "./declare-mod.ts";
import { API_FILE } from "./project.ts";
import { librariesInReach, listRoots, readTypedFiles, type TypedFiles } from "./typed-files.ts";

export const TYPE_CHECK_LIMITS: TypeCheckLimits = { seconds: 20, memoryMb: 2048 };

/**
 * Type-checks each mod whose script and library bundle, as a project of its own: or `only` these mods, and those that
 * may import their libraries. It writes nothing, and reads no tsconfig.json. The result has an entry for each mod that
 * it checked.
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
  const librariesOf = (mod: InstalledMod) => librariesInReach(mod, (id) => read.get(id)?.mod);
  const bundles = ({ id, manifest: { library } }: InstalledMod) =>
    library ? reader.libraryReader.libraries.has(id) && reader.scripts.get(id) !== null : reader.scripts.get(id);
  const isAsked = (mod: InstalledMod) => !only || [mod, ...librariesOf(mod).keys()].some(({ id }) => only.includes(id));
  const scripted = [...read.values()].filter(({ mod }) => bundles(mod) && !isBuiltIn(mod) && isAsked(mod));
  const found = new Map<string, Diagnostic[]>();
  if (scripted.length === 0) return found;

  const offered = new Map<string, TypedFiles>();
  const offeredBy = (mod: InstalledMod) =>
    getOrCreate(offered, mod.id, () => readTypedFiles(mod, [API_FILE, libraryPath(mod) ?? API_FILE]));
  const { Compiler } = await import("./compiler.ts");
  const compiler = new Compiler(limits);
  try {
    for (const own of scripted) {
      reader.context.monitor.nowReading(null);
      const { mod } = own;
      const [roots, libraries] = [listRoots(mod), librariesOf(mod)];
      const dependencies = dependencyIds(mod).flatMap((id) => read.get(id)?.mod ?? []);
      const project: ModProject = {
        id: mod.id,
        roots,
        files: readTypedFiles(mod, roots),
        declarations: declareMod(own, (id) => read.get(id)),
        others: new Map([...dependencies, ...libraries.keys()].map((other) => [other.id, offeredBy(other)])),
        dependencies: dependencies.map(({ id }) => id),
        libraries: new Map([...libraries].map(([{ id }, path]) => [id, path])),
      };
      const faults = compiler.check(project, MOST_FAULTS_PER_FILE);
      found.set(mod.id, faults ?? [unchecked(mod.folder.shown(roots[0] ?? ""), limits)]);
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
