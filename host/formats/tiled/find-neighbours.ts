import { BoundsIndex } from "../levels/bounds-index.ts";
import type { MapBounds, MapLevelNeighbour, MapLevelSide } from "../levels/world-data.ts";
import { TILED_LIMITS } from "./tiled-limits.ts";

const SIDES: readonly (readonly MapLevelSide[])[] = [
  ["northwest", "north", "northeast"],
  ["west", "overlap", "east"],
  ["southwest", "south", "southeast"],
];

/** Finds the levels that touch or overlap each level, since Tiled records none. Undefined if there are too many. */
export function findNeighbours(
  levels: readonly { readonly id: string; readonly bounds: MapBounds }[],
): MapLevelNeighbour[][] | undefined {
  const index = new BoundsIndex(levels.map(({ bounds }) => bounds));
  const all: MapLevelNeighbour[][] = [];
  let pairs = 0;
  for (const level of levels) {
    const { x, y, width, height } = level.bounds;
    // Grown by a pixel, it overlaps what it touches.
    const found = index.overlapping({ x: x - 1, y: y - 1, width: width + 2, height: height + 2 });
    const others = found.flatMap((at) => levels[at] ?? []).filter((other) => other !== level);
    pairs += others.length / 2;
    if (pairs > TILED_LIMITS.touchingPairs) return undefined;
    all.push(
      others.map(({ id, bounds: other }) => {
        const column = other.x >= x + width ? 2 : other.x + other.width <= x ? 0 : 1;
        const row = other.y >= y + height ? 2 : other.y + other.height <= y ? 0 : 1;
        return { id, side: SIDES[row]?.[column] ?? "unknown" };
      }),
    );
  }
  return all;
}
