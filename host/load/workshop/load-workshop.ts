import { chooseWorkshop, diagnoseMissingWorkshop } from "../../content/find-mods.ts";
import { FeatureState } from "../../content/loading/feature-state.ts";
import type { BuildState, Loader, LoadResult, LoadState } from "../../content/loading/load-step.ts";
import type { DraftRequest, ModSummary } from "../../content/loading/request.ts";
import { compareText, FREEROAM } from "../../content/names.ts";
import { readChoices, type ServerConfigFile } from "../../content/read-choices.ts";
import { type InstalledMod, type LoadMonitor, NO_MONITOR, Workshop } from "../../content/workshop.ts";
import { type Diagnostic, isError } from "../../formats/diagnostic.ts";
import { didYouMean } from "../../formats/nearest.ts";
import { quote } from "../../formats/wording.ts";
import type { ScriptCache } from "../../sandbox/bundle/script-cache.ts";
import { STEPS, TABLES } from "../features.ts";
import { warnOfMissingMods } from "../registry/lock-file.ts";
import { assembleContent } from "./assemble-content.ts";
import type { LoadMemo } from "./load-memo.ts";
import { createReadContext, ModReader } from "./mod-reader.ts";
import { resolveMods } from "./resolve-mods.ts";
import { warnOfUnhandledPresses } from "./unhandled-presses.ts";

export interface LoadOptions {
  readonly monitor?: LoadMonitor;
  readonly cache?: ScriptCache | null;
  readonly memo?: LoadMemo | null;
  /** A further check of the selected mods. What it finds is reported, and keeps no mod from loading. */
  readonly check?: (selected: readonly InstalledMod[], reader: ModReader) => Promise<readonly Diagnostic[]>;
}

/** Loads a workshop in this process. A mod's file can hang or crash it, so the host calls it only in the loader. */
export async function loadWorkshop(request: DraftRequest, options: LoadOptions = {}): Promise<LoadResult> {
  const { monitor = NO_MONITOR, cache = null, memo = null, check } = options;
  const root = chooseWorkshop(request.workshop);
  const missing = diagnoseMissingWorkshop(root);
  if (missing) return refusedWith([missing]);
  const choices = readChoices(root, request);
  // If server.toml cannot be parsed, it is not known which mods are meant, so no mod's files are opened.
  if (choices.file.value === undefined && faultsOf(choices).some(isError)) return refusedWith(faultsOf(choices));

  const installed = new Workshop(root, TABLES, monitor, { overlay: request.overlay });
  const context = createReadContext(installed, monitor, choices.config, memo);
  const load: LoadState = { ...context, steps: STEPS, request, choices, modFilter: choices.modFilter };
  for (const step of STEPS) step.choose?.(load);

  const reader = new ModReader(load, cache, memo);
  const resolution = await resolveMods(load, reader);
  const build = assembleContent(load, resolution, reader);
  for (const step of STEPS) await step.build?.(build);

  const { workshop, selection, loadable, gamemode, files, state } = build;
  const selected = workshop.getAll(selection.selected.keys());
  warnOfUnhandledPresses(selected, build, reader);
  warnOfUnknownMods(workshop, choices);
  const checked = (await check?.(selected, reader)) ?? [];
  const diagnostics = listDiagnostics(build, selected, [...warnOfMissingMods(root, installed), ...checked]);

  const leftOut = [...loadable.leftOut.keys()].sort();
  const ids = [...build.content.mods.map(({ id }) => id), ...leftOut];
  const describeMods = (everyMod: boolean) => summarize(build, new Set([...ids, ...(everyMod ? workshop.ids : [])]));
  const listExplainable = () => STEPS.flatMap((step) => step.explain?.(build) ?? []);
  const result = { loaded: null, diagnostics, state, describeMods, listExplainable };
  if (isRefused(build) || gamemode === undefined) return result;

  for (const step of STEPS) step.finish?.(build);
  const [content, required] = [{ ...build.content, gamemode }, [...selection.required]];
  const loaded = { content, config: choices.config, files, diagnostics, leftOut, required };
  return { ...result, loaded };
}

/** What the features' jobs are given. */
export function createLoader(options: LoadOptions = {}): Loader {
  const { monitor = NO_MONITOR } = options;
  return {
    monitor,
    steps: STEPS,
    openWorkshop: (root) => new Workshop(root, TABLES, monitor),
    load: (request) => loadWorkshop(request, options),
  };
}

function refusedWith(diagnostics: readonly Diagnostic[]): LoadResult {
  return { loaded: null, diagnostics, state: new FeatureState(), describeMods: () => [], listExplainable: () => null };
}

function faultsOf({ documents }: ServerConfigFile): Diagnostic[] {
  return documents.flatMap((document) => document.diagnostics);
}

function isRefused({ isRefused, choices, selection, loadable }: BuildState): boolean {
  const lacksRequired = [...loadable.leftOut.keys()].some((id) => selection.required.has(id));
  return isRefused || lacksRequired || [...faultsOf(choices), ...selection.diagnostics].some(isError);
}

function listDiagnostics(
  build: BuildState,
  selected: readonly InstalledMod[],
  more: readonly Diagnostic[],
): Diagnostic[] {
  const { workshop, choices, selection, loadable } = build;
  return [
    ...faultsOf(choices),
    ...selection.diagnostics,
    // With a list of mods, a misplaced folder matters only if it may be a mod that was not found.
    ...(choices.modFilter.mods === undefined || isRefused(build) ? workshop.misplaced : []),
    ...selected.flatMap((mod) => mod.diagnostics),
    ...build.diagnostics.flat(),
    ...loadable.diagnostics,
    ...more,
  ].sort((a, b) => compareText(a.file, b.file) || a.line - b.line || a.column - b.column);
}

function warnOfUnknownMods(workshop: Workshop, { mentions }: ServerConfigFile): void {
  for (const { value: id, node } of mentions) {
    if (workshop.has(id)) continue;
    const message = `the mod ${quote(id)} is not installed, so this has no effect`;
    node.report({ severity: "warning", code: "unknown-mod", message, hint: didYouMean(id, workshop.ids, "remove it") });
  }
}

function summarize({ workshop, selection, loadable }: BuildState, ids: Iterable<string>): ModSummary[] {
  return workshop.getAll(ids).map(({ id, manifest: { version, description, isGamemode, isPack } }) => {
    const [fault, chosen] = [loadable.leftOut.get(id), selection.selected.get(id)];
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
