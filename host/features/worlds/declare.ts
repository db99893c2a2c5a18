import type { Rgba } from "../../content/content.ts";
import { WORLD_LIMITS } from "../../content/ground/world-limits.ts";
import { color } from "../../content/manifest/color-field.ts";
import { worldPath } from "../../content/manifest/file-fields.ts";
import { tableList } from "../../content/manifest/manifest-table.ts";
import { bareName } from "../../content/name-fields.ts";
import {
  type Field,
  flag,
  integerIn,
  type Located,
  located,
  numberIn,
  refuse,
  text,
} from "../../formats/toml/fields.ts";
import { isTable, listOf, readTable, tableEntries } from "../../formats/toml/read-table.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";

const DEFAULTS = { loadRadius: 64, unloadFactor: 1.25, wallHeight: 3 } as const;

export interface DeclaredWorld {
  readonly id: string;
  readonly node: TomlNode;
  readonly file: Located<string>;
  /** Which of an LDtk project's worlds. */
  readonly world: Located<string> | null;
  readonly depth: number;
  readonly pixelsPerMetre: number;
  readonly loadRadius: number;
  readonly unloadRadius: number;
  /** With no `ground`, all of each level is ground at y = 0. */
  readonly isAllGround: boolean;
  /** Ground, then walls. Where two name one cell, the later wins. */
  readonly rules: readonly SurfaceRule[];
  /** The kinds of editor object that are spawn points. `markers` and the keys of `kinds` name such kinds too. */
  readonly spawns: readonly Located<string>[];
  readonly markers: readonly Located<string>[];
  readonly kinds: ReadonlyMap<string, KindRule>;
}

export interface SurfaceRule {
  readonly layer: Located<string>;
  /** Null for every cell that is not empty. */
  readonly values: readonly Located<string | number>[] | null;
  readonly height: number;
  readonly color: Rgba | null;
}

/** What the objects of one of the editor's kinds become. */
export interface KindRule {
  readonly node: TomlNode;
  readonly kind: Located<string>;
  readonly lift: number;
  readonly stretch: boolean;
}

const world: Field<DeclaredWorld> = (node) => {
  const values = readTable(node, {
    what: "a world",
    fields: {
      id: bareName,
      file: worldPath,
      pixels_per_metre: numberIn(0.01, 10_000),
      world: located(text),
      depth: integerIn(-1000, 1000),
      load_radius: numberIn(0, WORLD_LIMITS.radius),
      unload_radius: numberIn(0, WORLD_LIMITS.radius * 2),
      ground: oneOrMore(surfaceRule(0)),
      walls: oneOrMore(surfaceRule(DEFAULTS.wallHeight)),
      spawns: oneOrMore(located(text)),
      markers: oneOrMore(located(text)),
      kinds,
    },
    required: { id: 'id = "dungeon"', file: 'file = "dungeon.ldtk"', pixels_per_metre: "pixels_per_metre = 16" },
    mistakes: { radius: 'did you mean "load_radius"?', objects: 'did you mean "kinds"?' },
  });
  const { id, file, pixels_per_metre: pixelsPerMetre, load_radius: loadRadius = DEFAULTS.loadRadius } = values;
  const { unload_radius: unloadRadius = loadRadius * DEFAULTS.unloadFactor } = values;
  if (unloadRadius < loadRadius) {
    const hint = "raise it, or leave it out: levels would be unloaded as soon as they were loaded";
    return refuse(node.child("unload_radius"), { expected: `at least load_radius, ${loadRadius}`, hint });
  }
  if (!id || !file || !pixelsPerMetre) return undefined;
  return {
    ...{ id, node, file, pixelsPerMetre, loadRadius, unloadRadius },
    world: values.world ?? null,
    depth: values.depth ?? 0,
    isAllGround: !values.ground?.length,
    rules: [...(values.ground ?? []), ...(values.walls ?? [])],
    spawns: values.spawns ?? [],
    markers: values.markers ?? [],
    kinds: values.kinds ?? new Map(),
  };
};

export const WORLDS = tableList("world", world);

const height = numberIn(-WORLD_LIMITS.height, WORLD_LIMITS.height);

function surfaceRule(defaultHeight: number): Field<SurfaceRule> {
  return (node) => {
    const { layer, ...given } = readTable(node, {
      what: "a rule for ground or walls",
      fields: { layer: located(text), values: oneOrMore(located(cellValue)), height, color },
      required: { layer: 'layer = "Collisions"' },
    });
    return layer && { layer, values: null, height: defaultHeight, color: null, ...given };
  };
}

const cellValue: Field<string | number> = (node) =>
  typeof node.value === "string" || Number.isInteger(node.value)
    ? (node.value as string | number)
    : refuse(node, { expected: "a name or a whole number", hint: 'write values = ["wall", 2]' });

const kinds: Field<Map<string, KindRule>> = (node) =>
  new Map(
    tableEntries(node).flatMap((entry): [string, KindRule][] => {
      const fields = { kind: located(text), lift: height, stretch: flag };
      const values = isTable(entry.value)
        ? readTable(entry, { what: "a kind of object", fields, required: { kind: 'kind = "chest"' } })
        : { kind: fields.kind(entry), lift: 0, stretch: false };
      const { kind, lift = 0, stretch = false } = values;
      return kind ? [[entry.key, { node: entry, kind, lift, stretch }]] : [];
    }),
  );

/** A list, or its only item without the brackets. */
function oneOrMore<Item>(item: Field<Item>): Field<Item[]> {
  return (node) => {
    if (Array.isArray(node.value)) return listOf(item)(node);
    const only = item(node);
    return only === undefined ? undefined : [only];
  };
}
