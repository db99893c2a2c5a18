import type { WorldInfo } from "../../wire/packet.ts";
import type { World } from "../../world/world.ts";
import type { CellEncoder } from "./cell-encoder.ts";
import type { CellGrid } from "./cell-grid.ts";
import type { LatestMoves } from "./latest-moves.ts";
import type { LinkUsage } from "./link-usage.ts";
import type { NearSearch } from "./near-search.ts";
import type { NoticeEncoder } from "./notice-encoder.ts";
import type { Placement } from "./placement.ts";

/** What the parts of one send group share. The first four are common to all groups. */
export interface SendContext {
  readonly world: World;
  readonly info: WorldInfo;
  readonly usage: LinkUsage;
  readonly notices: NoticeEncoder;
  readonly grid: CellGrid;
  readonly encoder: CellEncoder;
  readonly placement: Placement;
  readonly latest: LatestMoves;
  readonly nearSearch: NearSearch;
}
