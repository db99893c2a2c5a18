import { TICKS_PER_SECOND } from "../../sdk/abi.ts";

/** Why a snapshot was taken: a minute of play had passed, a mod's version changed, or a rollback replaced the world. */
export type SnapshotReason = "minute" | "version" | "rollback";

export interface Snapshot {
  /** No two snapshots of a save have the same. One that is taken before the next tick has run counts one further. */
  readonly tick: number;
  /** When it was taken, in ISO 8601. */
  readonly time: string;
  readonly reason: SnapshotReason;
}

export const TICKS_PER_MINUTE = 60 * TICKS_PER_SECOND;

/** Play time is cut into periods of each length, and the first snapshot in each of the latest `count` is kept. */
const PERIODS = [
  { minutes: 1, count: 11 },
  { minutes: 10, count: 7 },
  { minutes: 60, count: 7 },
  { minutes: 6 * 60, count: 5 },
  { minutes: 24 * 60, count: 8 },
];
/** Besides those, the latest few that were taken for each reason. */
const BY_REASON = { version: 3, rollback: 5 };
/** All that the above can keep at once. Any room that is left goes to the snapshots before earlier rollbacks. */
const MOST_KEPT = 42;

/** The snapshots that are no longer kept, given all of them, oldest first. */
export function findSurplus<Each extends Snapshot>(all: readonly Each[]): Each[] {
  const kept = new Set<Each>();
  for (const { minutes, count } of PERIODS) {
    const periodOf = (snapshot: Each | undefined): number =>
      Math.floor((snapshot?.tick ?? -1) / (minutes * TICKS_PER_MINUTE));
    const firsts = all.filter((snapshot, at) => periodOf(snapshot) !== periodOf(all[at - 1]));
    for (const snapshot of firsts.slice(-count)) kept.add(snapshot);
  }
  for (const [reason, count] of Object.entries(BY_REASON))
    for (const snapshot of all.filter((each) => each.reason === reason).slice(-count)) kept.add(snapshot);
  for (const snapshot of all.toReversed())
    if (snapshot.reason === "rollback" && kept.size < MOST_KEPT) kept.add(snapshot);
  return all.filter((snapshot) => !kept.has(snapshot));
}
