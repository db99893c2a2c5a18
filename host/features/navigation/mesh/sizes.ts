import { VOXEL } from "../../maps/readiness/tiling.ts";

/** Each size of walker has a mesh of its own. These are the meshes' clearances, in voxels; a size is an index here. */
export const CLEARANCES = [2, 3, 5, 8, 16] as const;

/** In metres: how far beyond a tile a solid can affect it. */
export const MARGIN = 2.5;

/** In metres: how far the mesh of this size keeps from walls. */
export function radiusOf(size: number): number {
  return ((CLEARANCES[size] as number) + 0.5) * VOXEL;
}

/** The smallest size that fits the radius, or else the largest. */
export function sizeFor(radius: number): number {
  let size = 0;
  while (size < CLEARANCES.length - 1 && radiusOf(size) < radius) size++;
  return size;
}
