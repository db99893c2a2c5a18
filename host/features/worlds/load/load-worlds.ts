import type { GameMap } from "../../../content/content.ts";
import type { BuildState } from "../../../content/loading/load-step.ts";
import { fullMapName } from "../../../content/names.ts";
import { type Diagnostic, isError } from "../../../formats/diagnostic.ts";
import { mapsState } from "../../maps/load/maps-state.ts";
import type { BuiltProp } from "../../maps/objects/built-prop.ts";
import { KindFinder } from "../../maps/objects/find-kind.ts";
import { ScriptRunner } from "../../maps/objects/script-runner.ts";
import { bakeWorld, placeObjects } from "./bake-world.ts";
import { WorldFaults } from "./world-files.ts";
import { findPlaces, warnOfOverlaps } from "./world-places.ts";
import { worldSources } from "./world-source.ts";
import { WorldTemplates } from "./world-templates.ts";

interface LoadedWorld {
  /** The full name, in the same form as a map's. */
  readonly name: string;
  readonly diagnostics: readonly Diagnostic[];
  /** The error for the commands that work only on a map's file. */
  readonly notAMap: Diagnostic;
  /** Null unless this is the session's world and has no error. */
  readonly baked: BakedWorld | null;
}

interface BakedWorld {
  readonly map: Omit<GameMap, "props">;
  readonly templates: readonly BuiltProp[];
  /** Each level, for the simulation and for peers, by hash. */
  readonly files: ReadonlyMap<string, Uint8Array>;
}

/** Checks the enabled mods' worlds, and bakes the chosen one. A faulty world is refused, and its mod still loads. */
export async function loadWorlds(load: BuildState): Promise<LoadedWorld[]> {
  const { loadable, assets, content, limits: rules, watch } = load;
  const { kinds, choice } = load.state.get(mapsState);
  const scripts = new ScriptRunner(content.mods, rules, watch);
  const scenes = content.scenes.map(({ scene }) => scene);
  const worlds: LoadedWorld[] = [];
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

      const finder = new KindFinder(mod, kinds, content.archetypes);
      const templates = new WorldTemplates({ mod: mod.id, kinds: finder, scripts, scenes }, faults);
      const placed = await placeObjects(source, templates, faults, rules.modLimits[mod.id] ?? rules.limits);
      watch.reading(null);
      const ground = name === choice?.value && isValid() ? bakeWorld(source, placed.objects, faults) : undefined;
      worlds.push({
        name,
        diagnostics: faults.diagnostics,
        notAMap: declared.file.node.diagnose({
          code: "not-a-map-file",
          message: `${name} is a world of levels, and this command is for a map in maps/<name>.json`,
          hint: 'edit it in LDtk or Tiled; "modyard check" checks it, and "modyard dev" shows each save',
        }),
        baked:
          ground && places
            ? { map: { name, ground: ground.layout, ...places }, templates: placed.templates, files: ground.files }
            : null,
      });
    }
  }
  return worlds;
}
