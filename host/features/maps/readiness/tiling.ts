import type { Terrain } from "../../../content/ground/terrain.ts";
import type { CellArea } from "../../../content/ground/terrain-faces.ts";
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

/** The terrain's cells within `margin` metres of a tile, or null if there are none. */
export function cellsUnder(terrain: Terrain, [across, down]: TileAt, margin: number): CellArea | null {
  const column = Math.max(0, Math.floor(terrain.columnAt(tileStart(across) - margin)));
  const row = Math.max(0, Math.floor(terrain.rowAt(tileStart(down) - margin)));
  const endColumn = Math.min(terrain.grid.columns, Math.ceil(terrain.columnAt(tileStart(across + 1) + margin)));
  const endRow = Math.min(terrain.grid.rows, Math.ceil(terrain.rowAt(tileStart(down + 1) + margin)));
  return column < endColumn && row < endRow ? { column, row, endColumn, endRow } : null;
}

export function pointAt(positions: ArrayLike<number>, index: number): Vec3 {
  return [positions[index * 3] as number, positions[index * 3 + 1] as number, positions[index * 3 + 2] as number];
}
