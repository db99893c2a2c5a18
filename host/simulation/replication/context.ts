import type { WorldInfo } from "../../wire/packet.ts";
import type { World } from "../../world/world.ts";
import type { CellEncoder } from "./cell-encoder.ts";
import type { CellGrid } from "./cell-grid.ts";
import type { LinkUsage } from "./link-usage.ts";
import type { NoticeEncoder } from "./notice-encoder.ts";
import type { Placement } from "./placement.ts";
import type { SlotSet } from "./slot-set.ts";

/** What the parts of one send group share. The first four are common to all groups. */
export interface SendContext {
  readonly world: World;
  readonly info: WorldInfo;
  readonly usage: LinkUsage;
  readonly notices: NoticeEncoder;
  readonly grid: CellGrid;
  readonly encoder: CellEncoder;
  readonly placement: Placement;
  /** Scratch space for the near list that is being written: the movers found near that are not yet known to be in it. */
  readonly nearSlots: SlotSet;
}
