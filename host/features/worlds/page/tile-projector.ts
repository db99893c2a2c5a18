import { TINY } from "../../../content/ground/exposed-faces.ts";
import type { Face } from "../../../content/ground/terrain-faces.ts";
import type { WorldRect } from "../../../content/ground/world-layout.ts";
import { addTo } from "../../../formats/multimap.ts";
import type { Vec3 } from "../../../formats/vectors.ts";
import type { GroundPoint, PlacedTile } from "./placed-tile.ts";

/** A tile is repeated down a wall at most this many times. */
const MOST_REPEATS = 8;

/** A flat part of a tile: a convex polygon of the tile's points, and a mapping from those to the world. */
export interface TileFragment {
  readonly points: readonly GroundPoint[];
  readonly normal: Vec3;
  place(point: GroundPoint): Vec3;
}

export type TileProjector = (tile: PlacedTile) => TileFragment[];

/**
 * Projects tiles onto a level's faces. From above, a tile looks as in the editor, whatever heights it spans. It is also
 * repeated down the walls that it reaches, so that a wall's sides look like its top. `size` is that of a cell.
 */
export function tileProjector(levelFaces: readonly Face[], levelArea: WorldRect, size: number): TileProjector {
  /** By `gridKey`. */
  const facesByCell = new Map<number, Face[]>();
  for (const face of levelFaces) {
    for (let row = face.row; row < face.endRow; row++) {
      for (let column = face.column; column < face.endColumn; column++) addTo(facesByCell, gridKey(column, row), face);
    }
  }

  function downSide(tile: PlacedTile, face: Face): TileFragment[] {
    const { normal, min } = face;
    const { area, stamp } = tile;
    const axis = normal[0] ? 0 : 1;
    const [out, line] = axis ? [normal[2], min[2]] : [normal[0], min[0]];
    const [near, far] = [area[axis], area[axis + 2] as number];
    const gap = (line - (out > 0 ? far : near)) * out;
    // A tile that ends at the wall is shown on it whole. Any other tile is shown one cell at a time.
    if (Math.abs(gap) < TINY && !stamp.rotation && !stamp.copies) return repeatsDownSide(tile, area, face);
    if (gap >= Math.min(size, far - near) / 2) return [];
    const cells: WorldRect = [face.column * size, face.row * size, face.endColumn * size, face.endRow * size];
    const [column, row, endColumn, endRow] = squaresUnder(intersection(area, cells), size);
    return Array.from({ length: (endColumn - column) * (endRow - row) }, (_, step) => {
      const [x, z] = axis ? [column + step, row] : [column, row + step];
      return repeatsDownSide(tile, [x * size, z * size, (x + 1) * size, (z + 1) * size], face);
    }).flat();
  }

  return (tile: PlacedTile): TileFragment[] => {
    const [column, row, endColumn, endRow] = squaresUnder(intersection(tile.area, levelArea), size);
    const faces = new Set<Face>();
    for (let down = row; down < endRow; down++) {
      for (let across = column; across < endColumn; across++)
        for (const face of facesByCell.get(gridKey(across, down)) ?? []) faces.add(face);
    }
    const fragments: TileFragment[] = [];
    for (const face of faces) {
      for (const fragment of face.normal[1] ? [onTop(tile, face)] : downSide(tile, face))
        if (fragment.points.length > 2) fragments.push(fragment);
    }
    return fragments;
  };
}

/** The range of grid columns and rows that an area covers. The ends of the range are exclusive. */
export function squaresUnder([minX, minZ, maxX, maxZ]: WorldRect, side: number): WorldRect {
  const [column, row] = [Math.floor((minX + TINY) / side), Math.floor((minZ + TINY) / side)];
  if (maxX - minX < TINY || maxZ - minZ < TINY) return [column, row, column, row];
  return [column, row, Math.ceil((maxX - TINY) / side), Math.ceil((maxZ - TINY) / side)];
}

/** If the rectangles do not overlap, the result's minimum is above its maximum. */
export function intersection(a: WorldRect, b: WorldRect): WorldRect {
  return [Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])];
}

/** One number for a column and a row. A level has fewer than 2 ** 22 columns. */
export function gridKey(column: number, row: number): number {
  return row * 2 ** 22 + column;
}

function onTop(tile: PlacedTile, { min, max, normal }: Face): TileFragment {
  return { points: tile.within([min[0], min[2], max[0], max[2]]), normal, place: ([x, z]) => [x, max[1], z] };
}

/** Maps the `patch` of a tile onto the wall next to it, repeated downwards as many times as it fits. */
function repeatsDownSide(tile: PlacedTile, patch: WorldRect, { normal, min, max }: Face): TileFragment[] {
  const [width, depth] = [patch[2] - patch[0], patch[3] - patch[1]];
  // Seen from in front of the wall, the patch runs from left to right along this axis.
  const [axis, way] = normal[0] ? ([2, -normal[0]] as const) : ([0, normal[2]] as const);
  const length = axis ? depth : width;
  const left = axis ? patch[way > 0 ? 1 : 3] : patch[way > 0 ? 0 : 2];
  const [one, other] = [min, max].map((end) => Math.max(0, Math.min(1, ((end[axis] - left) * way) / length)));
  const [from, to] = (way > 0 ? [one, other] : [other, one]) as [number, number];
  if (to - from < TINY) return [];
  const points = tile.within([patch[0] + from * width, patch[1], patch[0] + to * width, patch[3]]);
  const repeats = Math.max(1, Math.min(MOST_REPEATS, Math.round((max[1] - min[1]) / length)));
  return Array.from({ length: repeats }, (_, repeat) => ({
    points,
    normal,
    place([x, z]) {
      const along = left + (way * length * (x - patch[0])) / width;
      const y = max[1] - ((repeat + (z - patch[1]) / depth) * (max[1] - min[1])) / repeats;
      return axis ? [min[0], y, along] : [along, y, min[2]];
    },
  }));
}
