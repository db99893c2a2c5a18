import { findMaps, fullMapName } from "../../../content/find-maps.ts";
import { GREYBOX } from "../../../content/names.ts";
import { isGamemode, selectMods } from "../../../content/order/select-mods.ts";
import type { Workshop } from "../../../content/workshop.ts";
import { didYouMean } from "../../../formats/nearest.ts";
import type { Located } from "../../../formats/toml/fields.ts";
import { quote, quoteAll } from "../../../formats/wording.ts";
import type { Choices } from "../../../load/read-choices.ts";

const MOST_NAMED = 12;

/** An installed map, with the place that names it. */
export interface MapChoice extends Located<string> {
  readonly mod: string;
  /** The gamemode whose default it is; null when the host named it, or a mod that has it as its default. */
  readonly defaultOf: string | null;
}

/**
 * The map that the host names, else a mod's default. Undefined means the flat one, or a fault, which is reported.
 * A draft that is named in full needs no file.
 */
export function chooseMap(workshop: Workshop, choices: Choices, isDraft = false): MapChoice | undefined {
  const [mod = "", name] = choices.map?.value.split("/map/") ?? [];
  if (choices.map && isDraft && name && workshop.has(mod)) return { ...choices.map, mod, defaultOf: null };
  const selected = [...selectMods(workshop, choices.selection).selected.keys()];
  const mods = workshop.getAll(selected);
  const [gamemode, rival] = mods.filter(isGamemode);
  const listed = choices.selection.mods?.map(({ value }) => value);
  // Merely being installed gives a mod no say.
  const voices = [...(gamemode && !rival ? [gamemode] : []), ...(listed ? mods.filter((mod) => !isGamemode(mod)) : [])];
  const chooser = voices.find(({ manifest }) => manifest.defaultMap);
  if (choices.map) {
    const named = findMap(workshop, choices.map, [selected, workshop.ids], null);
    if (!named || !choices.mapYields || (chooser ? listed : selected)?.includes(named.mod)) return named;
  }
  if (!chooser?.manifest.defaultMap) return undefined;
  const defaultOf = chooser === gamemode ? chooser.id : null;
  return findMap(workshop, chooser.manifest.defaultMap, [[chooser.id], selected, workshop.ids], defaultOf);
}

/** `reason` is why its mod is switched off. A mod that is broken says so itself. */
export function reportDisabledMap({ value, mod, node }: MapChoice, reason: string | undefined): void {
  if (reason === undefined) return;
  const message = `the map ${quote(value)} belongs to ${mod}, which is not enabled: ${reason}`;
  node.report({ code: "unknown-map", message, hint: "enable that mod, or choose another map" });
}

/** A bare name is looked for in each of `circles` of mods in turn. */
function findMap(
  workshop: Workshop,
  { value, node }: Located<string>,
  circles: readonly (readonly string[])[],
  defaultOf: string | null,
): MapChoice | undefined {
  const mapsOf = (ids: readonly string[]) =>
    workshop.getAll(ids).flatMap((mod) => {
      const names = new Set([
        ...(mod.id === GREYBOX ? ["flat"] : []),
        ...findMaps(mod),
        ...mod.manifest.worlds.map(({ id }) => id),
      ]);
      return [...names].map((name) => ({ mod: mod.id, name, full: fullMapName(mod.id, name) }));
    });
  const [owner = "", inOwner] = value.split("/map/");
  for (const ids of inOwner === undefined ? circles : [[owner]]) {
    const found = mapsOf(ids).filter(({ name, full }) => value === name || value === full);
    const [first, second] = found;
    if (!first) continue;
    if (!second) return { value: first.full, node, mod: first.mod, defaultOf };
    const hint = `name one in full: ${quoteAll(
      found.slice(0, MOST_NAMED).map(({ full }) => full),
      "or",
    )}`;
    return node.report({ code: "ambiguous-map", message: `${found.length} mods have a map ${quote(value)}`, hint });
  }
  const all = mapsOf(workshop.ids);
  const listed = quoteAll(
    all.slice(0, MOST_NAMED).map(({ full }) => full),
    "and",
  );
  const known = all.map(({ name, full }) => (/[:/]/.test(value) ? full : name));
  const hint = didYouMean(value, known, `the maps ${all.length > MOST_NAMED ? "include" : "are"} ${listed}`);
  return node.report({ code: "unknown-map", message: `no installed mod has the map ${quote(value)}`, hint });
}
