import type { Located } from "../../formats/toml/fields.ts";
import type { SceneAsset } from "../content.ts";
import { findFineCollider } from "../fine-mesh.ts";
import type { InstalledMod, LoadMonitor } from "../workshop.ts";
import type { LoadStep } from "./load-step.ts";
import { type ModAssets, ModFiles, type SharedScenes } from "./mod-files.ts";

/** Reads and hashes the files that peers need of a mod. Faults go to `mod.diagnostics`. */
export async function readAssets(
  mod: InstalledMod,
  steps: readonly LoadStep[],
  shared: SharedScenes,
  monitor: LoadMonitor,
): Promise<ModAssets> {
  const hostOnly = steps.flatMap((step) => step.hostOnlyFiles ?? []);
  const files = new ModFiles(mod, hostOnly, shared, monitor);
  const models = new Map<string, SceneAsset>();
  const readModel = async (path: Located<string>) => {
    const file = files.addDeclared(path);
    const asset = file && (await files.readScene(file));
    if (asset) models.set(path.value, asset);
    return asset;
  };
  const archetypes: string[] = [];
  for (const { id, base, keys } of mod.manifest.archetypes) {
    const asset = keys.scene && (await readModel(keys.scene));
    if (asset || !keys.scene) archetypes.push(id);
    const fine = asset && !base && findFineCollider(keys, asset.scene);
    if (fine) keys.scene?.node.report(fine);
  }
  // A patch's model is read even if its target is absent, so that the mod has one hash.
  for (const { keys } of mod.manifest.archetypePatches) if (keys.scene) await readModel(keys.scene);
  for (const step of steps) await step.readFiles?.(files);
  const pathsOf = (declared: readonly Located<string>[]) => [
    ...new Set(declared.flatMap((written) => files.addDeclared(written)?.path ?? [])),
  ];
  const [sounds, images] = [pathsOf(mod.manifest.sounds), pathsOf(mod.manifest.images)];
  monitor.nowReading(null);
  return { ...files.collect(), archetypes, models, sounds, images };
}
