// Props, spawn points and markers, alike: reading them from a map, and making a map with one changed.

/** A map's JSON. It is never changed: each edit makes another, which shares all that the edit left alone. */
export type MapValue = Readonly<Record<string, unknown>>;

import { isRecord } from "../../../../sdk/checks.ts";
import { MAP_LIMITS } from "../../../features/maps/file/map-limits.ts";
import type { Vec3 } from "../../../formats/vectors.ts";
import { quote } from "../../../formats/wording.ts";
import type { Group, PaletteKind } from "../../protocol.ts";

export type Point = readonly [x: number, z: number];
/** `[x, z]` or `[x, y, z]`. */
export type Position = readonly number[];

/** An entry, read leniently: one with faults must still be there to select and mend. */
export interface Item {
  /** `props/lamp`, `markers/goal` or `spawns/0`. */
  readonly id: string;
  readonly group: Group;
  readonly key: string;
  readonly kind: PaletteKind;
  /** The entry as written. For a spawn point or a marker, that may be a position alone. */
  readonly written: unknown;
  readonly entry: MapValue;
  readonly position: Position;
  readonly yaw: number;
  readonly scale: Vec3;
  readonly end: Position | undefined;
  readonly size: readonly number[] | undefined;
}

export const GROUPS = ["props", "markers", "spawns"] as const;

const PLACE = { placement: "point", snap: 0.5, rotates: true, scales: false, fields: [], aliases: [] } as const;

export const SPAWN: PaletteKind = {
  ...PLACE,
  kind: "spawn point",
  form: "spawn",
  category: "places",
  icon: { glyph: "S", color: "#4ade80" },
  help: "Where players start.",
};

export const MARKER: PaletteKind = {
  ...PLACE,
  kind: "marker",
  form: "marker",
  category: "places",
  icon: { glyph: "⚑", color: "#f472b6" },
  help: "A named place that scripts can read.",
};

/** By id. An item that has not changed since `earlier` is the same object. */
export function readItems(
  map: MapValue,
  kinds: readonly PaletteKind[],
  earlier: ReadonlyMap<string, Item> = new Map(),
): Map<string, Item> {
  const byName = new Map(kinds.flatMap((kind) => [kind.kind, ...kind.aliases].map((name) => [name, kind])));
  const items = new Map<string, Item>();
  for (const group of GROUPS) {
    for (const [key, written] of entriesOf(map, group)) {
      const id = `${group}/${key}`;
      const known = earlier.get(id);
      if (known && known.written === written) {
        items.set(id, known);
        continue;
      }
      const entry = entryOf(written);
      const kind = { spawns: SPAWN, markers: MARKER, props: byName.get(String(entry.kind)) }[group];
      const [across = 1, up = across, along = across] = numbersIn([entry.scale].flat(), 1) ?? [];
      items.set(id, {
        ...{ id, group, key, written, entry, kind: kind ?? unknownKind(String(entry.kind)) },
        position: numbersIn(entry.position) ?? [0, 0],
        yaw: typeof entry.yaw === "number" ? entry.yaw : 0,
        scale: [across, up, along],
        end: numbersIn(entry.end),
        size: numbersIn(entry.size),
      });
    }
  }
  return items;
}

/** A key that is undefined in `changes` is removed. The same map comes back when nothing differs. */
export function withChanges(map: MapValue, item: Item, changes: MapValue): MapValue {
  const entry = patched(item.entry, changes);
  if (entry === item.entry) return map;
  const staysBare = Array.isArray(item.written) && Object.keys(entry).length === 1;
  return withEntry(map, item.group, item.key, staysBare ? entry.position : entry);
}

export function patched(object: MapValue, changes: MapValue): MapValue {
  const isSame = ([key, value]: [string, unknown]) => JSON.stringify(object[key]) === JSON.stringify(value);
  if (Object.entries(changes).every(isSame)) return object;
  return Object.fromEntries(Object.entries({ ...object, ...changes }).filter(([, value]) => value !== undefined));
}

/** Undefined removes the entry. */
export function withEntry(map: MapValue, group: Group, key: string, entry: unknown): MapValue {
  const entries = new Map(entriesOf(map, group));
  if (entry === undefined) entries.delete(key);
  else entries.set(key, entry);
  return withEntries(map, group, [...entries]);
}

export function withEntries(map: MapValue, group: Group, entries: readonly (readonly [string, unknown])[]): MapValue {
  return { ...map, [group]: group === "spawns" ? entries.map(([, entry]) => entry) : Object.fromEntries(entries) };
}

/** Adds an entry under a name of its own. A map object gets a new seed, so that two copies differ. */
export function withNewItem(map: MapValue, kind: PaletteKind, keys: MapValue): { map: MapValue; id: string } {
  const group = kind.form === "spawn" ? "spawns" : kind.form === "marker" ? "markers" : "props";
  const taken = new Set(entriesOf(map, group).map(([key]) => key));
  const key = group === "spawns" ? String(taken.size) : freeName(labelOf(kind), taken);
  const seed = kind.form === "object" ? newSeed() : undefined;
  const entry = patched({}, group === "props" ? { kind: kind.kind, ...keys, seed } : keys);
  return { map: withEntry(map, group, key, entry), id: `${group}/${key}` };
}

/** `lamp`, or else `lamp-2`, and so on. */
export function freeName(wanted: string, taken: { has(name: string): boolean }): string {
  const stem = wanted.slice(0, MAP_LIMITS.nameLength - 8);
  let name = stem;
  for (let count = 2; taken.has(name); count++) name = `${stem}-${count}`;
  return name;
}

export function withName(map: MapValue, { group, key }: Item, name: string): MapValue {
  const entries = entriesOf(map, group).map(([other, entry]) => [other === key ? name : other, entry]);
  return { ...map, [group]: Object.fromEntries(entries) };
}

export function newSeed(): number {
  return Math.floor(Math.random() * 2 ** 31);
}

/** A kind's name without its mod. */
export function labelOf({ kind }: PaletteKind): string {
  return kind.slice(kind.lastIndexOf("/") + 1);
}

export function pointOf(position: Position): Point {
  return [position[0] ?? 0, position.at(-1) ?? 0];
}

/** An item as a sentence names it: `prop "lamp"`, or `spawn point 2`. */
export function titleOf(group: Group, key: string): string {
  return group === "spawns" ? `spawn point ${Number(key) + 1}` : `${group.slice(0, -1)} ${quote(key)}`;
}

/** An entry as an object. A spawn point or a marker may be written as a position alone. */
export function entryOf(written: unknown): MapValue {
  return isRecord(written) ? written : { position: written };
}

export function entriesOf(map: MapValue, group: Group): [string, unknown][] {
  const held = map[group];
  return (group === "spawns" ? Array.isArray(held) : isRecord(held)) ? Object.entries(held as MapValue) : [];
}

export function numbersIn(value: unknown, least = 2): number[] | undefined {
  const fits = Array.isArray(value) && value.length >= least && value.length <= 3 && value.every(Number.isFinite);
  return fits ? value : undefined;
}

function unknownKind(kind: string): PaletteKind {
  const help = "No enabled mod declares this kind.";
  return { ...PLACE, kind, form: "unknown", category: "", icon: { glyph: "?", color: "#ff7b72" }, help };
}
