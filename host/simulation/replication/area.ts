import { STEPS_PER_METRE } from "../../wire/packet.ts";
import type { Cell } from "./cell.ts";
import type { Viewer } from "./viewer.ts";

export const AREA_METRES = 32;

/** The squares of the grid have keys from 0 up. These two kinds have no place. */
export const EVERYWHERE = -1;
export const PRIVATE = -2;

const GRID_SPAN = 16_384;
const AREA_STEPS = AREA_METRES * STEPS_PER_METRE;

export function gridIndex(metres: number): number {
  return Math.floor(metres / AREA_METRES);
}

/** Along one axis: how far a point is outside the squares with this index. */
export function beyondSquare(metres: number, index: number): number {
  return Math.max(0, Math.abs(metres - (index + 0.5) * AREA_METRES) - AREA_METRES / 2);
}

export function gridKey(column: number, row: number): number {
  return (column + GRID_SPAN / 2) * GRID_SPAN + row + GRID_SPAN / 2;
}

/** What comes into view together: a square of the grid, or a group of entities that has no place. */
export class Area {
  readonly key: number;
  /** For a private area, the ids of the players who see it. */
  readonly audience: readonly string[] | null;
  /** Each of them either follows or waits for each of its cells. */
  readonly viewers = new Set<Viewer>();
  readonly cells = new Set<Cell>();
  /** The cell that took the last entity, and so is likely to have room for the next. */
  latest: Cell | undefined;

  /** For a square: its corner, in steps. */
  readonly #left: number;
  readonly #back: number;

  constructor(key: number, audience: readonly string[] | null) {
    this.key = key;
    this.audience = audience;
    this.#left = ((Math.floor(key / GRID_SPAN) - GRID_SPAN / 2) * AREA_STEPS) | 0;
    this.#back = (((key % GRID_SPAN) - GRID_SPAN / 2) * AREA_STEPS) | 0;
  }

  /** How far a point on the ground is outside it. */
  distanceTo(x: number, z: number): number {
    if (this.key < 0) return 0;
    return Math.sqrt(beyondSquare(x, this.#left / AREA_STEPS) ** 2 + beyondSquare(z, this.#back / AREA_STEPS) ** 2);
  }

  /** Whether a point, in steps, is where its entities belong. */
  holds(x: number, z: number): boolean {
    return this.key < 0 || ((x - this.#left) >>> 0 < AREA_STEPS && (z - this.#back) >>> 0 < AREA_STEPS);
  }
}
