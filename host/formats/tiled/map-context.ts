import type { ImageSizes } from "../levels/image-sizes.ts";
import type { Budget } from "./budget.ts";
import type { Grid } from "./grid.ts";
import type { PropertyReader } from "./properties.ts";
import type { GidRange, Tilesets } from "./tilesets.ts";

/** What the readers of one map's tilesets share. */
export interface TilesetContext {
  readonly budget: Budget;
  readonly properties: PropertyReader;
  readonly sizes: ImageSizes;
}

/** What the readers of one map's layers share. */
export interface MapContext extends TilesetContext {
  readonly grid: Grid;
  readonly tilesets: Tilesets;
  /** How the map itself numbers tiles. */
  readonly ranges: readonly GidRange[];
}
