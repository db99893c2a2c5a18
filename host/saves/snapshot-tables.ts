import type { DatabaseSync } from "node:sqlite";
import { constants, deflateRawSync, inflateRawSync } from "node:zlib";
import { attempt } from "../runtime/attempt.ts";
import { addChanges, checksumOf, type RecordChange, recordsIn, type SaveRecord } from "./records.ts";
import { findSurplus, type Snapshot, type SnapshotReason, TICKS_PER_MINUTE } from "./thinning.ts";

/**
 * A snapshot is stored as the records that changed between it and the next one, or the present: `earlier` has their
 * values at the snapshot, deflated, or NULL for one that did not exist. `total` is the sum of the checksums then.
 */
export const SNAPSHOT_SCHEMA = `
  CREATE TABLE snapshots (tick INTEGER PRIMARY KEY, time TEXT NOT NULL, reason TEXT NOT NULL, total INTEGER NOT NULL) STRICT;
  CREATE TABLE earlier (
    snapshot INTEGER NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, value BLOB, PRIMARY KEY (snapshot, kind, key)
  ) STRICT;`;

/** Without this, records that came and went between two snapshots would each leave a row, with no bound on their number. */
const DROP_NEEDLESS_ABSENCES = `
  DELETE FROM earlier AS absent WHERE snapshot = ?1 AND value IS NULL AND NOT coalesce(
    (SELECT value IS NOT NULL FROM earlier
      WHERE snapshot IN (SELECT tick FROM snapshots WHERE tick > ?1) AND kind = absent.kind AND key = absent.key
      ORDER BY snapshot LIMIT 1),
    EXISTS (SELECT 1 FROM records WHERE kind = absent.kind AND key = absent.key))`;

/** The snapshots in an open save. The caller holds a transaction around each method that writes. */
export class SnapshotTables {
  readonly #database: DatabaseSync;

  constructor(database: DatabaseSync) {
    this.#database = database;
  }

  /** Oldest first. */
  list(): Snapshot[] {
    const rows = this.#database.prepare("SELECT tick, time, reason FROM snapshots ORDER BY tick").all();
    return rows.map((row) => ({ ...row }) as unknown as Snapshot);
  }

  /** Returns a function to call before each record is replaced or deleted. It keeps what the latest snapshot needs. */
  keeper(): (change: RecordChange) => void {
    const latest = this.list().at(-1)?.tick;
    if (latest === undefined) return () => {};
    const has = this.#database.prepare("SELECT 1 FROM earlier WHERE snapshot = ? AND kind = ? AND key = ?");
    const read = this.#database.prepare("SELECT value FROM records WHERE kind = ? AND key = ?");
    const keep = this.#database.prepare("INSERT INTO earlier VALUES (?, ?, ?, ?)");
    return ([kind, key, value]) => {
      if (has.get(latest, kind, key)) return;
      const before = read.get(kind, key)?.value as Uint8Array | undefined;
      if (before && value ? Buffer.compare(before, value) === 0 : !before && !value) return;
      keep.run(latest, kind, key, before ? deflateRawSync(before, { level: constants.Z_BEST_SPEED }) : null);
    };
  }

  /** Takes a snapshot if this minute of play has none yet. */
  takeIfDue(): void {
    const [tick, latest] = [this.#worldTick(), this.list().at(-1)?.tick ?? -1];
    if (tick !== undefined && Math.floor(tick / TICKS_PER_MINUTE) > Math.floor(latest / TICKS_PER_MINUTE))
      this.take("minute");
  }

  /** Makes the records as they are now a snapshot, and returns its tick. A repeat with no change between adds none. */
  take(reason: SnapshotReason): number {
    const latest = this.list().at(-1);
    if (latest) this.#run(DROP_NEEDLESS_ABSENCES, latest.tick);
    const isCurrent =
      latest &&
      // A play time never picks a snapshot before a rollback, so that must not take the place of a minute's.
      (latest.reason === reason || (latest.reason === "minute" && reason === "version")) &&
      !this.#database.prepare("SELECT 1 FROM earlier WHERE snapshot = ? LIMIT 1").get(latest.tick);
    const tick = isCurrent ? latest.tick : Math.max(this.#worldTick() ?? 0, (latest?.tick ?? -1) + 1);
    this.#run("REPLACE INTO snapshots SELECT ?, ?, ?, total FROM summary", tick, new Date().toISOString(), reason);
    for (const surplus of findSurplus(this.list())) this.#drop(surplus.tick);
    return tick;
  }

  /** The records at the snapshot of this tick, given those of the present. Undefined if it is missing or damaged. */
  read(tick: number, present: readonly SaveRecord[]): SaveRecord[] | undefined {
    const all = addChanges(new Map(), present);
    // With min(), SQLite takes the other columns from the row that has the least.
    const oldest = "SELECT kind, key, value, min(snapshot) FROM earlier WHERE snapshot >= ? GROUP BY kind, key";
    for (const { kind, key, value } of this.#database.prepare(oldest).iterate(tick)) {
      const inflated = value === null ? null : attempt(() => inflateRawSync(value as Uint8Array));
      if (inflated === undefined) return undefined;
      addChanges(all, [[String(kind), String(key), inflated]]);
    }
    const records = recordsIn(all);
    const total = records.reduce((sum, record) => (sum + checksumOf(record)) >>> 0, 0);
    const expected = this.#database.prepare("SELECT total FROM snapshots WHERE tick = ?").get(tick)?.total;
    return total === expected ? records : undefined;
  }

  clear(): void {
    this.#database.exec("DELETE FROM snapshots; DELETE FROM earlier");
  }

  /** The snapshot before it takes over the values that it lacks: those records did not change between the two. */
  #drop(tick: number): void {
    const previous = this.list().findLast((snapshot) => snapshot.tick < tick)?.tick;
    if (previous !== undefined)
      this.#run("UPDATE OR IGNORE earlier SET snapshot = ? WHERE snapshot = ?", previous, tick);
    this.#run("DELETE FROM earlier WHERE snapshot = ?", tick);
    this.#run("DELETE FROM snapshots WHERE tick = ?", tick);
    if (previous !== undefined) this.#run(DROP_NEEDLESS_ABSENCES, previous);
  }

  #worldTick(): number | undefined {
    const query = "SELECT CAST(value AS TEXT) ->> 'tick' AS tick FROM records WHERE kind = 'world' AND key = ''";
    return (this.#database.prepare(query).get()?.tick as number | null | undefined) ?? undefined;
  }

  #run(sql: string, ...values: (number | string)[]): void {
    this.#database.prepare(sql).run(...values);
  }
}
