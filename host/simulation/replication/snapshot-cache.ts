import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import type { Cell, Snapshot } from "./cell.ts";
import type { CellEncoder } from "./cell-encoder.ts";

const KEPT_TICKS = 10 * TICKS_PER_SECOND;

/** Encodes a cell's snapshot once for all the peers that need it, including those that need it in a later send. */
export class SnapshotCache {
  readonly #encoder: CellEncoder;
  /** The tick at which each snapshot was last used, oldest first. */
  readonly #kept = new Map<Cell, number>();
  #tickBound: Cell[] = [];

  constructor(encoder: CellEncoder) {
    this.#encoder = encoder;
  }

  /** Call after the cell's changes have been written. */
  of(cell: Cell, tick: number): Snapshot {
    if (!cell.snapshot) {
      cell.snapshot = this.#encoder.encodeSnapshot(cell, cell.members.keys());
      if (cell.snapshot.isTickBound) this.#tickBound.push(cell);
    }
    this.#kept.delete(cell);
    this.#kept.set(cell, tick);
    return cell.snapshot;
  }

  endSend(tick: number): void {
    for (const cell of this.#tickBound) cell.snapshot = null;
    if (this.#tickBound.length > 0) this.#tickBound = [];
    for (const [cell, askedAt] of this.#kept) {
      if (tick - askedAt < KEPT_TICKS) break;
      cell.snapshot = null;
      this.#kept.delete(cell);
    }
  }
}
