import { type Cell, MIXED } from "./cell.ts";
import { CellMoves } from "./cell-moves.ts";
import type { SendContext } from "./context.ts";
import { takeTurn } from "./pacing.ts";

interface Handover {
  readonly from: Cell;
  readonly to: Cell;
  readonly there: number;
  /** The member's `Unsent` bits in its new cell. */
  readonly unsent: number;
}

/** Decides what each busy cell sends to its viewers, and encodes that as the cell's `delta`. */
export function cellUpdater(context: SendContext): (cells: readonly Cell[], send: number) => void {
  const { world, placement, encoder, latest } = context;
  const moves = new CellMoves(context);
  let handedOver: Handover[] = [];

  function handOver(from: Cell): void {
    const handovers: [index: number, to: Cell, there: number][] = [];
    for (const index of moves.leaving) {
      const slot = from.members[index] as number;
      const home = placement.homeOf(slot);
      const isMixed = placement.mixes(slot, from);
      // The member may be back in this cell's area.
      if (home === from.area && isMixed === (from.payer === MIXED)) continue;
      const unsent = latest.unsent[slot] as number;
      const to = placement.adopt(slot, home, isMixed);
      const there = placement.indices[slot] as number;
      placement.vacate(from, index);
      // A cell with no viewers does not keep its baselines up to date.
      if (from.viewers.size === 0) latest.resetBaseline(slot, world.table.transforms, world.tick);
      handovers.push([index, to, there]);
      handedOver.push({ from, to, there, unsent });
    }
    if (handovers.length > 0 && from.viewers.size > 0) encoder.writeHandovers(from, handovers);
  }

  function update(cell: Cell, send: number): void {
    const { out, tally } = encoder;
    const start = out.length;
    cell.snapshot = null;
    if (cell.changed.length > 0 && cell.viewers.size > 0) encoder.writeOps(cell);
    const due = cell.movers > 0 && takeTurn(cell, send);
    if (due || cell.isUrgent) {
      moves.write(cell, due);
      if (moves.leaving.length > 0) handOver(cell);
    }
    if (out.length === start) return;
    cell.delta = [start, out.length];
    cell.bill = tally.divide(out.length - start);
  }

  function receive({ from, to, there, unsent }: Handover): void {
    if (unsent !== 0) latest.markUnsent(to, there, unsent);
    let crossing = from.crossings.find((each) => each.to === to);
    if (!crossing) {
      crossing = { from, to, indices: [], snapshot: null };
      from.crossings.push(crossing);
      to.crossings.push(crossing);
      placement.busyCells.add(to);
    }
    crossing.indices.push(there);
  }

  return (cells, send) => {
    encoder.out.length = 0;
    for (const cell of cells) update(cell, send);
    // Done after all cells, or a cell might send a member's move before the handover that brings the member.
    for (const handover of handedOver) receive(handover);
    handedOver = [];
  };
}
