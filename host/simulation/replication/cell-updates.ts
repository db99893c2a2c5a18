import { grown } from "../../physics/grown.ts";
import { type Cell, MIXED } from "./cell.ts";
import type { SendContext } from "./context.ts";
import { Latest, Unsent } from "./latest-moves.ts";
import { copyRow } from "./mover-rows.ts";
import { takeTurn } from "./pacing.ts";

interface Handover {
  readonly from: Cell;
  readonly to: Cell;
  readonly there: number;
  /** The member's `Unsent` bits in its new cell. */
  readonly unsent: number;
}

const { size: SIZE, unsent: UNSENT } = Latest;
const { listed: LISTED, move: MOVE, always: ALWAYS, handover: HANDOVER } = Unsent;
const URGENT = Unsent.now | Unsent.always;

/** Decides what each busy cell sends to its viewers, and encodes that as the cell's `delta`. */
export function cellUpdater({ world, placement, encoder, latest }: SendContext): (send: number) => void {
  /** For the current cell: the indices that are sent exactly, and those that are sent at the cell's pace. */
  let exact = new Int32Array(256);
  let paced = new Int32Array(256);
  let handedOver: Handover[] = [];

  function encodeMoves(cell: Cell, due: boolean): void {
    const { members, pace } = cell;
    const { rows } = latest;
    if (cell.movers > exact.length) {
      exact = grown(exact, cell.movers);
      paced = grown(paced, cell.movers);
    }
    const isWatched = cell.viewers.size > 0;
    const leaving: Leaver[] = [];
    let exactCount = 0;
    let pacedCount = 0;
    for (let place = 0, count = cell.listMovers(exact); place < count; place++) {
      const index = exact[place] as number;
      const unsent = rows[(members[index] as number) * SIZE + UNSENT] as number;
      if (unsent === LISTED) {
        latest.unlist(cell, index);
        continue;
      }
      const isExact = unsent & URGENT || (due && (pace === 1 || !(unsent & MOVE)));
      if (isExact) exact[exactCount++] = index;
      else if (due) paced[pacedCount++] = index;
      else continue;
      // Unless this cell's viewers get the exact position, the new cell must send it.
      if (unsent & HANDOVER) leaving.push([index, isExact && isWatched ? 0 : Unsent.exact]);
    }
    if (isWatched && exactCount > 0) encoder.writeExactMoves(cell, exact, exactCount);
    if (isWatched && pacedCount > 0) encoder.writePacedMoves(cell, paced.subarray(0, pacedCount));
    let kinds = 0;
    for (let place = 0; place < exactCount; place++) {
      const index = exact[place] as number;
      const at = (members[index] as number) * SIZE + UNSENT;
      const unsent = rows[at] as number;
      kinds |= unsent;
      // What has just moved is likely to move again, and `takeMoves` is quick only for listed movers.
      if (isWatched && unsent & (MOVE | ALWAYS)) rows[at] = unsent & (LISTED | ALWAYS);
      else latest.unlist(cell, index);
    }
    cell.isUrgent = (kinds & ALWAYS) !== 0;
    for (let place = 0; place < pacedCount; place++)
      rows[(members[paced[place] as number] as number) * SIZE + UNSENT] = LISTED | Unsent.exact;
    if (leaving.length > 0) handOver(cell, leaving);
  }

  function handOver(from: Cell, leaving: Leaver[]): void {
    const handovers: [index: number, to: Cell, there: number][] = [];
    for (const [index, unsent] of leaving) {
      const slot = from.members[index] as number;
      const home = placement.homeOf(slot);
      const isMixed = placement.mixes(slot, from);
      // The member may be back in this cell's area.
      if (home === from.area && isMixed === (from.payer === MIXED)) continue;
      const to = placement.adopt(slot, home, isMixed);
      const there = placement.indices[slot] as number;
      placement.vacate(from, index);
      copyRow(from.rows, index, to.rows, there);
      latest.storePosition(slot, world.table.transforms);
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
      const due = cell.movers > 0 && takeTurn(cell, send);
      if (due || cell.isUrgent) encodeMoves(cell, due);
      if (out.length === start) continue;
      cell.delta = [start, out.length];
      cell.bill = tally.divide(out.length - start);
    }
    // Done after all cells, or a cell might send a member's move before the handover that brings the member.
    for (const { from, to, there, unsent } of handedOver) {
      if (unsent !== 0) latest.markUnsent(to, there, unsent);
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
