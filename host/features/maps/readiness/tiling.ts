import type { Bounds, Vec3 } from "../../../formats/vectors.ts";

/** In metres. Five voxels are a character's width, with the gap that it keeps on both sides. */
export const VOXEL = 0.125;
export const TILE_VOXELS = 128;
export const TILE_METRES = VOXEL * TILE_VOXELS;
/** A tile's triangles reach this far beyond it, which covers a step off its edge. */
export const TILE_MARGIN = 1.25;

/** A tile's column and row. */
export type TileAt = readonly [across: number, down: number];

/** Where a tile begins along x or z. It is half a voxel off, so that faces at round numbers lie on no voxel's side. */
export function tileStart(index: number): number {
  return index * TILE_METRES + VOXEL / 2;
}

export function tileOf(metres: number): number {
  return Math.floor((metres - VOXEL / 2) / TILE_METRES);
}

export function tileKey([across, down]: TileAt): string {
  return `${across} ${down}`;
}

export function* tilesOver({ min, max }: Bounds, margin = 0): Generator<TileAt> {
  for (let down = tileOf(min[2] - margin); down <= tileOf(max[2] + margin); down++) {
    for (let across = tileOf(min[0] - margin); across <= tileOf(max[0] + margin); across++) yield [across, down];
  }
}

export function pointAt(positions: ArrayLike<number>, index: number): Vec3 {
  return [positions[index * 3] as number, positions[index * 3 + 1] as number, positions[index * 3 + 2] as number];
}
