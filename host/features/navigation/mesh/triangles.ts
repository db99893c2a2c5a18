// Gathers the triangles of the tile at the origin, and estimates what Recast needs for them.
import type { Vec3 } from "../../../../sdk/vectors.ts";
import type { TriangleMesh } from "../../../formats/gltf/scene.ts";
import type { Axes } from "../../../physics/layout.ts";
import { TILE_METRES, VOXEL } from "../../maps/readiness/tiling.ts";
import { MARGIN } from "./sizes.ts";

/** In metres from a tile's middle, along x or z: how far its triangles are needed. */
export const REACH = TILE_METRES / 2 + MARGIN + VOXEL;
/** In microseconds. Recast visits each voxel under a triangle, which for a wall is a line of them. */
const COST = { triangle: 1, skipped: 0.05, squareMetre: 4, metre: 0.125 } as const;

type Point = readonly [x: number, z: number];

export interface Choice {
  /** The first indices of the only triangles to look at. */
  readonly only?: Iterable<number>;
  /** For a solid: each triangle also counts by the ground that it covers, and none is added once the work is past this. */
  readonly most?: number;
}

/** Adds those of a mesh's triangles that are near the tile at the origin, and returns the estimated work. */
export function addTriangles(
  corners: number[],
  { positions, indices }: TriangleMesh,
  position: Vec3,
  [x, y, z]: Axes,
  { only, most }: Choice,
): number {
  let work = 0;
  const add = (first: number): void => {
    // A bit for each side of the tile that all three corners are beyond.
    let beyond = 15;
    for (let corner = first; corner < first + 3; corner++) {
      const at = (indices[corner] as number) * 3;
      const [a, b, c] = [positions[at] as number, positions[at + 1] as number, positions[at + 2] as number];
      const across = position[0] + a * x[0] + b * y[0] + c * z[0];
      const down = position[2] + a * x[2] + b * y[2] + c * z[2];
      corners.push(across, position[1] + a * x[1] + b * y[1] + c * z[1], down);
      beyond &= sideOf(across) | (sideOf(down) << 2);
    }
    if (beyond) corners.length -= 9;
    work += beyond ? COST.skipped : COST.triangle + (most === undefined ? 0 : footprintWork(corners));
  };
  if (only) for (const first of only) add(first);
  else for (let first = 0; first < indices.length && work <= (most ?? Infinity); first += 3) add(first);
  return work;
}

function sideOf(metres: number): number {
  const offset = metres - TILE_METRES / 2;
  return offset < -REACH ? 1 : offset > REACH ? 2 : 0;
}

/** For the part of the last triangle that is near the tile. */
function footprintWork(corners: readonly number[]): number {
  let outline = [9, 6, 3].map((back): Point => [corners.at(-back) as number, corners.at(2 - back) as number]);
  if (outline.some(([x, z]) => sideOf(x) || sideOf(z))) {
    for (const axis of [0, 1] as const)
      for (const sign of [-1, 1]) outline = clip(outline, (point) => sign * (point[axis] - TILE_METRES / 2) - REACH);
  }
  let [twiceArea, length] = [0, 0];
  for (const [at, [x, z]] of outline.entries()) {
    const [lastX, lastZ] = outline.at(at - 1) as Point;
    twiceArea += lastX * z - x * lastZ;
    length += Math.abs(x - lastX) + Math.abs(z - lastZ);
  }
  return (Math.abs(twiceArea) / 2) * COST.squareMetre + (length / 2) * COST.metre;
}

/** The part of a convex outline where `beyond` is not positive. */
function clip(outline: readonly Point[], beyond: (point: Point) => number): Point[] {
  const kept: Point[] = [];
  for (const [at, to] of outline.entries()) {
    const from = outline.at(at - 1) as Point;
    const [before, after] = [beyond(from), beyond(to)];
    const share = before / (before - after);
    if (before > 0 !== after > 0) kept.push([from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share]);
    if (after <= 0) kept.push(to);
  }
  return kept;
}
