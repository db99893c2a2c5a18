import type { LoadState } from "../../../content/loading/load-step.ts";
import { fullMapName, GREYBOX } from "../../../content/names.ts";
import { isGamemode, selectMods } from "../../../content/order/select-mods.ts";
import { didYouMean } from "../../../formats/nearest.ts";
import type { Located } from "../../../formats/toml/fields.ts";
import { quote, quoteAll } from "../../../formats/wording.ts";
import { DEFAULT_MAP } from "../declare.ts";

const MOST_NAMED = 12;

/** An installed map, with the place that names it. */
export interface MapChoice extends Located<string> {
  readonly mod: string;
  /** The gamemode that has this map as its default. Null if the host or another kind of mod chose the map. */
  readonly defaultOf: string | null;
}

/**
 * The map that the host names, else a mod's default. Undefined means the flat one, or a fault, which is reported.
 * A draft that is named in full needs no file.
 */
export function chooseMap(load: LoadState): MapChoice | undefined {
  const { workshop, choices } = load;
  const isDraft = load.request.mapText !== undefined;
  const [mod = "", name] = choices.map?.value.split("/map/") ?? [];
  if (choices.map && isDraft && name && workshop.has(mod)) return { ...choices.map, mod, defaultOf: null };
  const selected = [...selectMods(workshop, choices.modFilter).selected.keys()];
  const mods = workshop.getAll(selected);
  const [gamemode, secondGamemode] = mods.filter(isGamemode);
  const listed = choices.modFilter.mods?.map(({ value }) => value);
  // A mod's default counts only if it is the gamemode, or the host listed the mods.
  const candidates = [
    ...(gamemode && !secondGamemode ? [gamemode] : []),
    ...(listed ? mods.filter((mod) => !isGamemode(mod)) : []),
  ];
  const defaultFrom = candidates.find(({ manifest }) => manifest.get(DEFAULT_MAP));
  if (choices.map) {
    const named = findMap(load, choices.map, [selected, workshop.ids], null);
    if (!named || !choices.modsOverrideMap || (defaultFrom ? listed : selected)?.includes(named.mod)) return named;
  }
  const preferred = defaultFrom?.manifest.get(DEFAULT_MAP);
  if (!defaultFrom || !preferred) return undefined;
  const defaultOf = defaultFrom === gamemode ? defaultFrom.id : null;
  return findMap(load, preferred, [[defaultFrom.id], selected, workshop.ids], defaultOf);
}

/** Reports a map whose mod is disabled for `reason`. A broken mod has no such reason, and reports its own errors. */
export function reportDisabledMap({ value, mod, node }: MapChoice, reason: string | undefined): void {
  if (reason === undefined) return;
  const message = `the map ${quote(value)} belongs to ${mod}, which is not enabled: ${reason}`;
  node.report({ code: "unknown-map", message, hint: "enable that mod, or choose another map" });
}

/** A bare name is looked for in each of the `scopes`, which list mods, in turn. */
function findMap(
  { workshop, steps }: LoadState,
  { value, node }: Located<string>,
  scopes: readonly (readonly string[])[],
  defaultOf: string | null,
): MapChoice | undefined {
  const mapsOf = (ids: readonly string[]) =>
    workshop.getAll(ids).flatMap((mod) => {
      const names = new Set([
        ...(mod.id === GREYBOX ? ["flat"] : []),
        ...steps.flatMap((step) => step.mapNames?.(mod) ?? []),
      ]);
      return [...names].map((name) => ({ mod: mod.id, name, full: fullMapName(mod.id, name) }));
    });
  const list = (maps: readonly { full: string }[], conjunction: "and" | "or") =>
    quoteAll(maps.map(({ full }) => full).slice(0, MOST_NAMED), conjunction);
  const [owner = "", inOwner] = value.split("/map/");
  for (const ids of inOwner === undefined ? scopes : [[owner]]) {
    const found = mapsOf(ids).filter(({ name, full }) => value === name || value === full);
    const [first, second] = found;
    if (!first) continue;
    if (!second) return { value: first.full, node, mod: first.mod, defaultOf };
    const hint = `name one in full: ${list(found, "or")}`;
    return node.report({ code: "ambiguous-map", message: `${found.length} mods have a map ${quote(value)}`, hint });
  }
  const all = mapsOf(workshop.ids);
  const listed = list(all, "and");
  const known = all.map(({ name, full }) => (/[:/]/.test(value) ? full : name));
  const hint = didYouMean(value, known, `the maps ${all.length > MOST_NAMED ? "include" : "are"} ${listed}`);
  return node.report({ code: "unknown-map", message: `no installed mod has the map ${quote(value)}`, hint });
}
