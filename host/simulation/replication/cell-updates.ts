import { grown } from "../../physics/grown.ts";
import { type Cell, MIXED } from "./cell.ts";
import type { SendContext } from "./context.ts";
import { copyRow, MoverRow, storePosition, Unsent } from "./mover-rows.ts";
import { takeTurn } from "./pacing.ts";

interface Handover {
  readonly from: Cell;
  readonly to: Cell;
  readonly there: number;
  /** What it is still owed. */
  readonly unsent: number;
}

/** When at least this share of a cell is owed, going through all of it is quicker than sorting those. */
const DENSE = 1 / 4;

/** Decides what each busy cell tells its viewers in a send, and has that encoded as its `delta`. */
export class CellUpdates {
  readonly #context: SendContext;
  /** The indices of the cell in hand that are sent exactly, and those that are sent at its pace. */
  #exact = new Int32Array(256);
  #paced = new Int32Array(256);
  #handovers: Handover[] = [];

  constructor(context: SendContext) {
    this.#context = context;
  }

  /** The cells that members were handed to are busy afterwards too. */
  encode(send: number): void {
    const { busyCells } = this.#context.placement;
    const { out, tally } = this.#context.encoder;
    out.length = 0;
    for (const cell of busyCells) {
      const start = out.length;
      cell.snapshot = null;
      if (cell.changed.length > 0 && cell.viewers.size > 0) this.#context.encoder.writeOps(cell);
      const due = cell.moving.length > 0 && takeTurn(cell, send);
      // With an op, a member may have left, and must be out of `moving` before its index is reused.
      if (due || cell.isUrgent || cell.changed.length > 0) this.#encodeMoves(cell, due);
      if (out.length === start) continue;
      cell.delta = [start, out.length];
      cell.bill = tally.divide(out.length - start);
    }
    // Only now, or a cell might speak of a member before the handover that brings it.
    for (const { from, to, there, unsent } of this.#handovers) {
      if (unsent !== 0) to.markUnsent(there, unsent);
      busyCells.add(to);
      let crossing = from.crossings.find((each) => each.to === to);
      if (!crossing) {
        crossing = { from, to, indices: [], snapshot: null };
        from.crossings.push(crossing);
        to.crossings.push(crossing);
      }
      crossing.indices.push(there);
    }
    this.#handovers = [];
  }

  #encodeMoves(cell: Cell, due: boolean): void {
    const { moving, rows, pace, members } = cell;
    if (moving.length > this.#exact.length) {
      this.#exact = grown(this.#exact, moving.length);
      this.#paced = grown(this.#paced, moving.length);
    }
    cell.isUrgent = false;
    const isDense = moving.length >= members.length * DENSE;
    const end = isDense ? members.length : moving.length;
    const leaving: Leaver[] = [];
    let exactCount = 0;
    let pacedCount = 0;
    let kept = 0;
    for (let place = 0; place < end; place++) {
      const index = isDense ? place : (moving[place] as number);
      const unsent = rows[index * MoverRow.size + MoverRow.unsent] as number;
      if (unsent === 0) continue;
      if (unsent & Unsent.now || (due && (pace === 1 || !(unsent & Unsent.move)))) {
        this.#exact[exactCount++] = index;
        // With nobody watching here it is not sent, and its new cell's viewers are owed its place.
        if (unsent & Unsent.handover) leaving.push([index, cell.viewers.size > 0 ? 0 : Unsent.listed]);
        continue;
      }
      if (due) this.#paced[pacedCount++] = index;
      if (due && unsent & Unsent.handover) leaving.push([index, Unsent.listed]);
      else moving[kept++] = index;
    }
    moving.length = kept;
    if (exactCount > 0) this.#send(cell, this.#exact.subarray(0, exactCount), isDense, 1);
    if (pacedCount > 0) this.#send(cell, this.#paced.subarray(0, pacedCount), isDense, pace);
    if (leaving.length > 0) this.#handOver(cell, leaving);
  }

  #send(cell: Cell, indices: Int32Array, isSorted: boolean, pace: number): void {
    if (cell.viewers.size > 0) this.#context.encoder.writeMoves(cell, isSorted ? indices : indices.sort(), pace);
    const { rows } = cell;
    const left = pace === 1 ? 0 : Unsent.listed;
    for (let place = 0; place < indices.length; place++)
      rows[(indices[place] as number) * MoverRow.size + MoverRow.unsent] = left;
  }

  #handOver(from: Cell, leaving: Leaver[]): void {
    const handovers: [index: number, to: Cell, there: number][] = [];
    for (const [index, unsent] of leaving.sort((a, b) => a[0] - b[0])) {
      const slot = from.members[index] as number;
      const home = this.#context.placement.homeOf(slot);
      const isMixed = this.#context.placement.mixes(slot, from);
      if (home === from.area && isMixed === (from.payer === MIXED)) {
        // It has come back meanwhile.
        if (from.unsentOf(index) !== 0) from.moving.push(index);
        continue;
      }
      const to = this.#context.placement.adopt(slot, home, isMixed);
      const there = this.#context.placement.indices[slot] as number;
      this.#context.placement.vacate(from, index);
      copyRow(from.rows, index, to.rows, there);
      storePosition(to.rows, there * MoverRow.size, this.#context.world.table.transforms, slot);
      handovers.push([index, to, there]);
      this.#handovers.push({ from, to, there, unsent });
    }
    if (handovers.length > 0 && from.viewers.size > 0) this.#context.encoder.writeHandovers(from, handovers);
  }
}

type Leaver = readonly [index: number, unsent: number];
