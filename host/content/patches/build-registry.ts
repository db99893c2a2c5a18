import { getOrCreate } from "../../formats/multimap.ts";
import type { Archetype, Form, SceneAsset } from "../content.ts";
import type { ModAssets } from "../loading/mod-files.ts";
import { behaviourOf, formOf } from "../manifest/archetype-keys.ts";
import { findPayer, isOthersPatch } from "./find-payer.ts";
import type { LinkedArchetypes } from "./link-archetypes.ts";
import { MergedKeys } from "./merged-keys.ts";

/** One index of these mods' archetypes, with their bases and patches applied, and of the scenes that they use. */
export function buildRegistry(
  linked: LinkedArchetypes,
  mods: readonly ModAssets[],
): { archetypes: Archetype[]; scenes: SceneAsset[] } {
  const byId = new Map(mods.map((assets) => [assets.listing.id, assets]));
  const assetsOf = (id: string) => byId.get(id);
  const sceneIndices = new Map<SceneAsset, number>();

  function indexedForm({ keys, model }: MergedKeys): Form | undefined {
    const form = formOf(keys);
    if (form?.kind !== "scene") return form;
    const { file: _, ...rest } = form;
    return model && { ...rest, scene: getOrCreate(sceneIndices, model, () => sceneIndices.size) };
  }

  const built = [...linked.archetypes.values()].flatMap((source) => {
    const { name, declaration, tables } = source;
    const merged = new MergedKeys(tables, assetsOf);
    const form = byId.has(declaration.mod) && indexedForm(merged);
    if (!form) return [];
    const animationsOf = (model: SceneAsset | undefined) => model?.scene.animations.map((each) => each.name) ?? [];
    const lost = new Set(tables.length > 1 ? tables.flatMap((table) => animationsOf(merged.modelOf(table))) : []);
    if (lost.size > 0) for (const kept of animationsOf(merged.model)) lost.delete(kept);
    const { light } = merged;
    const archetype = { name, mod: declaration.mod, ...behaviourOf(merged.keys), form, ...(light && { light }) };
    return { source, archetype: { ...archetype, ...(lost.size > 0 && { lostAnimations: [...lost] }) } };
  });
  const indices = new Map(built.map(({ source }, index) => [source, index]));
  const archetypes = built.map(({ source, archetype }): Archetype => {
    const bases = source.bases.flatMap((base) => indices.get(base) ?? []);
    const linkedUp = { ...archetype, ...(bases.length > 0 && { bases }) };
    const payer = findPayer(source, assetsOf);
    if (payer === undefined) return linkedUp;
    const own = new MergedKeys(
      source.tables.filter((table) => !isOthersPatch(table, source)),
      assetsOf,
    );
    return { ...linkedUp, payer, unpatched: { ...behaviourOf(own.keys), form: indexedForm(own) ?? archetype.form } };
  });
  return { archetypes, scenes: [...new Set([...sceneIndices.keys(), ...mods.flatMap(({ scenes }) => scenes)])] };
}
