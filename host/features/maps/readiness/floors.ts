import type * as Library from "recast-navigation";
import { TILE_VOXELS } from "./tiling.ts";

/**
 * Where a character's feet can be in a tile, voxel by voxel: the heights of its navmesh. They replace Recast's detail
 * mesh, which is slow to build over steps and rounds them off.
 */
export interface Floors {
  /** The number of areas. An area is a part of the tile that is connected by walking without leaving the tile. */
  readonly areas: number;
  /** Four numbers for each flat run of voxels along x: first voxel, last voxel, area, and height in `rise`s. */
  readonly runs: Uint16Array;
  /** Recast's region of each run. Unlike an area, a region never lies over itself. */
  readonly regions: Uint16Array;
  /** Where each row's runs begin, and then where the last row's end. */
  readonly rows: Uint32Array;
  readonly base: number;
  readonly rise: number;
}

/** Reads the floors from Recast's height field, and the area that each of Recast's regions belongs to. */
export function readFloors(
  { Raw, Recast }: typeof Library,
  field: Library.RecastCompactHeightfield,
  base: number,
  rise: number,
): { floors: Floors; areaOf: Map<number, number> } {
  const [width, border] = [field.width(), field.borderSize()];
  // Read in place, as a call for each voxel would take longer than all of Recast's work. A cell is 24 bits of first
  // span and 8 of count; a span is 16 bits of height, 16 of region, then 6 for its neighbour in each direction.
  const wordsAt = ({ raw }: { raw: unknown }) => Raw.Module.HEAPU32.subarray(Raw.Module.getPointer(raw) / 4);
  const [cells, spans] = [wordsAt(field.cells(0)), wordsAt(field.spans(0))];
  const { RC_BORDER_REG, RC_NOT_CONNECTED } = Recast;
  const regionAt = (span: number) => (spans[span * 2] as number) >>> 16;
  const parents = Array.from({ length: field.maxRegions() + 1 }, (_, region) => region);
  const rootOf = (region: number): number => {
    let at = region;
    while (parents[at] !== at) at = parents[at] = parents[parents[at] as number] as number;
    return at;
  };
  const join = (region: number, cell: number, layer: number): void => {
    const other = layer === RC_NOT_CONNECTED ? 0 : regionAt(((cells[cell] as number) & 0xffffff) + layer);
    if (other !== region && other > 0 && other < RC_BORDER_REG) parents[rootOf(other)] = rootOf(region);
  };

  const runs: number[] = [];
  const rows = new Uint32Array(TILE_VOXELS + 1);
  for (let row = 0; row < TILE_VOXELS; row++) {
    const latest: number[] = [];
    for (let column = 0; column < TILE_VOXELS; column++) {
      const cell = (row + border) * width + column + border;
      const first = (cells[cell] as number) & 0xffffff;
      for (let layer = 0; layer < (cells[cell] as number) >>> 24; layer++) {
        const span = first + layer;
        const region = regionAt(span);
        if (region === 0) continue;
        const links = spans[span * 2 + 1] as number;
        join(region, cell - 1, links & 63);
        join(region, cell - width, (links >>> 18) & 63);
        const height = (spans[span * 2] as number) & 0xffff;
        const run = latest[layer] ?? runs.length;
        if (runs[run + 1] === column - 1 && runs[run + 2] === region && runs[run + 3] === height)
          runs[run + 1] = column;
        else latest[layer] = runs.push(column, column, region, height) - 4;
      }
    }
    rows[row + 1] = runs.length;
  }

  const regions = new Uint16Array(runs.length / 4).map((_, run) => runs[run * 4 + 2] as number);
  const [areas, areaOf] = [new Map<number, number>(), new Map<number, number>()];
  for (let at = 2; at < runs.length; at += 4) {
    const region = runs[at] as number;
    const area = areas.get(rootOf(region)) ?? areas.size;
    areas.set(rootOf(region), area);
    areaOf.set(region, area);
    runs[at] = area;
  }
  return { floors: { areas: areas.size, runs: new Uint16Array(runs), regions, rows, base, rise }, areaOf };
}
