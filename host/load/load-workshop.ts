import type { Config } from "../content/config.ts";
import type { Content } from "../content/content.ts";
import { FLAT_MAP } from "../content/find-maps.ts";
import { chooseWorkshop, diagnoseMissingWorkshop } from "../content/find-mods.ts";
import { compareText, FREEROAM } from "../content/names.ts";
import { type InstalledMod, UNWATCHED, type Watch, Workshop } from "../content/workshop.ts";
import type { BlockSet } from "../features/maps/file/map-file.ts";
import { chooseMap, reportDisabledMap } from "../features/maps/load/choose-map.ts";
import { type LoadedMap, loadMaps } from "../features/maps/load/load-maps.ts";
import { loadProps } from "../features/maps/load/load-props.ts";
import { blockSetsFor, UnneededKinds } from "../features/maps/load/unneeded-mods.ts";
import type { BuiltProp, ObjectKind } from "../features/maps/objects/built-prop.ts";
import { deriveArchetypes } from "../features/maps/objects/derive-archetypes.ts";
import { buildPopulation } from "../features/spawners/load/build-population.ts";
import { checkAgainstMap } from "../features/spawners/load/check-against-map.ts";
import type { Entries } from "../features/spawners/load/entry.ts";
import { loadWorlds } from "../features/worlds/load/load-worlds.ts";
import { type Diagnostic, isError } from "../formats/diagnostic.ts";
import { didYouMean } from "../formats/nearest.ts";
import { quote } from "../formats/wording.ts";
import type { ScriptCache } from "../sandbox/bundle/script-cache.ts";
import { assembleContent } from "./assemble-content.ts";
import type { Loaded, LoadRequest } from "./load.ts";
import type { LoadMemo } from "./load-memo.ts";
import { ModReader } from "./mod-reader.ts";
import { type Choices, readChoices } from "./read-choices.ts";
import { type Resolution, resolveMods } from "./resolve-mods.ts";
import { warnOfUnheardPresses } from "./unheard-presses.ts";

export interface WorkshopReading {
  /** Null when no session could start. */
  readonly loaded: Loaded | null;
  /** The map file that was chosen, even if it is refused. */
  readonly chosen?: ChosenMap | undefined;
  /** Of the enabled mods, with the place of each value. */
  readonly spawnData?: Entries;
  /** When a world of levels was chosen: what to tell those who asked for a map's file. */
  readonly notAMap?: Diagnostic | undefined;
  /** In the order of their files and lines. */
  readonly diagnostics: readonly Diagnostic[];
  /** The enabled mods in load order; then those left out and, if `everyMod`, the disabled ones, by id. */
  describeMods(everyMod: boolean): ModSummary[];
}

export interface ChosenMap {
  readonly map: LoadedMap;
  readonly props: readonly BuiltProp[];
  /** Of every enabled mod. */
  readonly kinds: readonly ObjectKind[];
  readonly blockSets: readonly BlockSet[];
  readonly unneeded: UnneededKinds;
  /** Without the props, and what is derived from them. */
  readonly content: Omit<Content, "gamemode">;
  readonly files: Loaded["files"];
  readonly rules: Config;
}

export interface Survey {
  readonly mods: readonly ModSummary[];
  readonly diagnostics: readonly Diagnostic[];
}

export interface ModSummary {
  readonly id: string;
  /** Null when its manifest gives none. */
  readonly version: string | null;
  readonly kind: "mod" | "pack" | "gamemode";
  readonly description: string;
  readonly status: "enabled" | "disabled" | "broken";
  readonly reason: string;
}

/**
 * All of `load`, in this process. A file can hang or crash it, so the product calls it only in the loader's own. What
 * `vet` finds is reported, and keeps no mod from loading.
 */
