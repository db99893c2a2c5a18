import { GROUND_LEVEL, HOLE, type TerrainGrid } from "../../../content/ground/terrain.ts";
import type { BlockSet } from "../../../features/maps/file/map-file.ts";
import type { MapValue, Point } from "../model/items.ts";
import { type CellRect, centredStart } from "../model/resize.ts";
import { type GridLayer, LAYER_KEYS, LAYERS, readGrid } from "../model/terrain-rows.ts";

/** A level, or a block's name, or null for a hole. */
export type CellValue = number | string | null;

/** Finding where a resized map's cells went compares at most this many rows, and as many columns. */
const SAMPLES = 128;

/** One version's ground, independent of its legend and spelling. Cells are counted from the base's first cell. */
export class GroundVersion {
  readonly map: MapValue;
  readonly grid: TerrainGrid;
  readonly legend: ReadonlyMap<string, number>;
  /** By a value of the grid's `cells`. */
  readonly blocks: readonly (string | null)[];
  frame: CellRect;

  /** Undefined for a glTF map, and when the cells cannot be read. */
  static read(map: MapValue, blockSets: readonly BlockSet[]): GroundVersion | undefined {
    const { terrain, legend } = readGrid(map, blockSets);
    return terrain ? new GroundVersion(map, terrain, legend) : undefined;
  }

  private constructor(map: MapValue, grid: TerrainGrid, legend: ReadonlyMap<string, number>) {
    const blocks: (string | null)[] = [null];
    for (const [character, value] of legend) {
      if (value === HOLE) continue;
      // A block that this page does not know, which may be newer than the page, goes by how it is written.
      const written = String((map.legend as MapValue)[character]);
      const full = written.includes(":") ? written : `${map.blockSet ?? "greybox"}:${written}`;
      blocks[value] = grid.blocks[value - 1]?.name || full;
    }
    this.map = map;
    this.grid = grid;
    this.legend = legend;
    this.blocks = blocks;
    this.frame = { left: 0, top: 0, columns: grid.columns, rows: grid.rows };
  }

  /** Undefined outside its frame. */
  at(layer: GridLayer, column: number, row: number): CellValue | undefined {
    const { left, top, columns, rows } = this.frame;
    if (column < left || column >= left + columns || row < top || row >= top + rows) return undefined;
    const value = this.grid[layer][(row - top) * columns + column - left] as number;
    return layer === "cells" ? this.blocks[value] : value;
  }

  /** What the cell was before `side` changed it. One that the side added was blank. */
  before(side: GroundVersion, layer: GridLayer, column: number, row: number): CellValue {
    const [value, written] = [this.at(layer, column, row), this.map[LAYER_KEYS[layer]]];
    if (value !== undefined) return value;
    if (layer === "cells") return side.blocks[1] ?? null;
    return typeof written === "number" ? written : layer === "levels" ? GROUND_LEVEL : 0;
  }

  /** Aligns this version with the base, assuming a resize about a point this many cells from the middle. */
  align({ grid }: GroundVersion, [across, down]: Point): void {
    const { columns, rows } = this.grid;
    const [left, top] = [centredStart(grid.columns, columns) + across, centredStart(grid.rows, rows) + down];
    this.frame = { left, top, columns, rows };
  }

  /**
   * Aligns this version with the base. The builder resizes about the middle, but a text editor adds or removes cells at
   * one side. Returns whether the latter fits far better.
   */
  alignByFit(base: GroundVersion): boolean {
    const offsetsAlong = (key: "columns" | "rows") => {
      const [from, to] = [base.grid[key], this.grid[key]];
      return [...new Set([0, -centredStart(from, to), from - to - centredStart(from, to)])];
    };
    const candidates = offsetsAlong("columns").flatMap((across) =>
      offsetsAlong("rows").map((down): Point => [across, down]),
    );
    const costs = candidates.map((centreOffset, index) => {
      this.align(base, centreOffset);
      return this.#countChanges(base) * (index === 0 ? 1 : 2);
    });
    const best = costs.indexOf(Math.min(...costs));
    this.align(base, candidates[best] as Point);
    return best > 0;
  }

  hasChanged(base: GroundVersion, column: number, row: number): boolean {
    return LAYERS.some((layer) => this.at(layer, column, row) !== base.before(this, layer, column, row));
  }

  #countChanges(base: GroundVersion): number {
    const { left, top, columns, rows } = this.frame;
    let count = 0;
    for (let row = top; row < top + rows; row += Math.ceil(rows / SAMPLES)) {
      for (let column = left; column < left + columns; column += Math.ceil(columns / SAMPLES)) {
        if (this.hasChanged(base, column, row)) count++;
      }
    }
    return count;
  }
}
