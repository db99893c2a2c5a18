import type { BuildState, LoadStep } from "../../content/loading/load-step.ts";
import { mapPath } from "../../content/names.ts";
import { LARGEST_UNION, union } from "../../formats/type-text.ts";
import { quote } from "../../formats/wording.ts";
import { findMaps } from "../maps/load/find-maps.ts";
import { mapsState } from "../maps/load/maps-state.ts";
import { UndeclaredDependencies } from "../maps/load/unneeded-mods.ts";
import { WORLDS } from "./declare.ts";
import { loadWorlds } from "./load/load-worlds.ts";
import { worldSources } from "./load/world-source.ts";

export const worldsStep: LoadStep = {
  tables: [WORLDS],
  mapNames: ({ manifest }) => manifest.get(WORLDS).map(({ id }) => id),
  preload: () => import("./load/read-world.ts"),

  async readFiles(files) {
    const { mod } = files;
    for (const declared of mod.manifest.get(WORLDS)) {
      if (findMaps(mod).includes(declared.id)) {
        const message = `this mod has a map ${quote(declared.id)} already, in ${mapPath(declared.id)}`;
        declared.node.child("id").report({ code: "duplicate-id", message, hint: "give the world another id" });
      }
      const { readWorld } = await import("./load/read-world.ts");
      files.state.get(worldSources).push(await readWorld(declared, files));
    }
  },

  async build(load) {
    await loadWorlds(load);
    warnOfUndeclaredDependencies(load);
  },

  validate: (_, { assets }) =>
    [...assets.values()].flatMap(({ state }) => state.get(worldSources)).flatMap((world) => world.diagnostics),

  typings({ assets: { state } }) {
    const levels = state.get(worldSources).flatMap((world) => world.levels.map(({ ground }) => ground.name));
    return levels.length > 0 ? [`levels: ${union(levels.slice(0, LARGEST_UNION))};`] : [];
  },
};

function warnOfUndeclaredDependencies({ loadable: { enabled }, content, state }: BuildState): void {
  for (const mod of enabled.values()) {
    const rules = mod.manifest.get(WORLDS).flatMap(({ kinds }) => [...kinds.values()]);
    if (rules.length === 0) continue;
    const unneeded = new UndeclaredDependencies(mod, enabled, state.get(mapsState).kinds, content.archetypes);
    for (const { kind } of rules) {
      const fault = unneeded.faultOf(kind.value);
      if (fault) kind.node.report(fault);
    }
  }
}
