// The types that LDtk and Tiled worlds are read into. All of it is plain data, in pixels, with y pointing down.

/** A rectangle, by its top-left corner. */
export interface MapBounds {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface MapPoint {
  readonly x: number;
  readonly y: number;
}

/** A custom field's value. It is always valid JSON; docs/levels-library.md gives the form of each editor's types. */
export type MapProperty = null | boolean | number | string | readonly MapProperty[] | MapProperties;

export interface MapProperties {
  readonly [name: string]: MapProperty;
}

/** `above` and `below` are at another depth; `overlap` is at the same one. */
export type MapLevelSide =
  | "north"
  | "east"
  | "south"
  | "west"
  | "northeast"
  | "southeast"
  | "southwest"
  | "northwest"
  | "above"
  | "below"
  | "overlap"
  | "unknown";

export interface MapLevelNeighbour {
  readonly id: string;
  readonly side: MapLevelSide;
}

/** A level's place in its world, without its contents. */
export interface MapLevel {
  /** Stable, so fit for a savegame: LDtk's iid (its uid before 1.0), or a Tiled map's path from its world file. */
  readonly id: string;
  readonly name: string;
  /** Its place in its world's list. */
  readonly index: number;
  /** Whether its contents are in a file of their own, which is read only when the level is loaded. */
  readonly external: boolean;
  readonly neighbours: readonly MapLevelNeighbour[];
  /** In the world. A level's own coordinates start at `origin`, or at the corner of these bounds if it has none. */
  readonly bounds: MapBounds;
  /** Where the level's (0, 0) lies in the world. Only an infinite Tiled map, which grows every way, needs it. */
  readonly origin?: MapPoint;
  /** LDtk's `worldDepth`: levels at different depths lie above one another. Absent means 0. */
  readonly depth?: number;
  readonly properties: MapProperties;
}

export interface WorldData {
  readonly id: string;
  readonly name: string;
  /** In the file's order. Each id is unique in the project. */
  readonly levels: readonly MapLevel[];
}

/** With no points, it is empty and at (0, 0). */
export function boxAround(points: readonly MapPoint[]): MapBounds {
  const { x, y } = points[0] ?? { x: 0, y: 0 };
  let [left, top, right, bottom] = [x, y, x, y];
  for (const point of points) {
    [left, right] = [Math.min(left, point.x), Math.max(right, point.x)];
    [top, bottom] = [Math.min(top, point.y), Math.max(bottom, point.y)];
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}
