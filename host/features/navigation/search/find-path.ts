import { PATH_UNITS, type PathAnswer } from "../../../../sdk/abi.ts";
import type { Vec3 } from "../../../../sdk/vectors.ts";
import type { World } from "../../../world/world.ts";
import { TILE_METRES } from "../../maps/readiness/tiling.ts";
import { MOST_KEPT_TILES } from "../mesh/navmesh.ts";
import type { Spot, TileSource } from "../mesh/polygon.ts";
import { radiusOf } from "../mesh/sizes.ts";
import type { CallTiles } from "./call-tiles.ts";
import { MOST_STEPS, MOST_TILES, Search } from "./search.ts";
import { locate } from "./surface.ts";

/** In metres: how far an end of a way may be from where a walker fits. */
const SNAP = 1;

const TOO_FAR = `findPath has reached its limit of ${MOST_TILES} tiles of ${TILE_METRES} m, or of ${MOST_STEPS} polygons; ask for a shorter way, or use navigateTo, which searches part by part`;
const NO_ROOM = `findPath needs more new tiles than one call may build, and this mod already uses its limit of ${MOST_KEPT_TILES}; search in fewer places, since a tile is dropped 30 s after its last use`;

/** The spot for an end of a way. A point under the terrain counts as on it. */
export function spotAt(
  world: World,
  tiles: TileSource,
  point: Vec3,
  size: number,
  accepts?: (spot: Spot) => boolean,
): Spot | null {
  return locate(
    tiles,
    point[0],
    world.physics.map.surfaceAbove(point) ?? point[1],
    point[2],
    SNAP + radiusOf(size),
    accepts,
  );
}

/** Answers a script's `findPath`. */
export function findPath(tiles: CallTiles, from: Vec3, to: Vec3, size: number): PathAnswer {
  const { world } = tiles.mod;
  if (Math.max(Math.abs(to[0] - from[0]), Math.abs(to[2] - from[2])) > MOST_TILES * TILE_METRES)
    throw new RangeError(TOO_FAR);
  let isReady = true;
  const source: TileSource = (column, row) => {
    const tile = tiles.take(column, row, size);
    isReady &&= tile !== null;
    return tile;
  };
  const search = new Search(source, { takesNeighbours: false });
  const [start, goal] = [spotAt(world, search.take, from, size), spotAt(world, search.take, to, size)];
  const corners = start && goal && search.run(start, [goal], goal);
  if (!isReady && tiles.mesh.roomOf(tiles.mod.index) === 0) throw new RangeError(NO_ROOM);
  if (!isReady) return "not-ready";
  if (search.isCutShort && (!corners || corners.at(-1) !== goal)) throw new RangeError(TOO_FAR);
  if (!corners) return null;
  const between: number[] = [];
  for (const { x, y, z } of corners.slice(1, -1))
    between.push(Math.round(x * PATH_UNITS), Math.round(y * PATH_UNITS), Math.round(z * PATH_UNITS));
  return [[start.x, start.y, start.z], between, [goal.x, goal.y, goal.z]];
}
