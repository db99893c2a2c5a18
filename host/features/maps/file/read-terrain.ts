import { GROUND_LEVEL, type TerrainGrid } from "../../../content/ground/terrain.ts";
import type { Fault } from "../../../formats/diagnostic.ts";
import type { JsonNode } from "../../../formats/json-node.ts";
import { quote } from "../../../formats/wording.ts";
import type { BlockSet, MapFile } from "./map-file.ts";
import { MAP_LIMITS } from "./map-limits.ts";
import { BLANKS, readLegend } from "./read-legend.ts";

/** The character for each level, in `heights` and `water`. A row that goes higher is a list of numbers. */
export const LEVEL_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

export const TERRAIN_KEYS = ["blockSet", "legend", "cells", "heights", "water", "cellSize", "levelHeight"];

/** The default level height is a little less than the step that a player can walk up. */
const DEFAULTS = { cellSize: 1, levelHeight: 0.5 } as const;
const CELLS_EXAMPLE = 'write one text a row, one character a cell: "cells": ["ggg", "ggg"]';

type Size = Pick<TerrainGrid, "columns" | "rows">;

/** How the characters of one layer are read. */
interface Alphabet {
  readonly values: ReadonlyMap<string, number>;
  readonly allowsNumbers: boolean;
  faultFor(character: string): Fault;
}

const LEVELS: Alphabet = {
  values: new Map(
    [...[...LEVEL_DIGITS].entries(), ...BLANKS.map((blank) => [0, blank] as const)].map(([n, c]) => [c, n]),
  ),
  allowsNumbers: true,
  faultFor: (character) => ({
    code: "bad-value",
    message: `${quote(character)} is not a level`,
    hint: "write 0 to 9, then a to z for 10 to 35, and A to Z for 36 to 61",
  }),
};

export function readTerrain(map: JsonNode, blockSets: readonly BlockSet[]): Pick<MapFile, "terrain" | "legend"> {
  const { blocks, legend } = readLegend(map, blockSets);
  const metres = (key: keyof typeof DEFAULTS) =>
    map.child(key).number(MAP_LIMITS[key].least, MAP_LIMITS[key].most) ?? DEFAULTS[key];
  const scale = { cellSize: metres("cellSize"), levelHeight: metres("levelHeight") };
  const size = measure(map.child("cells"));
  if (!size) return { terrain: null, legend };
  const cells = readLayer(map.child("cells"), size, {
    values: legend,
    allowsNumbers: false,
    faultFor: (character) => ({
      code: "unknown-cell",
      message: `the legend has no ${quote(character)}`,
      hint: `add ${quote(character)}: "grass" to "legend", or write "." for a hole`,
    }),
  });
  const levels = readLevels(map.child("heights"), size, GROUND_LEVEL);
  const water = readLevels(map.child("water"), size, 0);
  return { terrain: cells && levels && water ? { ...size, ...scale, blocks, cells, levels, water } : null, legend };
}

function measure(node: JsonNode): Size | undefined {
  const { value } = node;
  if (!Array.isArray(value) || value.length === 0) return node.refuse("a list of rows", CELLS_EXAMPLE);
  const [first] = value;
  if (typeof first !== "string" || first === "") return node.child(0).refuse("a row of cells", CELLS_EXAMPLE);
  const { cellsPerSide, cells } = MAP_LIMITS;
  const [columns, rows] = [first.length > 2 * cellsPerSide ? first.length : [...first].length, value.length];
  if (Math.max(columns, rows) <= cellsPerSide && columns * rows <= cells) return { columns, rows };
  const message = `this map is ${columns} by ${rows} cells, and the limit is ${cellsPerSide} a side and ${cells} in all`;
  return node.report({ code: "map-too-large", message, hint: 'use fewer cells and a larger "cellSize"' }, "key");
}

/** Reads `heights` or `water`: a list of rows, or one level for every cell. */
function readLevels(node: JsonNode, size: Size, otherwise: number): Uint8Array | undefined {
  if (node.value !== undefined && typeof node.value !== "number") return readLayer(node, size, LEVELS);
  return new Uint8Array(size.columns * size.rows).fill(readLevel(node) ?? otherwise);
}

function readLevel(node: JsonNode): number | undefined {
  return node.number(0, MAP_LIMITS.highestLevel, "whole number");
}

/** Returns undefined if a row has a fault. Each unknown character is reported once. */
function readLayer(node: JsonNode, { columns, rows }: Size, alphabet: Alphabet): Uint8Array | undefined {
  if (!Array.isArray(node.value)) return node.refuse("a list of rows, or one level", 'write it as "cells" is written');
  if (node.value.length !== rows) {
    const message = `${quote(node.key)} has ${node.value.length} rows, and "cells" has ${rows}`;
    return node.report({ code: "uneven-rows", message, hint: "give both the same number" }, "key");
  }
  const layer = new Uint8Array(columns * rows);
  const unknownCharacters = new Set<string>();
  const readText = (row: JsonNode, text: string, start: number): number => {
    let [column, offset] = [0, 0];
    for (const character of text) {
      const value = alphabet.values.get(character);
      if (value === undefined && !unknownCharacters.has(character)) {
        unknownCharacters.add(character);
        row.report(alphabet.faultFor(character), offset);
      }
      if (column < columns) layer[start + column] = value ?? 0;
      column++;
      offset += character.length;
    }
    return column;
  };
  const readNumbers = (row: JsonNode, numbers: unknown[], start: number): number => {
    for (let column = 0; column < Math.min(columns, numbers.length); column++) {
      const level = numbers[column];
      layer[start + column] = typeof level === "number" ? level : 0;
      if (layer[start + column] !== level) readLevel(row.child(column));
    }
    return numbers.length;
  };
  let isEven = true;
  for (const [index, row] of node.items("").entries()) {
    const { value } = row;
    let length: number | undefined;
    if (typeof value === "string") length = readText(row, value, index * columns);
    else if (alphabet.allowsNumbers && Array.isArray(value)) length = readNumbers(row, value, index * columns);
    else row.refuse("a row of cells", CELLS_EXAMPLE);
    isEven &&= length === columns;
    if (length === undefined || length === columns) continue;
    const message = `this row of ${quote(node.key)} has ${length} cells, and the first row of "cells" has ${columns}`;
    row.report({ code: "uneven-rows", message, hint: 'make every row as long; "." is a cell with nothing in it' });
  }
  return isEven && unknownCharacters.size === 0 ? layer : undefined;
}
