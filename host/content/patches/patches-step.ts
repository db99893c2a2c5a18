import { getOrCreate } from "../../formats/multimap.ts";
import type { BuildState, LoadStep } from "../loading/load-step.ts";
import { inLoadOrder } from "../order/load-order.ts";
import type { InstalledMod, Workshop } from "../workshop.ts";
import type { Assignments } from "./assignments.ts";
import { checkArchetypes } from "./check-archetypes.ts";
import { explainableArchetype, explainableSettings } from "./explain-patches.ts";
import { type LinkedArchetypes, linkArchetypes, modsBehind } from "./link-archetypes.ts";
import { assignSettings, linkSettings, type SettingAssignment } from "./link-settings.ts";

/** What the patches step finds in one load. */
interface PatchesState {
  linked: LinkedArchetypes;
  /** By the id of the patched mod. */
  settingPatches: ReadonlyMap<string, readonly SettingAssignment[]>;
  /** All that sets each mod's settings. */
  readonly settings: Map<InstalledMod, Assignments>;
}

export const patchesState = (): PatchesState => ({
  linked: linkArchetypes(new Map()),
  settingPatches: new Map(),
  settings: new Map(),
});

/** `extends` and `[patches]`. It comes first, since it decides which archetypes exist. */
export const patchesStep: LoadStep = {
  link({ enabled }, load) {
    const mods = inLoadOrder(enabled);
    const state = load.state.get(patchesState);
    state.linked = linkArchetypes(mods, mods);
    state.settingPatches = linkSettings(mods, mods);
    return [...mods.values()].every(hasValidManifest);
  },

  build(load) {
    const { workshop, loadable, choices, assets } = load;
    const { linked, settingPatches, settings } = load.state.get(patchesState);
    checkArchetypes(linked.archetypes.values(), loadable.enabled, (id) => assets.get(id));
    checkUnloaded(workshop.getAll(loadable.leftOut.keys()), workshop);
    const patchers = findPatchers(load);
    const mods = load.content.mods.map((mod) => {
      const installed = loadable.enabled.get(mod.id) as InstalledMod;
      const assignments = assignSettings(installed, settingPatches.get(mod.id), choices.settings.get(mod.id));
      assignments.warnOfConflicts(mod.id, loadable.enabled);
      settings.set(installed, assignments);
      const patchedBy = patchers.get(mod.id);
      const values = Object.fromEntries(assignments.current().map(({ field, value }) => [field, value]));
      return { ...mod, settings: values, ...(patchedBy && { patchedBy: Object.fromEntries(patchedBy) }) };
    });
    load.content = { ...load.content, mods };
  },

  validate(mods, { workshop }) {
    checkUnloaded(mods, workshop);
    return [];
  },

  explain({ state, assets }) {
    const { linked, settings } = state.get(patchesState);
    return [
      ...[...linked.archetypes.values()].map((archetype) => explainableArchetype(archetype, (id) => assets.get(id))),
      ...[...settings].flatMap(([mod, assignments]) => explainableSettings(mod, assignments)),
    ];
  },
};

/** A manifest with errors may lack declarations, so names that refer to it are not checked. */
function hasValidManifest({ manifest }: InstalledMod): boolean {
  return !manifest.node.document.hasErrors;
}

/** Reports the faults in the names of mods that are not loaded, as far as the installed mods show them. */
function checkUnloaded(subjects: readonly InstalledMod[], workshop: Workshop): void {
  const valid = subjects.filter(hasValidManifest);
  const mods = modsBehind(valid, (id) => workshop.getAll([id]).find(hasValidManifest));
  const checked = new Map(valid.map((mod) => [mod.id, mod]));
  linkArchetypes(mods, checked);
  linkSettings(checked, mods);
}

/** By mod id: the hash of each other mod whose patches reach its archetypes or settings. */
function findPatchers({ state, assets }: BuildState): Map<string, Map<string, string>> {
  const { linked, settingPatches } = state.get(patchesState);
  const patchers = new Map<string, Map<string, string>>();
  const note = (target: string, patches: readonly Pick<SettingAssignment, "mod" | "pass">[]) => {
    for (const { mod, pass } of patches) {
      if (pass === "plain" || mod === target) continue;
      getOrCreate(patchers, target, () => new Map()).set(mod, assets.get(mod)?.listing.hash ?? "");
    }
  };
  for (const { declaration, tables } of linked.archetypes.values()) note(declaration.mod, tables);
  for (const [target, patches] of settingPatches) note(target, patches);
  return patchers;
}
