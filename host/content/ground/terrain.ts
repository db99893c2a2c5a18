import type { Bounds } from "../../formats/vectors.ts";

/** What lies under each point of a map. Each method returns null where there is no ground, or no water. */
export interface Ground {
  /** The y of the ground's top. */
  heightAt(x: number, z: number): number | null;
  /** The y of the water's surface. */
  waterAt(x: number, z: number): number | null;
  /** The block's name, such as `greybox:grass`. */
  blockAt(x: number, z: number): string | null;
}

/**
 * A map's cells as plain data. Each array has `columns * rows` entries, row by row; columns run towards +x and rows
 * towards +z, and the whole is centred on the origin.
 */
export interface TerrainGrid {
  readonly columns: number;
  readonly rows: number;
  /** In metres. */
  readonly cellSize: number;
  /** Metres from one level to the next. */
  readonly levelHeight: number;
  /** `color` is 0xRRGGBBAA. */
  readonly blocks: readonly { readonly name: string; readonly color: number }[];
  /** `HOLE`, or an index into `blocks` plus 1. */
  readonly cells: Uint8Array;
  readonly levels: Uint8Array;
  /** The level that water fills each cell to. A cell is dry unless this is above its ground. */
  readonly water: Uint8Array;
}

export const HOLE = 0;
/** The level whose top is at y = 0. */
export const GROUND_LEVEL = 1;
/** In levels: water stops a little short of its level, so that a bank of the same level stands clear of it. */
const WATER_GAP = 0.2;
/** In metres: how far the ground reaches below the top of level 0. */
const THICKNESS = 2;

/** Ground made of square columns with flat tops. It reads its grid afresh each time, so an editor may paint into it. */
export class Terrain implements Ground {
  readonly grid: TerrainGrid;

  constructor(grid: TerrainGrid) {
    this.grid = grid;
  }

  heightAt(x: number, z: number): number | null {
    const cell = this.cellAt(x, z);
    return this.grid.cells[cell] ? this.yOf(this.grid.levels[cell] as number) : null;
  }

  waterAt(x: number, z: number): number | null {
    const cell = this.cellAt(x, z);
    return this.isWet(cell) ? this.waterYOf(this.grid.water[cell] as number) : null;
  }

  blockAt(x: number, z: number): string | null {
    return this.grid.blocks[(this.grid.cells[this.cellAt(x, z)] ?? HOLE) - 1]?.name ?? null;
  }

  /** An index into the grid's arrays, or -1 outside the map. The map's own edge counts as inside. */
  cellAt(x: number, z: number): number {
    const { columns, rows } = this.grid;
    const [column, row] = [this.columnAt(x), this.rowAt(z)];
    if (!(column >= 0 && column <= columns && row >= 0 && row <= rows)) return -1;
    return Math.min(rows - 1, Math.floor(row)) * columns + Math.min(columns - 1, Math.floor(column));
  }

  /** The fractional column at `x`: the inverse of `xOf`. */
  columnAt(x: number): number {
    return x / this.grid.cellSize + this.grid.columns / 2;
  }

  rowAt(z: number): number {
    return z / this.grid.cellSize + this.grid.rows / 2;
  }

  isWet(cell: number): boolean {
    const { cells, levels, water } = this.grid;
    return Boolean(cells[cell]) && (water[cell] as number) > (levels[cell] as number);
  }

  /** The x of a column's low side; add 0.5 to the column for its middle. */
  xOf(column: number): number {
    return (column - this.grid.columns / 2) * this.grid.cellSize;
  }

  zOf(row: number): number {
    return (row - this.grid.rows / 2) * this.grid.cellSize;
  }

  yOf(level: number): number {
    return (level - GROUND_LEVEL) * this.grid.levelHeight;
  }

  waterYOf(level: number): number {
    return Math.round(this.yOf(level - WATER_GAP) * 1e6) / 1e6;
  }

  /** The y of the ground's underside. */
  get bottom(): number {
    return this.yOf(0) - THICKNESS;
  }

  /** The terrain's bounds. This visits every cell. */
  measure(): Bounds {
    const { columns, rows, cells, levels } = this.grid;
    let highest = 0;
    for (let cell = 0; cell < cells.length; cell++) {
      if (cells[cell]) highest = Math.max(highest, levels[cell] as number);
    }
    return {
      min: [this.xOf(0), this.bottom, this.zOf(0)],
      max: [this.xOf(columns), this.yOf(highest), this.zOf(rows)],
    };
  }
}
