// Converts between a grid and the rows of the file. A cell that has not changed keeps its character.

import type { TerrainGrid } from "../../../content/ground/terrain.ts";
import type { BlockSet, MapFile } from "../../../features/maps/file/map-file.ts";
import { LEVEL_DIGITS, readTerrain } from "../../../features/maps/file/read-terrain.ts";
import { JsonDocument } from "../../../formats/json-document.ts";
import { JsonNode } from "../../../formats/json-node.ts";
import type { MapValue } from "./items.ts";

export type GridLayer = "cells" | "levels" | "water";
type Legend = ReadonlyMap<string, number>;

export const LAYERS = ["cells", "levels", "water"] as const;
export const LAYER_KEYS = { cells: "cells", levels: "heights", water: "water" } as const;

/** The loader reports the faults, so they are dropped here. */
export function readGrid(map: MapValue, blockSets: readonly BlockSet[]): Pick<MapFile, "terrain" | "legend"> {
  return readTerrain(new JsonNode(new JsonDocument("", ""), map), blockSets);
}

/** The map with these rows of a layer as the grid has them. A layer that was one number gets all its rows. */
export function withRows(
  map: MapValue,
  grid: TerrainGrid,
  legend: Legend,
  layer: GridLayer,
  changed: ReadonlySet<number>,
): MapValue {
  const written = map[LAYER_KEYS[layer]];
  const characters = new Map([...legend].reverse().map(([character, value]) => [value, character]));
  const rows = Array.from({ length: grid.rows }, (_, row) => {
    const old: unknown = Array.isArray(written) ? written[row] : undefined;
    if (old !== undefined && !changed.has(row)) return old;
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
  return { ...map, [LAYER_KEYS[layer]]: rows };
}

/** How this map's legend writes a block such as `greybox:grass`. */
export function shortestName(map: MapValue, block: string): string {
  const usual = `${String(map.blockSet ?? "greybox").replace(/^.*:/, "")}:`;
  return block.startsWith(usual) ? block.slice(usual.length) : block;
}

/** Gives a block, or a hole for null, a character that is not `taken`: one of its own letters, if it can. */
export function withLegendEntry(
  map: MapValue,
  taken: { has(character: string): boolean },
  name: string | null,
): { map: MapValue; character: string } {
  const id = name?.replace(/^.*:/, "") ?? "";
  let character = [...id, ...id.toUpperCase(), ...LEVEL_DIGITS].find((each) => !taken.has(each));
  for (let code = 0xc0; character === undefined; code++) {
    if (!taken.has(String.fromCodePoint(code))) character = String.fromCodePoint(code);
  }
  return { map: { ...map, legend: { ...(map.legend as MapValue), [character]: name } }, character };
}
