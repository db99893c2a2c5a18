import { type Cell, MIXED, type Snapshot } from "./cell.ts";
import type { SendContext } from "./context.ts";
import { Lane, type Queue } from "./link-shares.ts";
import type { PaidSection } from "./outbox.ts";
import type { SnapshotCache } from "./snapshot-cache.ts";
import type { Viewer } from "./viewer.ts";
import type { Wait } from "./waiting-cells.ts";

/** What the mods' shares of a link have room for in one packet. */
export interface Selection {
  /** The cells whose changes are sent. */
  readonly changed: readonly Cell[];
  /** The cells whose changes are not sent, and which the peer must therefore stop following. */
  readonly held: readonly Cell[];
  /** The cells that are sent as snapshots. The viewer no longer waits for them. */
  readonly snapshots: readonly SelectedSnapshot[];
  /** Notices, UI views and roster entries. */
  readonly sections: readonly PaidSection[];
}

/** A cell that has become empty has no section. */
type SelectedSnapshot = readonly [wait: Wait, section: Snapshot | null];

const NONE: readonly never[] = [];

/** Chooses what goes into a packet. Past `snapshotBytes`, a mod that has had one snapshot gets no more. */
export function select(
  { world, usage, notices }: SendContext,
  cache: SnapshotCache,
  viewer: Viewer,
  changedCells: readonly Cell[],
  snapshotBytes: number,
): Selection {
  const { shares, waiting, outbox } = viewer;
  shares.beginSend();
  const changedBytes = changedCells.reduce((sum, cell) => sum + deltaBytes(cell), 0);
  if (waiting.size === 0 && outbox.isEmpty && shares.spendIfUncontested(changedBytes))
    return { changed: changedCells, held: NONE, snapshots: NONE, sections: NONE };

  const changed: Cell[] = [];
  const snapshots: SelectedSnapshot[] = [];
  const unsent = farthestFirstByPayer(viewer, changedCells);
  const queues = [
    ...outbox.beginSend(world.tick, (payer, shown) => notices.shown(viewer.player, payer, shown)),
    ...[...unsent].map(([payer, cells]) => changesQueue(payer, cells, changed)),
    ...snapshotQueues(viewer, cache, world.tick, snapshotBytes, snapshots),
  ];
  const stopped = shares.serve(queues);
  const held = [...unsent.values()].flat();
  // A link with no budget has stalled, which is no mod's fault.
  if (shares.budget > 0)
    for (const payer of payersBehind(viewer, held, stopped)) usage.noteHeldBack(payer, viewer, world.tick);
  return { changed, held, snapshots, sections: outbox.endSend() };
}

function snapshotQueues(
  { waiting }: Viewer,
  cache: SnapshotCache,
  tick: number,
  snapshotBytes: number,
  snapshots: SelectedSnapshot[],
): Queue[] {
  let left = snapshotBytes;
  return waiting.payers.map((payer) => {
    let isFirst = true;
    const take = (): number | null => {
      const wait = isFirst || left > 0 ? waiting.next(payer) : undefined;
      if (!wait) return null;
      const snapshot = wait.cell.size > 0 ? cache.of(wait.cell, tick) : null;
      const bytes = snapshot?.bytes.length ?? 0;
      waiting.remove(wait.cell);
      snapshots.push([wait, snapshot]);
      isFirst = false;
      left -= bytes;
      return bytes;
    };
    return { payer, lane: Lane.cells, take };
  });
}

function deltaBytes({ delta }: Cell): number {
  return delta ? delta[1] - delta[0] : 0;
}

function farthestFirstByPayer(viewer: Viewer, cells: readonly Cell[]): Map<number, Cell[]> {
  const byPayer = new Map<number, Cell[]>();
  const placed = cells.map((cell) => ({ cell, metres: viewer.distanceTo(cell.area) }));
  for (const { cell } of placed.sort((a, b) => b.metres - a.metres))
    if (!byPayer.get(cell.payer)?.push(cell)) byPayer.set(cell.payer, [cell]);
  return byPayer;
}

function changesQueue(payer: number, unsent: Cell[], changed: Cell[]): Queue {
  const take = (): number | null => {
    const cell = unsent.pop();
    if (!cell) return null;
    changed.push(cell);
    return deltaBytes(cell);
  };
  return { payer, lane: Lane.changes, take };
}

/** The payers whose updates had to wait. A cell that has only just come into view does not count. */
function payersBehind({ waiting, outbox }: Viewer, held: readonly Cell[], stopped: readonly Queue[]): Set<number> {
  const behind = stopped.filter((queue) =>
    queue.lane === Lane.cells ? waiting.next(queue.payer)?.isHeld : outbox.has(queue),
  );
  return new Set([...held, ...behind].map(({ payer }) => payer).filter((payer) => payer !== MIXED));
}
