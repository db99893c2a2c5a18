import { type FoundPath, PATH_UNITS } from "../../../../sdk/abi.ts";
import type { Vec3 } from "../../../../sdk/vectors.ts";
import type { World } from "../../../world/world.ts";
import type { Spot, Tile, TileSource } from "../mesh/polygon.ts";
import { radiusOf } from "../mesh/sizes.ts";
import { workFor } from "../mesh/tile.ts";
import { BUILD_COST } from "../mesh/tile-builder.ts";
import { Search } from "./search.ts";
import { locate } from "./surface.ts";

/**
 * How many plain tiles one `findPath` may use: about half of the default `call_ms` to build. They count whether they are
 * built or not, so that its answer is the same.
 */
const MOST_TILES = 40;
/** In metres: how far an end of a way may be from where a walker fits. */
const SNAP = 1;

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

/** Answers a script's `findPath`. `build` is asked once for each tile. */
export function findPath(
  world: World,
  mod: number,
  build: (column: number, row: number) => Tile,
  from: Vec3,
  to: Vec3,
  size: number,
): FoundPath | null {
  let work = 0;
  const search = new Search(build, (tile) => {
    work += workFor(tile, mod);
    return work <= MOST_TILES * BUILD_COST.tile;
  });
  const [start, goal] = [spotAt(world, search.take, from, size), spotAt(world, search.take, to, size)];
  const corners = start && goal && search.run(start, [goal], goal);
  if (search.isCutShort && (!corners || corners.at(-1) !== goal)) {
    throw new RangeError(
      `findPath would have to search more than ${MOST_TILES} squares of 16 m, or fewer where they are very detailed; ask for a shorter way, or use navigateTo, which spreads the work over ticks`,
    );
  }
  if (!corners) return null;
  const between: number[] = [];
  for (const { x, y, z } of corners.slice(1, -1))
    between.push(Math.round(x * PATH_UNITS), Math.round(y * PATH_UNITS), Math.round(z * PATH_UNITS));
  return [[start.x, start.y, start.z], between, [goal.x, goal.y, goal.z]];
}
