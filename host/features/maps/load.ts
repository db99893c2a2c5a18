import type { JobLoader, LoadStep } from "../../content/loading/load-step.ts";
import { FLAT_MAP } from "../../content/names.ts";
import type { InstalledMod } from "../../content/workshop.ts";
import { BLOCKS, DEFAULT_MAP, SCENES } from "./declare.ts";
import type { DeclaredBlock } from "./file/map-file.ts";
import { checkMap, checkMapsAlone } from "./load/check-map.ts";
import { chooseMap, reportDisabledMap } from "./load/choose-map.ts";
import { findMaps } from "./load/find-maps.ts";
import { gameMapOf, loadMaps } from "./load/load-maps.ts";
import { loadProps } from "./load/load-props.ts";
import { mapMemo } from "./load/map-memo.ts";
import { mapsState } from "./load/maps-state.ts";
import type { PlaceRequest } from "./load/place-props.ts";
import { type PreviewRequest, previewMap, viewContent } from "./load/preview-map.ts";
import { readMapFiles } from "./load/read-map-files.ts";
import { blockSetsFor, UndeclaredDependencies } from "./load/unneeded-mods.ts";
import { deriveArchetypes } from "./objects/derive-archetypes.ts";
import { openEngine } from "./objects/object-script.ts";

declare module "../../content/content.ts" {
  interface Mod {
    readonly blocks: readonly DeclaredBlock[];
  }
}

export const mapsStep: LoadStep = {
  tables: [DEFAULT_MAP, SCENES, BLOCKS],
  mapNames: findMaps,
  preload: () => import("./objects/read-kinds.ts"),

  choose(load) {
    const choice = chooseMap(load);
    load.state.get(mapsState).choice = choice;
    load.modFilter = { ...load.modFilter, mapMod: choice?.mod };
  },

  readFiles: readMapFiles,

  // Only a script that declares map objects runs in the loader.
  async readScript(mod, entry, script, { assets, limits, monitor, state, memo }) {
    const { id } = mod;
    const own = assets.get(id);
    if (!own || !script.code.includes("defineMapObject")) return;
    const { readKinds } = await import("./objects/read-kinds.ts");
    const engine = await openEngine();
    monitor.nowReading({ mod: id, file: mod.folder.shown(entry) });
    const settings = Object.fromEntries([...mod.manifest.settings].map(([name, setting]) => [name, setting.default]));
    const environment = {
      mod: { id, script, settings, sounds: own.sounds, images: own.images },
      limits: limits.modLimits[id] ?? limits.limits,
      mods: new Set(assets.keys()),
      ground: null,
    };
    const read = () => readKinds(engine, mod, entry, environment);
    state.get(mapsState).kindsByMod.set(id, memo?.get(mapMemo).kindsOf(mod, environment, read) ?? read());
  },

  async build(load) {
    const { request, gamemode, limits, files } = load;
    const { enabled } = load.loadable;
    const state = load.state.get(mapsState);
    const text = request.mapText;
    const maps = loadMaps(load, state.choice && text !== undefined ? { name: state.choice.value, text } : undefined);
    // The default map of a gamemode that is broken and has been replaced does not count.
    if ((state.choice?.defaultOf ?? gamemode) !== gamemode) state.choice = undefined;
    const { choice } = state;
    const map = maps.find(({ name }) => name === choice?.value);
    if (choice && choice.value !== FLAT_MAP && !enabled.has(choice.mod)) {
      reportDisabledMap(choice, load.selection.refused.get(choice.mod));
      load.isRefused = true;
    }

    const mods = load.content.mods.map((mod) => ({ ...mod, blocks: enabled.get(mod.id)?.manifest.get(BLOCKS) ?? [] }));
    const scenes = [...load.content.scenes];
    const content = { ...load.content, mods, scenes, map: gameMapOf(map, enabled, scenes) };
    const kinds = mods.flatMap(({ id }) => state.kindsByMod.get(id) ?? []);
    const wanted = request.onlyChosenMap ? maps.filter((each) => each === map) : maps;
    const built = await loadProps(wanted, content, kinds, limits, load.monitor, load.memo?.get(mapMemo));
    const unneededBy = (mod: InstalledMod) => new UndeclaredDependencies(mod, enabled, kinds, content.archetypes);
    for (const { mod, file } of maps) {
      if (mod.manifest.wants.length > 0) unneededBy(mod).warnOfProps(file.props);
      load.diagnostics.push(file.node.document.diagnostics);
    }
    load.content = content;
    state.kinds = kinds;
    if (!map) return;
    load.isRefused ||= map.file.node.document.hasErrors;
    state.props = built.get(map) ?? [];
    const blockSets = blockSetsFor(map.mod, enabled);
    state.chosen = { map, content, files, blockSets, rules: limits, unneeded: unneededBy(map.mod) };
  },

  finish(load) {
    const { kinds, props: built } = load.state.get(mapsState);
    const { archetypes, props } = deriveArchetypes(load.content.archetypes, kinds, built);
    load.content = { ...load.content, archetypes, map: { ...load.content.map, props } };
  },
};

export const mapJobs = {
  previewMap: (request: PreviewRequest, { withMemo }: JobLoader) => previewMap(request, withMemo),
  checkMap,
  checkMapsAlone,
  views: viewContent,
  placeProps: async (request: PlaceRequest, { withMemo }: JobLoader) =>
    (await import("./load/place-props.ts")).placeProps(request, withMemo),
};
