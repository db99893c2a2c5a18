import { grown } from "../../physics/grown.ts";
import { type Cell, MIXED } from "./cell.ts";
import type { SendContext } from "./context.ts";
import { copyRow, MoverRow, storePosition, Unsent } from "./mover-rows.ts";
import { takeTurn } from "./pacing.ts";

interface Handover {
  readonly from: Cell;
  readonly to: Cell;
  readonly there: number;
  /** The member's `Unsent` bits in its new cell. */
  readonly unsent: number;
}

/** When at least this share of a cell has moved, scanning all members is faster than sorting the moved ones. */
const DENSE = 1 / 4;

/** Decides what each busy cell sends to its viewers, and encodes that as the cell's `delta`. */
export function cellUpdater({ world, placement, encoder }: SendContext): (send: number) => void {
  /** For the current cell: the indices that are sent exactly, and those that are sent at the cell's pace. */
  let exact = new Int32Array(256);
  let paced = new Int32Array(256);
  let handedOver: Handover[] = [];

  function encodeMoves(cell: Cell, due: boolean): void {
    const { moving, rows, pace, members } = cell;
    if (moving.length > exact.length) {
      exact = grown(exact, moving.length);
      paced = grown(paced, moving.length);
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
        exact[exactCount++] = index;
        // If this cell has no viewers, the move is not sent, so the new cell must send the position.
        if (unsent & Unsent.handover) leaving.push([index, cell.viewers.size > 0 ? 0 : Unsent.listed]);
        continue;
      }
      if (due) paced[pacedCount++] = index;
      if (due && unsent & Unsent.handover) leaving.push([index, Unsent.listed]);
      else moving[kept++] = index;
    }
    moving.length = kept;
    if (exactCount > 0) sendMoves(cell, exact.subarray(0, exactCount), isDense, 1);
    if (pacedCount > 0) sendMoves(cell, paced.subarray(0, pacedCount), isDense, pace);
    if (leaving.length > 0) handOver(cell, leaving);
  }

  function sendMoves(cell: Cell, indices: Int32Array, isSorted: boolean, pace: number): void {
    if (cell.viewers.size > 0) encoder.writeMoves(cell, isSorted ? indices : indices.sort(), pace);
    const { rows } = cell;
    const left = pace === 1 ? 0 : Unsent.listed;
    for (let place = 0; place < indices.length; place++)
      rows[(indices[place] as number) * MoverRow.size + MoverRow.unsent] = left;
  }

  function handOver(from: Cell, leaving: Leaver[]): void {
    const handovers: [index: number, to: Cell, there: number][] = [];
    for (const [index, unsent] of leaving.sort((a, b) => a[0] - b[0])) {
      const slot = from.members[index] as number;
      const home = placement.homeOf(slot);
      const isMixed = placement.mixes(slot, from);
      if (home === from.area && isMixed === (from.payer === MIXED)) {
        // The member is back in this cell's area.
        if (from.unsentOf(index) !== 0) from.moving.push(index);
        continue;
      }
      const to = placement.adopt(slot, home, isMixed);
      const there = placement.indices[slot] as number;
      placement.vacate(from, index);
      copyRow(from.rows, index, to.rows, there);
      storePosition(to.rows, there * MoverRow.size, world.table.transforms, slot);
      handovers.push([index, to, there]);
      handedOver.push({ from, to, there, unsent });
    }
    if (handovers.length > 0 && from.viewers.size > 0) encoder.writeHandovers(from, handovers);
  }

  return (send) => {
    const { busyCells } = placement;
    const { out, tally } = encoder;
    out.length = 0;
    for (const cell of busyCells) {
      const start = out.length;
      cell.snapshot = null;
      if (cell.changed.length > 0 && cell.viewers.size > 0) encoder.writeOps(cell);
      const due = cell.moving.length > 0 && takeTurn(cell, send);
      // An op may be a member leaving, which must be out of `moving` before its index is reused.
      if (due || cell.isUrgent || cell.changed.length > 0) encodeMoves(cell, due);
      if (out.length === start) continue;
      cell.delta = [start, out.length];
      cell.bill = tally.divide(out.length - start);
    }
    // Done after all cells, or a cell might send a member's move before the handover that brings the member.
    for (const { from, to, there, unsent } of handedOver) {
      if (unsent !== 0) to.markUnsent(there, unsent);
      // A cell that receives a handover becomes busy too.
      busyCells.add(to);
      let crossing = from.crossings.find((each) => each.to === to);
      if (!crossing) {
        crossing = { from, to, indices: [], snapshot: null };
        from.crossings.push(crossing);
        to.crossings.push(crossing);
      }
      crossing.indices.push(there);
    }
    handedOver = [];
  };
}

type Leaver = readonly [index: number, unsent: number];
