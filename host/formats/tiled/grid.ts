import type { LevelData } from "../levels/level-data.ts";
import { LEVEL_LIMITS } from "../levels/level-limits.ts";
import { boxAround, type MapBounds, type MapPoint } from "../levels/world-data.ts";
import type { Element } from "./element.ts";

const ORIENTATIONS = ["orthogonal", "isometric", "staggered", "hexagonal", "oblique"] as const;

/** How a map's cells lie. */
export interface Grid {
  readonly orientation: LevelData["orientation"];
  readonly infinite: boolean;
  /** In cells. */
  readonly width: number;
  readonly height: number;
  readonly tileWidth: number;
  readonly tileHeight: number;
  readonly staggersColumns: boolean;
  /** A hexagon's side along the staggered axis; 0 for a diamond. */
  readonly side: number;
  /** How far each row, and each column, of an oblique map is shifted. */
  readonly skew: MapPoint;
  readonly drawsLeftward: boolean;
  readonly drawsUpward: boolean;
}

export function readTiledGrid(map: Element): Grid {
  const orientation = map.choice("orientation", ORIENTATIONS) ?? "orthogonal";
  const infinite = map.flag("infinite") ?? false;
  const size = (key: string) => (infinite ? map.whole(key) : map.neededWhole(key)) ?? 0;
  const isSquare = orientation === "orthogonal" || orientation === "oblique";
  const order = (isSquare && map.choice("renderorder", ["right-down", "right-up", "left-down", "left-up"])) || "";
  return {
    orientation,
    infinite,
    width: size("width"),
    height: size("height"),
    tileWidth: map.neededWhole("tilewidth", 1) ?? 1,
    tileHeight: map.neededWhole("tileheight", 1) ?? 1,
    staggersColumns: map.choice("staggeraxis", ["x", "y"]) === "x",
    side: orientation === "hexagonal" ? (map.whole("hexsidelength") ?? 0) : 0,
    skew: { x: map.number("skewx") ?? 0, y: map.number("skewy") ?? 0 },
    drawsLeftward: order.startsWith("left"),
    drawsUpward: order.endsWith("up"),
  };
}

/** Where a stored position lies in the picture of the map. Isometric maps store both axes in tile heights. */
export function project(grid: Grid, x: number, y: number): MapPoint {
  const { orientation, tileWidth, tileHeight, skew } = grid;
  if (orientation === "oblique") return { x: x + (y * skew.x) / tileHeight, y: y + (x * skew.y) / tileWidth };
  if (orientation !== "isometric") return { x, y };
  return { x: (((x - y) / tileHeight + grid.height) * tileWidth) / 2, y: (x + y) / 2 };
}

/** The map's bounds in pixels. For an infinite map, that is the box around `chunks`, and may be empty. */
export function measureMap(map: Element, grid: Grid, chunks: readonly MapBounds[]): MapBounds {
  const corners = chunks.flatMap(cornersOf);
  const cells = grid.infinite ? boxAround(corners) : { x: 0, y: 0, width: grid.width, height: grid.height };
  const bounds = cells.width === 0 && cells.height === 0 ? cells : toPixels(grid, cells);
  const farthest = LEVEL_LIMITS.largestCoordinate;
  if (cornersOf(bounds).some(({ x, y }) => Math.max(Math.abs(x), Math.abs(y)) > farthest)) {
    const message = `the map reaches more than ${farthest.toLocaleString("en-US")} pixels from its origin`;
    map.report({ code: "level-too-large", message, hint: "make the map smaller, or move its tiles nearer to (0, 0)" });
  }
  return bounds;
}

function toPixels(grid: Grid, cells: MapBounds): MapBounds {
  const { orientation, tileWidth, tileHeight, side } = grid;
  if (orientation !== "staggered" && orientation !== "hexagonal") {
    const across = orientation === "isometric" ? tileHeight : tileWidth;
    return boxAround(cornersOf(cells).map(({ x, y }) => project(grid, x * across, y * tileHeight)));
  }
  // Along the staggered axis, cells interlock by their slanted part. Across it, every other line is half a cell on.
  const along = (start: number, count: number, size: number) => {
    const slant = Math.trunc((size - side) / 2);
    return [start * (slant + side), count * (slant + side) + slant] as const;
  };
  const across = (start: number, count: number, size: number, lines: number) => {
    const half = Math.trunc(size / 2);
    return [start * half * 2, count * half * 2 + (lines > 1 ? half : 0)] as const;
  };
  const [[x, width], [y, height]] = grid.staggersColumns
    ? [along(cells.x, cells.width, tileWidth), across(cells.y, cells.height, tileHeight, cells.width)]
    : [across(cells.x, cells.width, tileWidth, cells.height), along(cells.y, cells.height, tileHeight)];
  return { x, y, width, height };
}

function cornersOf({ x, y, width, height }: MapBounds): MapPoint[] {
  return [x, x + width].flatMap((across) => [y, y + height].map((down) => ({ x: across, y: down })));
}
