import type { Grid } from "./grid.ts";
import type { TilesetContext } from "./read-tileset.ts";
import type { GidRange, Tilesets } from "./tilesets.ts";

/** What the readers of one map's layers share. */
export interface MapContext extends TilesetContext {
  readonly grid: Grid;
  readonly tilesets: Tilesets;
  /** How the map itself numbers tiles. */
  readonly ranges: readonly GidRange[];
}
