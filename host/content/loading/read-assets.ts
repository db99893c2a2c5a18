import { getOrCreate } from "../../formats/multimap.ts";
import type { Located } from "../../formats/toml/fields.ts";
import type { Archetype, SceneAsset } from "../content.ts";
import { findFineMesh } from "../fine-mesh.ts";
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
  const archetypes: ModAssets["archetypes"][number][] = [];
  for (const archetype of mod.manifest.archetypes) {
    if (archetype.form.kind === "shape") {
      archetypes.push({ ...archetype, asset: null });
      continue;
    }
    const file = files.addDeclared(archetype.form.file);
    const asset = file && (await files.readScene(file));
    if (!asset) continue;
    archetypes.push({ ...archetype, asset });
    const isSolidMesh = archetype.form.collider === "mesh" && archetype.behaviour.solid;
    const fine = isSolidMesh && findFineMesh(asset.scene, 'simplify it, or write collider = "hull" or "box"');
    if (fine) archetype.form.file.node.report(fine);
  }
  for (const step of steps) await step.readFiles?.(files);
  const pathsOf = (declared: readonly Located<string>[]) => [
    ...new Set(declared.flatMap((written) => files.addDeclared(written)?.path ?? [])),
  ];
  const [sounds, images] = [pathsOf(mod.manifest.sounds), pathsOf(mod.manifest.images)];
  monitor.nowReading(null);
  return { ...files.collect(), archetypes, sounds, images };
}

/** One index of these mods' archetypes, and of the scenes that they use. */
export function buildRegistry(mods: readonly ModAssets[]): { archetypes: Archetype[]; scenes: SceneAsset[] } {
  const indices = new Map<SceneAsset, number>();
  const archetypes = mods.flatMap(({ listing: { id: mod }, archetypes }) =>
    archetypes.flatMap(({ id, form, behaviour, asset }): Archetype[] => {
      const common = { name: `${mod}/archetype/${id}`, mod, ...behaviour };
      if (form.kind === "shape") return [{ ...common, form }];
      if (!asset) return [];
      const scene = getOrCreate(indices, asset, () => indices.size);
      return [{ ...common, form: { kind: "scene", scene, collider: form.collider } }];
    }),
  );
  return { archetypes, scenes: [...new Set([...indices.keys(), ...mods.flatMap(({ scenes }) => scenes)])] };
}
