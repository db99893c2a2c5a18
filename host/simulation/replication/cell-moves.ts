import { grown } from "../../physics/grown.ts";
import { BASELINE_SIZE } from "../../wire/baseline.ts";
import { MOST_SKIPPED, MoveCode } from "../../wire/move-codes.ts";
import { Section } from "../../wire/packet.ts";
import { type Cell, MIXED } from "./cell.ts";
import type { SendContext } from "./context.ts";
import { MOST_MOVE_BYTES, writeMove, writeTurn } from "./exact-moves.ts";
import { Latest, Unsent } from "./latest-moves.ts";

// V8 folds a module's own constants into its code, but reads an import again at each use.
const { listed: LISTED, move: MOVE, always: ALWAYS } = Unsent;
const CODED = LISTED | ALWAYS | Unsent.coded;
const SKIP = MoveCode.skip;
const LONGEST_SKIP = MOST_SKIPPED;

/** Decides which of a cell's movers are sent, and how exactly, and writes their moves. */
export class CellMoves {
  /** The indices, ascending, of the members that the last `write` has found ready for a handover. */
  readonly leaving: number[] = [];

  readonly #context: SendContext;
  #indices = new Int32Array(256);
  #paced = new Int32Array(256);
  #pacedCount = 0;

  constructor(context: SendContext) {
    this.#context = context;
  }

  /** Unless the cell is `due`, only the moves that cannot wait are written. */
  write(cell: Cell, due: boolean): void {
    const { encoder, latest } = this.#context;
    if (cell.movers > this.#indices.length) {
      this.#indices = grown(this.#indices, cell.movers);
      this.#paced = grown(this.#paced, cell.movers);
    }
    if (this.leaving.length > 0) this.leaving.length = 0;
    this.#pacedCount = 0;
    cell.isUrgent = false;
    const count = cell.listMovers(this.#indices);
    if (cell.viewers.size === 0) {
      for (const index of this.#indices.subarray(0, count)) {
        if ((latest.unsent[cell.members[index] as number] as number) & Unsent.handover) this.leaving.push(index);
        latest.unlist(cell, index);
      }
      return;
    }
    this.#writeExact(cell, count, due);
    if (this.#pacedCount === 0) return;
    const paced = this.#paced.subarray(0, this.#pacedCount);
    encoder.writePacedMoves(cell, paced);
    for (const index of paced) latest.unsent[cell.members[index] as number] = LISTED | Unsent.exact;
  }

  /** Also collects `#paced` and `leaving`. */
  #writeExact(cell: Cell, count: number, due: boolean): void {
    const { out, tally } = this.#context.encoder;
    const { unsent } = this.#context.latest;
    const { members } = cell;
    const indices = this.#indices;
    const isMixed = cell.payer === MIXED;
    const mask = due ? 255 : 255 & ~Unsent.handover;
    const empty = out.length;
    out.u8(Section.moves);
    out.varint(cell.id);
    const start = out.length;
    const bytes = out.room(count * MOST_MOVE_BYTES);
    let length = start;
    let kinds = 0;
    for (let place = 0, next = 0; place < count; place++) {
      const index = indices[place] as number;
      const slot = members[index] as number;
      const state = unsent[slot] as number;
      const skipped = index - next;
      const before = length;
      if ((state & mask) === CODED && skipped <= LONGEST_SKIP) {
        // The skip is kept only if it is above 0. A branch would be slower, since the processor could not predict it.
        bytes[length] = SKIP + skipped;
        length += -skipped >>> 31;
        bytes[length++] = state >> 8;
        unsent[slot] = LISTED | ALWAYS;
      } else if (this.#sort(cell, index, state, due)) {
        out.length = length;
        this.#writeOne(cell, index, skipped, state);
        length = out.length;
      } else continue;
      next = index + 1;
      kinds |= state;
      if (isMixed) tally.add(cell.payerOf(index), 8 * (length - before));
    }
    cell.isUrgent = (kinds & ALWAYS) !== 0;
    out.length = length === start ? empty : length;
    if (length === start) return;
    out.u8(MoveCode.end);
    if (!isMixed) tally.add(cell.payer, 8 * (length - start));
  }

  /** Returns whether the mover is sent exactly. Otherwise it is at rest, is sent at the cell's pace, or waits. */
  #sort(cell: Cell, index: number, unsent: number, due: boolean): boolean {
    if (unsent === LISTED) {
      this.#context.latest.unlist(cell, index);
      return false;
    }
    const isUrgent = (unsent & (Unsent.now | ALWAYS)) !== 0;
    if (!isUrgent && !due) return false;
    // Handovers cost less together, so even a mover that is in every send waits for the turn, unless it has strayed.
    if (unsent & Unsent.handover && (due || unsent & Unsent.now)) this.leaving.push(index);
    if (isUrgent || cell.pace === 1 || !(unsent & MOVE)) return true;
    this.#paced[this.#pacedCount++] = index;
    return false;
  }

  #writeOne(cell: Cell, index: number, skipped: number, unsent: number): void {
    const { world, encoder, latest } = this.#context;
    const { out } = encoder;
    const slot = cell.members[index] as number;
    if (skipped > 0) out.u8(SKIP + (skipped > LONGEST_SKIP ? 0 : skipped));
    if (skipped > LONGEST_SKIP) out.varint(skipped);
    if (unsent & Unsent.turn) writeTurn(out, world.table.transforms, slot);
    if (unsent & Unsent.coded) out.u8(unsent >> 8);
    else writeMove(out, world.tick, latest.baselines, slot * BASELINE_SIZE, latest.rows, slot * Latest.size);
    // What has just moved is likely to move again, and `takeMoves` is quick only for listed movers.
    if (unsent & (MOVE | ALWAYS)) latest.unsent[slot] = unsent & (LISTED | ALWAYS);
    else latest.unlist(cell, index);
  }
}
