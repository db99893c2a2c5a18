// From a grid back to the rows of the file. A cell that has not changed keeps its character.
import { GROUND_LEVEL, HOLE, type TerrainGrid } from "../../../content/terrain.ts";
import { MAP_LIMITS } from "../../../maps/map-limits.ts";
import { LEVEL_DIGITS } from "../../../maps/read-terrain.ts";
import type { Draft, MapValue } from "./draft.ts";

export type Layer = "cells" | "levels" | "water";
type Legend = ReadonlyMap<string, number>;

const KEYS = { cells: "cells", levels: "heights", water: "water" } as const;

/** The map with these rows of a layer as the grid has them. A layer that was one number gets all its rows. */
export function withRows(
  map: MapValue,
  grid: TerrainGrid,
  legend: Legend,
  layer: Layer,
  changed: ReadonlySet<number> | "anew",
): MapValue {
  const written = map[KEYS[layer]];
  const characters = new Map([...legend].reverse().map(([character, value]) => [value, character]));
  const rows = Array.from({ length: grid.rows }, (_, row) => {
    const old: unknown = changed !== "anew" && Array.isArray(written) ? written[row] : undefined;
    if (old !== undefined && changed !== "anew" && !changed.has(row)) return old;
    const values = [...grid[layer].subarray(row * grid.columns, (row + 1) * grid.columns)];
    if (layer !== "cells" && (Array.isArray(old) || Math.max(...values) >= LEVEL_DIGITS.length)) return values;
    const before = typeof old === "string" ? [...old] : [];
    const spell = (value: number, column: number) => {
      const was = before[column];
      if (layer === "cells") return was !== undefined && legend.get(was) === value ? was : characters.get(value);
      if (was !== undefined && Math.max(0, LEVEL_DIGITS.indexOf(was)) === value) return was;
      return layer === "water" && value === 0 ? "." : LEVEL_DIGITS[value];
    };
    return values.map(spell).join("");
  });
  return { ...map, [KEYS[layer]]: rows };
}

/**
 * The value in the grid's `cells` of a block such as `greybox:grass`, or of a hole for null. The draft's legend gains it
 * if need be. Undefined when the legend is full.
 */
export function ensureBlock(draft: Draft, block: string | null): number | undefined {
  const find = () => {
    if (block === null) return [...draft.legend.values()].includes(HOLE) ? HOLE : undefined;
    return (draft.terrain?.grid.blocks.findIndex(({ name }) => name === block) ?? -1) + 1 || undefined;
  };
  if (find() !== undefined || (draft.terrain?.grid.blocks.length ?? 0) >= MAP_LIMITS.blocks) return find();
  const [set, id = ""] = block?.split(":") ?? [];
  const usual = String(draft.map.blockSet ?? "greybox").replace(/^.*:/, "");
  const spare = Array.from({ length: 2 * MAP_LIMITS.blocks }, (_, index) => String.fromCharCode(0xc0 + index));
  const character = [...id, ...id.toUpperCase(), ...LEVEL_DIGITS, ...spare].find((each) => !draft.legend.has(each));
  if (character === undefined) return undefined;
  draft.set({ ...draft.map, legend: { ...(draft.map.legend as MapValue), [character]: set === usual ? id : block } });
  return find();
}

/** The map with this many cells, cut or grown evenly about its middle. New cells are dry ground of the first block. */
export function resized({ map, terrain, legend }: Draft, columns: number, rows: number): MapValue {
  if (!terrain) return map;
  const old = terrain.grid;
  const [left, top] = [Math.trunc((columns - old.columns) / 2), Math.trunc((rows - old.rows) / 2)];
  const moved = (layer: Layer, fill: number) => {
    const values = new Uint8Array(columns * rows).fill(fill);
    for (let row = Math.max(0, top); row < Math.min(rows, top + old.rows); row++) {
      const start = (row - top) * old.columns + Math.max(0, -left);
      const kept = old[layer].subarray(start, start + Math.min(columns, old.columns));
      values.set(kept, row * columns + Math.max(0, left));
    }
    return values;
  };
  const layers = {
    cells: moved("cells", Math.min(1, old.blocks.length)),
    levels: moved("levels", GROUND_LEVEL),
    water: moved("water", 0),
  };
  const grid = { ...old, columns, rows, ...layers };
  return (["cells", "levels", "water"] as const)
    .filter((layer) => Array.isArray(map[KEYS[layer]]))
    .reduce((next, layer) => withRows(next, grid, legend, layer, "anew"), map);
}
