import { type Diagnostic, type Fault, noEffect } from "../../formats/diagnostic.ts";
import { groupBy } from "../../formats/multimap.ts";
import { didYouMean } from "../../formats/nearest.ts";
import { quote } from "../../formats/wording.ts";
import type { Relation } from "../manifest/manifest.ts";
import { FREEROAM, GREYBOX } from "../names.ts";
import type { ModFilter } from "../read-config.ts";
import type { InstalledMod, Workshop } from "../workshop.ts";

/** Which mods the host's choices enable, going by manifests alone. */
export interface ModSelection {
  /** The ids of the selected mods, each with the reason. */
  readonly selected: Map<string, string>;
  /** The mods without which the session does not start: those that the host named, and what they need. */
  readonly required: Set<string>;
  /** Mods that are disabled although `mods` would select them, each with the reason. */
  readonly refused: ReadonlyMap<string, string>;
  /** An error among these stops the session from starting. */
  readonly diagnostics: readonly Diagnostic[];
}

export const EXCLUDED = "excluded in server.toml";

export function selectMods(workshop: Workshop, choices: ModFilter): ModSelection {
  const diagnostics = diagnoseChoices(workshop, choices);
  const listed = new Set(choices.mods?.map(({ value }) => value));
  const excluded = new Set(choices.exclude.map(({ value }) => value));
  const byFlag = new Map(choices.modsOverride ? [...listed].map((id) => [id, ""]) : []);
  if (choices.mapOverride && choices.mapMod) byFlag.set(choices.mapMod, "");
  for (const id of withNeeds(workshop, byFlag, new Map()).keys()) excluded.delete(id);
  excluded.delete(GREYBOX);
  const refused = new Map([...excluded].map((id) => [id, EXCLUDED]));

  const named = new Map([...listed].filter((id) => !excluded.has(id)).map((id) => [id, "listed in mods"]));
  const gamemode = chosenGamemode(workshop, choices, named) ?? gamemodeOfMap(workshop, choices.mapMod, named);
  if (choices.mapMod && !named.has(choices.mapMod)) named.set(choices.mapMod, "it has the map");
  if (gamemode !== undefined) named.set(gamemode, "the chosen gamemode");
  named.set(GREYBOX, "always enabled");
  const unnamed = choices.mods ? [] : workshop.ids.filter((id) => id !== FREEROAM && !named.has(id));
  const roots = new Map([...named, ...unnamed.map((id) => [id, "installed"] as const)]);

  const gamemodes = workshop.getAll(withNeeds(workshop, roots, refused).keys()).filter(isGamemode);
  const preferred = gamemode ?? (named.has(FREEROAM) ? undefined : gamemodes.find(({ id }) => id !== FREEROAM)?.id);
  const otherGamemodes = gamemodes.filter(({ id }) => (gamemode === undefined ? id === FREEROAM : id !== gamemode));
  const unchosen = preferred === undefined ? [] : otherGamemodes.map(({ id }) => id);
  for (const id of unchosen) refused.set(id, `the gamemode is ${preferred}`);

  const required = new Set(withNeeds(workshop, named, refused).keys());
  refuseAddOns(workshop.getAll(unnamed.filter((id) => !required.has(id) && !refused.has(id))), unchosen, refused);
  return { selected: withNeeds(workshop, roots, refused), required, refused, diagnostics };
}

export function isGamemode(mod: InstalledMod): boolean {
  return mod.manifest.isGamemode;
}

/** The installed mods among `roots` and all that they need, without the refused ones. */
function withNeeds(
  workshop: Workshop,
  roots: ReadonlyMap<string, string>,
  refused: ReadonlyMap<string, string>,
): Map<string, string> {
  const isAllowed = (id: string) => workshop.has(id) && !refused.has(id);
  const reasons = new Map([...roots].filter(([id]) => isAllowed(id)));
  for (const dependent of reasons.keys()) {
    for (const { id } of workshop.get(dependent)?.manifest.needs ?? []) {
      if (isAllowed(id) && !reasons.has(id)) reasons.set(id, `needed by ${dependent}`);
    }
  }
  return reasons;
}

/** Disables the mods that need a gamemode which was not chosen. They are not broken, and the host did not name them. */
function refuseAddOns(
  optional: readonly InstalledMod[],
  unchosen: readonly string[],
  refused: Map<string, string>,
): void {
  const dependents = dependentsOf(optional);
  const off = new Set(unchosen);
  for (const id of off) {
    for (const { mod } of dependents.get(id) ?? []) {
      if (!off.has(mod.id)) refused.set(mod.id, `needs ${id}, which is not enabled`);
      off.add(mod.id);
    }
  }
}

function chosenGamemode(
  workshop: Workshop,
  choices: ModFilter,
  named: ReadonlyMap<string, string>,
): string | undefined {
  const id = choices.gamemode?.value;
  if (id === undefined || !choices.modsOverride) return id;
  const enabledGamemodes = workshop.getAll(withNeeds(workshop, named, new Map()).keys()).filter(isGamemode);
  return enabledGamemodes.length > 0 && !enabledGamemodes.some((mod) => mod.id === id) ? undefined : id;
}

/** The gamemode that the map's mod is or needs. It is used when nothing else chooses one. */
function gamemodeOfMap(
  workshop: Workshop,
  mapMod: string | undefined,
  named: ReadonlyMap<string, string>,
): string | undefined {
  const enabledGamemodes = (roots: ReadonlyMap<string, string>) =>
    workshop.getAll(withNeeds(workshop, roots, new Map()).keys()).find(isGamemode)?.id;
  return mapMod && !enabledGamemodes(named) ? enabledGamemodes(new Map([[mapMod, ""]])) : undefined;
}

function diagnoseChoices(workshop: Workshop, { mods = [], gamemode, exclude, modsOverride }: ModFilter): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  for (const { value: id, node } of gamemode ? [...mods, gamemode] : mods) {
    if (workshop.has(id)) continue;
    const hint = didYouMean(id, workshop.ids, installHint(id));
    diagnostics.push(node.diagnose({ code: "unknown-mod", message: `the mod ${quote(id)} is not installed`, hint }));
  }
  const manifest = gamemode && workshop.get(gamemode.value)?.manifest;
  if (gamemode && manifest?.version && !manifest.isGamemode) {
    const hint = 'choose a mod whose manifest has roles = ["gamemode"] below [declares]';
    const message = `${gamemode.value} is not a gamemode`;
    diagnostics.push(gamemode.node.diagnose({ code: "not-a-gamemode", message, hint }));
  }
  for (const { value: id, node } of exclude) {
    const report = (fault: Fault) => diagnostics.push(node.diagnose(fault));
    const hint = "take it out of exclude";
    if (id === GREYBOX) report(noEffect(`${id} is always enabled`, hint));
    else if (id === gamemode?.value && !(modsOverride && mods.some(({ value }) => value === id))) {
      report({ code: "no-gamemode", message: `${id} is both the gamemode and excluded`, hint });
    }
  }
  return diagnostics;
}

export function installHint(id: string): string {
  return `get it with "modyard add ${id}", or from a zip with "modyard install", or put it in the workshop as ${id.replace(":", "/")}/mod.toml`;
}

/** For each id, the mods among these that need it, with the line that says so. */
export function dependentsOf(mods: Iterable<InstalledMod>): Map<string, { mod: InstalledMod; need: Relation }[]> {
  const needs = [...mods].flatMap((mod) => mod.manifest.needs.map((need) => ({ mod, need })));
  return groupBy(needs, ({ need }) => need.id);
}