export async function loadWorkshop(
  request: LoadRequest & { readonly mapText?: string | undefined },
  watch: Watch = UNWATCHED,
  cache: ScriptCache | null = null,
  memo: LoadMemo | null = null,
  vet?: (selected: readonly InstalledMod[], reader: ModReader) => Promise<readonly Diagnostic[]>,
): Promise<WorkshopReading> {
  const root = chooseWorkshop(request.workshop);
  const missing = diagnoseMissingWorkshop(root);
  if (missing) return { loaded: null, diagnostics: [missing], describeMods: () => [] };
  const choices = readChoices(root, request);
  const hostFaults = () => choices.documents.flatMap((document) => document.diagnostics);
  // With no idea which mods are meant, no mod's files may be opened.
  if (choices.file.value === undefined && hostFaults().some(isError)) {
    return { loaded: null, diagnostics: hostFaults(), describeMods: () => [] };
  }

  const workshop = new Workshop(root, watch);
  const reader = new ModReader(watch, cache, memo, choices.config);
  const named = chooseMap(workshop, choices, request.mapText !== undefined);
  const withMap = { ...choices, selection: { ...choices.selection, mapMod: named?.mod } };
  const resolution = await resolveMods(workshop, withMap, reader);
  const { selection, settlement, linked, gamemode } = resolution;
  const selected = workshop.getAll(selection.selected.keys());
  const draft = named && request.mapText !== undefined ? { name: named.value, text: request.mapText } : undefined;
  const maps = loadMaps(settlement.enabled, reader, watch, draft);
  // A gamemode that is broken and has been replaced has no say.
  const choice = named && (named.defaultOf ?? gamemode) === gamemode ? named : undefined;
  const map = maps.find(({ name }) => name === choice?.value);
  const content = assembleContent(settlement.enabled, reader, choices, map, buildPopulation(linked.entries));
  const kinds = content.mods.flatMap(({ id }) => reader.kinds.get(id) ?? []);
  const built = await loadProps(maps, content, kinds, choices.config, watch, memo);
  const { enabled } = settlement;
  const worlds = await loadWorlds(
    { enabled, reader, content, kinds, rules: choices.config, chosen: choice?.value },
    watch,
  );
  const world = worlds.find(({ name }) => name === choice?.value);
  const lacksMap = choice !== undefined && !map && !world && choice.value !== FLAT_MAP;
  if (lacksMap) reportDisabledMap(choice, selection.refused.get(choice.mod));
  const props = world?.baked?.templates ?? (map && built.get(map)) ?? [];
  warnOfUnheardPresses(selected, settlement.enabled, reader);
  warnOfUnknownMods(workshop, choices);
  const unneededBy = (mod: InstalledMod) => new UnneededKinds(mod, enabled, kinds, content.archetypes);
  for (const { mod, file } of maps) if (mod.manifest.wants.length > 0) unneededBy(mod).warnOfProps(file.props);
  for (const mod of enabled.values()) if (mod.manifest.worlds.length > 0) unneededBy(mod).warnOfWorlds();
  const gameMap = { ...content.map, ...world?.baked?.map };
  checkAgainstMap(linked.entries, gameMap, content.scenes);

  const leftOut = [...settlement.leftOut.keys()].sort();
  const isRefused =
    lacksMap ||
    world?.baked === null ||
    map?.file.node.document.hasErrors ||
    [...hostFaults(), ...selection.diagnostics].some(isError) ||
    leftOut.some((id) => selection.required.has(id));
  const diagnostics = [
    ...hostFaults(),
    ...selection.diagnostics,
    // With a list of mods, a stray folder matters only if it may be a mod that was not found.
    ...(choices.selection.mods === undefined || isRefused ? workshop.strays : []),
    ...selected.flatMap((mod) => mod.diagnostics),
    ...maps.flatMap(({ file }) => file.node.document.diagnostics),
    ...worlds.flatMap((each) => each.diagnostics),
    ...settlement.diagnostics,
    ...[...linked.logs.values()].flatMap((log) => log.diagnostics),
    ...((await vet?.(selected, reader)) ?? []),
  ].sort((a, b) => compareText(a.file, b.file) || a.line - b.line || a.column - b.column);

  const order = content.mods.map(({ id }) => id);
  const describeMods = (everyMod: boolean) =>
    summarize(workshop, resolution, new Set([...order, ...leftOut, ...(everyMod ? workshop.ids : [])]));
  const files = new Map(order.flatMap((id) => [...(reader.assets.get(id)?.bytes ?? [])]));
  for (const [hash, bytes] of world?.baked?.files ?? []) files.set(hash, bytes);
  const { config } = choices;
  const chosen = map && {
    map,
    props,
    kinds,
    content,
    files,
    rules: config,
    blockSets: blockSetsFor(map.mod, settlement.enabled),
    unneeded: unneededBy(map.mod),
  };
  const reading = { chosen, spawnData: linked.entries, notAMap: world?.refusal, diagnostics, describeMods };
  if (isRefused || gamemode === undefined) return { loaded: null, ...reading };
  const { archetypes, props: placed } = deriveArchetypes(content.archetypes, kinds, props);
  const whole = { ...content, archetypes, map: { ...gameMap, props: placed }, gamemode };
  const required = [...selection.required];
  return { loaded: { content: whole, config, files, diagnostics, leftOut, required }, ...reading };
}

function warnOfUnknownMods(workshop: Workshop, { mentions }: Choices): void {
  for (const { value: id, node } of mentions) {
    if (workshop.has(id)) continue;
    const message = `the mod ${quote(id)} is not installed, so this has no effect`;
    node.report({ severity: "warning", code: "unknown-mod", message, hint: didYouMean(id, workshop.ids, "remove it") });
  }
}

function summarize(workshop: Workshop, { selection, settlement }: Resolution, ids: Iterable<string>): ModSummary[] {
  return workshop.getAll(ids).map(({ id, manifest: { version, description, isGamemode, isPack } }) => {
    const [fault, chosen] = [settlement.leftOut.get(id), selection.selected.get(id)];
    const unchosen =
      id === FREEROAM ? "another gamemode is enabled" : "not listed in mods, and no enabled mod needs it";
    return {
      id,
      version,
      kind: isGamemode ? "gamemode" : isPack ? "pack" : "mod",
      description,
      status: fault !== undefined ? "broken" : chosen !== undefined ? "enabled" : "disabled",
      reason: fault ?? chosen ?? selection.refused.get(id) ?? unchosen,
    };
  });
}
