import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import type { Cell, Entering } from "./cell.ts";
import type { CellEncoder } from "./cell-encoder.ts";

const KEPT_TICKS = 10 * TICKS_PER_SECOND;

/** Encodes a whole cell once for all the peers that need it, also for those that get to it in a later send. */
export class WholeCells {
  readonly #encoder: CellEncoder;
  /** When each was last asked for, oldest first. */
  readonly #kept = new Map<Cell, number>();
  #dated: Cell[] = [];

  constructor(encoder: CellEncoder) {
    this.#encoder = encoder;
  }

  /** Call after the cell's changes have been written. */
  of(cell: Cell, tick: number): Entering {
    if (!cell.whole) {
      cell.whole = this.#encoder.encodeEntering(cell, cell.members.keys());
      if (cell.whole.isDated) this.#dated.push(cell);
    }
    this.#kept.delete(cell);
    this.#kept.set(cell, tick);
    return cell.whole;
  }

  endSend(tick: number): void {
    for (const cell of this.#dated) cell.whole = null;
    if (this.#dated.length > 0) this.#dated = [];
    for (const [cell, askedAt] of this.#kept) {
      if (tick - askedAt < KEPT_TICKS) break;
      cell.whole = null;
      this.#kept.delete(cell);
    }
  }
}
