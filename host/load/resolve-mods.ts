import { FREEROAM } from "../content/names.ts";
import { EXCLUDED, isGamemode, type Selection, selectMods } from "../content/order/select-mods.ts";
import { type Settlement, settleMods } from "../content/order/settle-mods.ts";
import type { Workshop } from "../content/workshop.ts";
import type { LinkedData } from "../features/spawners/load/link-data.ts";
import { reviewSpawnData, settlePopulation } from "../features/spawners/load/settle-population.ts";
import type { Fault } from "../formats/diagnostic.ts";
import { quote, quoteAll } from "../formats/wording.ts";
import { readSdkVersion } from "../runtime/package-paths.ts";
import type { ModReader } from "./mod-reader.ts";
import type { Choices } from "./read-choices.ts";

export interface Resolution {
  readonly selection: Selection;
  readonly settlement: Settlement;
  readonly linked: LinkedData;
  /** Undefined when there is not exactly one. */
  readonly gamemode: string | undefined;
}

/** Selects mods, reads their files, and settles which can load. What only the host can mend goes to `choices.file`. */
export async function resolveMods(workshop: Workshop, choices: Choices, reader: ModReader): Promise<Resolution> {
  const sdkVersion = readSdkVersion();
  const report = (fault: Fault | undefined) => fault && choices.file.child("session").report(fault);
  const selection = selectMods(workshop, choices.selection);
  const excess = await reader.read(workshop.getAll(selection.selected.keys()));
  report(excess);

  const reported = new Set<string>();
  const data = excess ? new Map() : reader.spawnData;
  const settle = () => {
    const settleOnce = () => settleMods(workshop, selection, sdkVersion);
    const { settlement, linked } = settlePopulation(workshop, data, settleOnce, reported);
    // A gamemode that was asked for is not replaced by another when it is broken.
    const stands = (id: string) => settlement.enabled.has(id) || selection.required.has(id);
    const gamemodes = workshop.getAll([...selection.selected.keys()].filter(stands)).filter(isGamemode);
    return { settlement, linked, gamemodes: gamemodes.map(({ id }) => id) };
  };
  let { settlement, linked, gamemodes } = settle();
  if (
    gamemodes.length === 0 &&
    !excess &&
    !selection.selected.has(FREEROAM) &&
    selection.refused.get(FREEROAM) !== EXCLUDED
  ) {
    selection.selected.set(FREEROAM, "no other gamemode is enabled");
    selection.required.add(FREEROAM);
    report(await reader.read(workshop.getAll([FREEROAM])));
    ({ settlement, linked, gamemodes } = settle());
  }
  const unreviewed = workshop.getAll([...settlement.leftOut.keys()].filter((id) => !reported.has(id)));
  reviewSpawnData(workshop, data, workshop.getAll(selection.selected.keys()), unreviewed, "absent");
  if (!excess) report(gamemodeFault(gamemodes.sort()));
  return { selection, settlement, linked, gamemode: gamemodes.length === 1 ? gamemodes[0] : undefined };
}

export function gamemodeFault(gamemodes: readonly string[]): Fault | undefined {
  const [first, second] = gamemodes;
  if (first === undefined) {
    const hint = `install a mod with the gamemode role, or take ${FREEROAM} out of exclude`;
    return { code: "no-gamemode", message: "no gamemode is enabled", hint };
  }
  if (second === undefined) return undefined;
  return {
    code: "several-gamemodes",
    message: `a session has one gamemode, but these are enabled: ${quoteAll(gamemodes, "and")}`,
    hint: `choose one: write gamemode = ${quote(first)} below [session] in server.toml, or run with --mods ${first}`,
  };
}
