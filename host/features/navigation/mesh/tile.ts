import type { MeshedTile } from "../../maps/readiness/mesh-tile.ts";
import { TILE_METRES, tileStart } from "../../maps/readiness/tiling.ts";
import { findPassages } from "./passages.ts";
import { Polygon, type Tile } from "./polygon.ts";

/** `meshed` is made as if for the tile at the origin, because Recast's floats are too coarse far from there. */
export function createTile(
  column: number,
  row: number,
  meshed: MeshedTile | null,
  build: Pick<Tile, "work" | "solidsWork" | "crowded" | "hasFailed">,
): Tile {
  const tile: Tile = {
    column,
    row,
    ...build,
    floors: meshed?.floors ?? null,
    polygons: [],
    bounds: new Float64Array(4 * (meshed?.polygons.length ?? 0)),
    seams: [],
    isDropped: false,
  };
  const { polygons } = tile;
  for (const polygon of meshed?.polygons ?? []) polygons.push(new Polygon(tile, polygon));
  const isOnSide = (a: number, b: number, index: number) => a === b && (a - tileStart(index)) % TILE_METRES === 0;
  for (const [index, polygon] of polygons.entries()) {
    const [xs, zs] = [polygon.edges.map(({ ax }) => ax), polygon.edges.map(({ az }) => az)];
    tile.bounds.set([Math.min(...xs), Math.min(...zs), Math.max(...xs), Math.max(...zs)], index * 4);
    for (const [at, edge] of polygon.edges.entries()) {
      edge.to = polygons[meshed?.polygons[index]?.beyond[at] as number] ?? null;
      if (edge.to || !(isOnSide(edge.ax, edge.bx, column) || isOnSide(edge.az, edge.bz, row))) continue;
      edge.seam = { tile: null, portals: [] };
      tile.seams.push([polygon, edge]);
    }
    polygon.exits.push(...polygon.edges.filter(({ to, seam }) => to || seam));
  }
  findPassages(polygons);
  return tile;
}

/** In estimated microseconds: the part of building the tile that a mod that asks for it answers for. */
export function workFor({ work, solidsWork }: Tile, mod: number): number {
  return work + (solidsWork.get(mod) ?? 0);
}

export function wholeWork({ work, solidsWork }: Tile): number {
  return [...solidsWork.values()].reduce((sum, each) => sum + each, work);
}

/** Also lets go of its neighbours, or old tiles would keep each other in memory. */
export function dropTile(tile: Tile): void {
  tile.isDropped = true;
  for (const [, edge] of tile.seams) edge.seam = { tile: null, portals: [] };
}
