import type { BuildState } from "../../../content/loading/load-step.ts";
import { fullMapName } from "../../../content/names.ts";
import { isError } from "../../../formats/diagnostic.ts";
import { mapsState } from "../../maps/load/maps-state.ts";
import { KindFinder } from "../../maps/objects/find-kind.ts";
import { scriptRunner } from "../../maps/objects/script-runner.ts";
import { bakeWorld, placeObjects } from "./bake-world.ts";
import { WorldFaults } from "./world-files.ts";
import { findPlaces, warnOfOverlaps } from "./world-places.ts";
import { worldSources } from "./world-source.ts";
import { WorldTemplates } from "./world-templates.ts";

/** Checks the enabled mods' worlds, and bakes the chosen one. A faulty world is refused, and its mod still loads. */
export async function loadWorlds(load: BuildState): Promise<void> {
  const { loadable, assets, content, limits: rules, monitor } = load;
  const maps = load.state.get(mapsState);
  const runScripts = scriptRunner(content.mods, rules, monitor);
  const scenes = content.scenes.map(({ scene }) => scene);
  for (const mod of content.mods) {
    const folder = loadable.enabled.get(mod.id)?.folder;
    if (!folder) continue;
    for (const source of assets.get(mod.id)?.state.get(worldSources) ?? []) {
      const { declared } = source;
      const name = fullMapName(mod.id, declared.id);
      const faults = new WorldFaults(folder);
      const isValid = () => !faults.diagnostics.some(isError);
      faults.add(...source.diagnostics);
      const places = isValid() ? findPlaces(source, faults) : undefined;
      warnOfOverlaps(source, faults);
      load.diagnostics.push(faults.diagnostics);
      const isChosen = name === maps.choice?.value;
      if (!isChosen && load.request.onlyChosenMap) continue;

      const finder = new KindFinder(mod, maps.kinds, content.archetypes);
      const templates = new WorldTemplates({ mod: mod.id, kinds: finder, runScripts, scenes }, faults);
      const placed = await placeObjects(source, templates, faults, rules.modLimits[mod.id] ?? rules.limits);
      monitor.nowReading(null);
      const ground = isChosen && isValid() ? bakeWorld(source, placed.objects, faults) : undefined;
      if (!isChosen) continue;
      maps.notAMap = declared.file.node.diagnose({
        code: "not-a-map-file",
        message: `${name} is a world of levels, and this command is for a map in maps/<name>.json`,
        hint: 'edit it in LDtk or Tiled; "modyard check" checks it, and "modyard dev" shows each save',
      });
      load.isRefused ||= !ground || !places;
      if (!ground || !places) continue;
      maps.props = placed.templates;
      load.content = { ...content, map: { ...content.map, name, ground: ground.layout, ...places } };
      for (const [hash, bytes] of ground.files) load.files.set(hash, bytes);
    }
  }
}
