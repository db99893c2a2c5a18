import { STEPS_PER_METRE } from "../../wire/packet.ts";

export const AREA_METRES = 32;

/** The squares of the grid have keys from 0 up. These two kinds have no place. */
export const EVERYWHERE = -1;
export const PRIVATE = -2;

export const GRID_SPAN = 16_384;
export const AREA_STEPS = AREA_METRES * STEPS_PER_METRE;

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
