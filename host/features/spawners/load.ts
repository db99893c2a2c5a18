import { withHostData } from "../../content/content.ts";
import type { LoadStep } from "../../content/loading/load-step.ts";
import { patchesState } from "../../content/patches/patches-step.ts";
import { megabytes } from "../../formats/wording.ts";
import { buildPopulation } from "./load/build-population.ts";
import { checkAgainstMap } from "./load/check-against-map.ts";
import { DATA_LIMITS } from "./load/data-limits.ts";
import { explainableEntries } from "./load/explain-entries.ts";
import { checkUnloadedSpawnData, linkSpawnData, spawnersState } from "./load/link-mods.ts";
import { readModData } from "./load/read-mod-data.ts";

export const spawnersStep: LoadStep = {
  hostOnlyFiles: { pattern: /^data\/spawn.*\.ron$/i, what: "spawn data" },

  readHostFiles(mod, context) {
    const data = readModData(mod, context.monitor);
    if (!data) return undefined;
    const state = context.state.get(spawnersState);
    state.data.set(mod.id, data);
    state.bytes += data.bytes;
    state.entries += data.entries.length;
    const { entriesPerSession, bytesPerSession } = DATA_LIMITS;
    if (state.entries > entriesPerSession) return `${entriesPerSession} entries of spawn data`;
    return state.bytes > bytesPerSession ? `${megabytes(bytesPerSession)} of spawn data` : undefined;
  },

  link: linkSpawnData,

  build(load) {
    const { workshop, selection, loadable, content } = load;
    const { data, failed, linked } = load.state.get(spawnersState);
    if (!linked) throw new Error("The spawn data has not been linked.");
    const neverLinked = workshop.getAll([...loadable.leftOut.keys()].filter((id) => !failed.has(id)));
    checkUnloadedSpawnData(load, workshop.getAll(selection.selected.keys()), neverLinked);
    checkAgainstMap(linked.entries, content.map, content.scenes);
    for (const log of linked.logs.values()) load.diagnostics.push(log.diagnostics);
    const mods = content.mods.map((mod) => withHostData(mod, data.get(mod.id)?.hash));
    const population = buildPopulation(linked.entries, load.state.get(patchesState).linked.absent);
    load.content = { ...content, mods, population };
  },

  validate(mods, context) {
    checkUnloadedSpawnData(context, mods, mods, { ignoreUnreadMods: true });
    return [];
  },

  explain({ state }) {
    const { linked } = state.get(spawnersState);
    return linked ? explainableEntries(linked.entries) : [];
  },
};
