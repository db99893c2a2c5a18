import type { LoadState, Resolution } from "../../content/loading/load-step.ts";
import { FREEROAM } from "../../content/names.ts";
import { findLoadableMods, type LoadableMods } from "../../content/order/loadable-mods.ts";
import { EXCLUDED, isGamemode, selectMods } from "../../content/order/select-mods.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { quote, quoteAll } from "../../formats/wording.ts";
import { readSdkVersion } from "../../runtime/package-paths.ts";
import type { ModReader } from "./mod-reader.ts";

/** Selects mods, reads their files, and finds which can load. Faults for the host to fix go to `choices.file`. */
export async function resolveMods(load: LoadState, reader: ModReader): Promise<Resolution> {
  const { workshop, choices, steps } = load;
  const sdkVersion = readSdkVersion();
  const report = (fault: Fault | undefined) => fault && choices.file.child("session").report(fault);
  const selection = selectMods(workshop, load.modFilter);
  const excess = await reader.read(workshop.getAll(selection.selected.keys()));
  report(excess);

  const resolve = () => {
    let loadable: LoadableMods;
    // Linking can leave a mod out, which changes what the others' names resolve to. So repeat until no mod is left out.
    do loadable = findLoadableMods(workshop, selection, sdkVersion);
    while (!steps.every((step) => step.link?.(loadable, load) ?? true));
    // A gamemode that was asked for is not replaced by another when it is broken.
    const counts = (id: string) => loadable.enabled.has(id) || selection.required.has(id);
    const gamemodes = workshop.getAll([...selection.selected.keys()].filter(counts)).filter(isGamemode);
    return { loadable, gamemodes: gamemodes.map(({ id }) => id) };
  };
  let { loadable, gamemodes } = resolve();
  if (
    gamemodes.length === 0 &&
    !excess &&
    !selection.selected.has(FREEROAM) &&
    selection.refused.get(FREEROAM) !== EXCLUDED
  ) {
    selection.selected.set(FREEROAM, "no other gamemode is enabled");
    selection.required.add(FREEROAM);
    report(await reader.read(workshop.getAll([FREEROAM])));
    ({ loadable, gamemodes } = resolve());
  }
  if (!excess) report(gamemodeFault(gamemodes.sort()));
  return { selection, loadable, gamemode: gamemodes.length === 1 ? gamemodes[0] : undefined };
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
