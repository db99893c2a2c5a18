import { SLOWEST_PACE } from "../../wire/packet.ts";
import type { Cell } from "./cell.ts";
import type { Viewer } from "./viewer.ts";

/** A cell's pace is how many sends pass between its moves. There are few, so that it seldom changes. */
const PACES = [1, 2, 3, 4, 6, 9, 13, SLOWEST_PACE];
/** With more movers than this in the cells around a peer, sending those cells each time is cheaper than a near list. */
const MOST_AROUND = 2500;

/** Once all cells are slowed, their paces are reviewed once in this many sends. */
const SENDS_PER_REVIEW = 4;

/** Slows each cell until the peer who has the most in view gets about `movesPerSend` moves a send. */
export function setPaces(cells: readonly Cell[], viewers: readonly Viewer[], movesPerSend: number, send: number): void {
  let movers = 0;
  let needsReview = send % SENDS_PER_REVIEW === 0;
  for (const cell of cells) {
    movers += cell.movers;
    needsReview ||= cell.pace === 1 && cell.area.key >= 0;
  }
  if (movers > movesPerSend && !needsReview) return;
  for (const cell of cells) cell.pace = 1;
  if (movers <= movesPerSend) return;

  for (const viewer of viewers) viewer.moversInView = 0;
  for (const cell of cells) for (const viewer of cell.viewers) viewer.moversInView += cell.movers;
  for (const cell of cells) {
    if (cell.area.key < 0) continue;
    let most = 0;
    for (const viewer of cell.viewers) most = Math.max(most, viewer.moversInView);
    cell.pace = PACES.find((pace) => pace * movesPerSend >= most) ?? SLOWEST_PACE;
  }
  for (const { near } of viewers) {
    const around = near.cellsAround();
    if (around.reduce((sum, cell) => sum + cell.movers, 0) > MOST_AROUND) for (const cell of around) cell.pace = 1;
  }
}

/** Call once a send. Turns are staggered so that bytes flow evenly, and a change of pace never makes a cell late. */
export function takeTurn(cell: Cell, send: number): boolean {
  const isDue = (send + cell.id) % cell.pace === 0 || ++cell.waited >= SLOWEST_PACE;
  if (isDue) cell.waited = 0;
  return isDue;
}
