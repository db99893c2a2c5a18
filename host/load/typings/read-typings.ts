import { join } from "node:path";
import type { Loader, ReadMod } from "../../content/loading/load-step.ts";
import type { SharedScenes } from "../../content/loading/mod-files.ts";
import { readAssets } from "../../content/loading/read-assets.ts";
import { modsBehind } from "../../content/patches/link-archetypes.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import type { Diagnostic } from "../../formats/diagnostic.ts";
import { findScript } from "../../sandbox/bundle/find-script.ts";
import { STEPS } from "../features.ts";
import { declareMod, dependencyIds } from "./declare-mod.ts";
import { API_FILE } from "./project.ts";
import { librariesInReach } from "./typed-files.ts";

interface TypingsRequest {
  readonly workshop: string;
  readonly mods: readonly string[];
  readonly onlyScripted: boolean;
}

export interface Typings {
  readonly id: string;
  readonly folder: string;
  readonly declarations: string;
  /** Where the mods that it needs or wants keep their api.d.ts, if they have one. */
  readonly apis: readonly string[];
  /** The file of each library in reach, by mod id. */
  readonly libraries: ReadonlyMap<string, string>;
}

/** The loader's part of `modyard types`. Whether a mod is enabled does not matter to it. */
export async function readTypings(
  { workshop: root, mods: ids, onlyScripted }: TypingsRequest,
  { monitor, openWorkshop }: Loader,
): Promise<{ typings: Typings[]; diagnostics: Diagnostic[] }> {
  const workshop = openWorkshop(root);
  const mods = workshop
    .getAll(ids)
    .filter((mod) => !onlyScripted || mod.manifest.library || findScript(mod) !== undefined);
  const shared: SharedScenes = new Map();
  const read = new Map<string, ReadMod>();
  const readOnce = async (mod: InstalledMod): Promise<ReadMod> => {
    const assets = read.get(mod.id)?.assets ?? (await readAssets(mod, STEPS, shared, monitor));
    // Without the bytes, so that a large workshop is never in memory at once.
    read.set(mod.id, { mod, assets: { ...assets, bytes: new Map() } });
    return { mod, assets };
  };
  const typings: Typings[] = [];
  for (const mod of mods) {
    const dependencies = workshop.getAll(dependencyIds(mod));
    for (const other of modsBehind([mod], (id) => workshop.get(id)).values())
      if (!read.has(other.id)) await readOnce(other);
    const libraries = [...librariesInReach(mod, (id) => workshop.get(id))];
    typings.push({
      id: mod.id,
      folder: mod.folder.root,
      declarations: declareMod(await readOnce(mod), (id) => read.get(id)),
      apis: dependencies.map(({ folder }) => join(folder.root, API_FILE)),
      libraries: new Map(libraries.map(([{ id, folder }, path]) => [id, join(folder.root, path)])),
    });
  }
  return { typings, diagnostics: mods.flatMap((mod) => mod.diagnostics) };
}
