import { MAX_COORDINATE } from "../../../../sdk/checks.ts";
import type { WorldRect } from "../../../content/ground/world-layout.ts";
import { squareKey } from "../../../physics/grid.ts";
import { tileOf } from "../../maps/readiness/tiling.ts";
import { MARGIN } from "./sizes.ts";

/** The first and last column and row of some squares of the ground. A square has a tile for each size of walker. */
export type Squares = readonly [left: number, top: number, right: number, bottom: number];

export function covers([left, top, right, bottom]: Squares, column: number, row: number): boolean {
  return column >= left && column <= right && row >= top && row <= bottom;
}

export function countOf([left, top, right, bottom]: Squares): number {
  return (right - left + 1) * (bottom - top + 1);
}

export function keysOf([left, top, right, bottom]: Squares): number[] {
  const keys: number[] = [];
  for (let row = top; row <= bottom; row++)
    for (let column = left; column <= right; column++) keys.push(squareKey(column, row));
  return keys;
}

/** The squares whose tiles something in this area can affect. */
export function squaresNear([minX, minZ, maxX, maxZ]: WorldRect): Squares {
  const at = (metres: number) => tileOf(Math.max(-MAX_COORDINATE, Math.min(MAX_COORDINATE, metres)));
  return [at(minX - MARGIN), at(minZ - MARGIN), at(maxX + MARGIN), at(maxZ + MARGIN)];
}
