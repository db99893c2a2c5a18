// Merging props, markers and spawn points. Each side's entries are first matched with those that they descend from.

import { findRenames } from "../../../features/maps/file/find-renames.ts";
import { quote } from "../../../formats/wording.ts";
import type { Group } from "../../protocol.ts";
import type { MapValue } from "../model/items.ts";
import { entriesOf, entryOf, freeName, numbersIn, type Point, pointOf, titleOf } from "../model/items.ts";
import { type Conflict, isSame, mapVersions, mergeKeys, mergeValue, type Versions } from "./merge-values.ts";

type Entries = ReadonlyMap<string, unknown>;
/** For each of a side's keys that descends from the base, its key there. */
type Origins = ReadonlyMap<string, string>;

interface Merged {
  name: string;
  readonly written: unknown;
}

/** The group's entries: the file's in their order, and then the page's own. */
export function mergeItems(maps: Versions<MapValue>, group: Group, conflicts: Conflict[]): [string, unknown][] {
  const [base, mine, theirs] = mapVersions(maps, (map): Entries => new Map(entriesOf(map, group)));
  const isNamed = group !== "spawns";
  const match = isNamed ? matchNames : matchSpawns;
  const [myOrigins, theirOrigins] = [match(base, mine), match(base, theirs)];
  const myKeys = new Map([...myOrigins].map(([key, origin]) => [origin, key]));
  /** The page's entries that are not yet merged with one of the file's. */
  const rest = new Map(mine);
  const merged: Merged[] = [];

  /** A change wins over a deletion, since a deletion is easier to repeat. */
  const keepIfChanged = (name: string, written: unknown, origin: string, outcome: string) => {
    if (isSame(written, base.get(origin)) && (!isNamed || name === origin)) return;
    conflicts.push({ subject: titleOf(group, isNamed ? name : String(merged.length)), outcome });
    merged.push({ name, written });
  };

  for (const [key, written] of theirs) {
    const origin = theirOrigins.get(key);
    const myKey = origin === undefined ? undefined : myKeys.get(origin);
    if (origin === undefined) {
      const isTwin = (other: string) => !myOrigins.has(other) && isSame(rest.get(other), written);
      const twin = (isNamed ? [key] : [...rest.keys()]).find(isTwin);
      if (twin !== undefined) rest.delete(twin);
      merged.push({ name: key, written });
    } else if (myKey === undefined) {
      keepIfChanged(key, written, origin, "You deleted it, and the file changed it. It is kept.");
    } else {
      rest.delete(myKey);
      const name = isNamed ? mergeValue([origin, myKey, key], `${titleOf(group, origin)}: name`, conflicts) : key;
      const title = titleOf(group, isNamed ? name : String(merged.length));
      merged.push({ name, written: mergeEntry([base.get(origin), mine.get(myKey), written], title, conflicts) });
    }
  }
  for (const [name, written] of rest) {
    const origin = myOrigins.get(name);
    if (origin === undefined) merged.push({ name, written });
    else keepIfChanged(name, written, origin, "The file deleted it, and you changed it. It is kept.");
  }
  if (isNamed) separateNames(merged, theirs, group, conflicts);
  return merged.map(({ name, written }) => [name, written]);
}

function mergeEntry(versions: Versions<unknown>, title: string, conflicts: Conflict[]): unknown {
  const [base, mine, theirs] = versions;
  const entries = mapVersions(versions, entryOf);
  // The keys of one kind mean nothing to another.
  if (isSame(mine, base) || isSame(theirs, base) || entries.some(({ kind }) => kind !== entries[0].kind)) {
    return mergeValue(versions, title, conflicts);
  }
  const entry = mergeKeys(entries, title, conflicts);
  return Array.isArray(theirs) && Object.keys(entry).length === 1 ? entry.position : entry;
}

/** Two things of one name are both kept. The file's keeps the name, which a script may already use. */
function separateNames(merged: readonly Merged[], theirs: Entries, group: Group, conflicts: Conflict[]): void {
  const owners = new Map<string, Merged>();
  for (const each of merged) {
    if (!owners.has(each.name) || theirs.get(each.name) === each.written) owners.set(each.name, each);
  }
  for (const each of merged) {
    if (owners.get(each.name) === each) continue;
    const name = freeName(each.name.replace(/-\d+$/, ""), owners);
    const outcome = `You and the file each have one of this name. Both are kept, and yours is now ${quote(name)}.`;
    conflicts.push({ subject: titleOf(group, each.name), outcome });
    owners.set(name, Object.assign(each, { name }));
  }
}

/** A name that a rename has freed may be a new entry's, so renames are looked for first. */
function matchNames(base: Entries, side: Entries): Origins {
  const changed = new Map([...base].filter(([key, written]) => !isSame(written, side.get(key))));
  const renames = findRenames(changed, new Map([...side].filter(([key]) => !base.has(key))));
  const origins = new Map([...renames].map(([old, name]) => [name, old]));
  for (const key of side.keys()) if (base.has(key) && !renames.has(key)) origins.set(key, key);
  return origins;
}

/** Spawn points have no names. Those that moved are matched by their order between those that did not. */
function matchSpawns(base: Entries, side: Entries): Origins {
  const origins = new Map([...findRenames(base, side)].map(([old, key]) => [key, old]));
  const found = new Set(origins.values());
  const added = runsOf(side, (key) => origins.get(key));
  for (const [next, olds] of runsOf(base, (key) => (found.has(key) ? key : undefined))) {
    const keys = added.get(next) ?? [];
    for (const [index, key] of keys.entries()) {
      // New spawn points go last. If some were deleted, match the nearest that leaves enough for the rest.
      const [x, z] = spotOf(side.get(key));
      const distances = olds
        .slice(0, Math.max(1, olds.length - (keys.length - index) + 1))
        .map((old) => spotOf(base.get(old)))
        .map((at) => Math.hypot(at[0] - x, at[1] - z));
      const old = olds.splice(0, distances.indexOf(Math.min(...distances)) + 1).at(-1);
      if (old !== undefined) origins.set(key, old);
    }
  }
  return origins;
}

/** The runs of keys that have no origin, each by the origin of the key that follows it. */
function runsOf(entries: Entries, originOf: (key: string) => string | undefined): Map<string | undefined, string[]> {
  const runs = new Map<string | undefined, string[]>();
  const run: string[] = [];
  for (const key of entries.keys()) {
    if (originOf(key) === undefined) run.push(key);
    else runs.set(originOf(key), run.splice(0));
  }
  return runs.set(undefined, run);
}

function spotOf(written: unknown): Point {
  return pointOf(numbersIn(entryOf(written).position) ?? []);
}
