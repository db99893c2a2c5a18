import { chmodSync, existsSync, linkSync, renameSync, statSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { succeeds } from "../runtime/attempt.ts";
import { removePath, tryRemovePath } from "../runtime/remove-path.ts";
import { APPLICATION_ID, checkHeader, SAVE_VERSION } from "./check-header.ts";
import { checksumOf, mergeChanges, type RecordChange, type SaveRecord } from "./records.ts";
import { damaged, inUse, SaveError } from "./save-error.ts";
import { makeDraftPath } from "./save-paths.ts";
import { SNAPSHOT_SCHEMA, SnapshotTables } from "./snapshot-tables.ts";
import type { Snapshot, SnapshotReason } from "./thinning.ts";

/** Format 1. `total` is the sum of the checksums, which reveals a missing or outdated record. */
const SCHEMA = `
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = 1;
  CREATE TABLE records (
    kind TEXT NOT NULL, key TEXT NOT NULL, checksum INTEGER NOT NULL, value BLOB NOT NULL, PRIMARY KEY (kind, key)
  ) STRICT;
  CREATE TABLE summary (total INTEGER NOT NULL, writer TEXT NOT NULL) STRICT;
  INSERT INTO summary VALUES (0, '');`;

/** Format 2 adds snapshots, and leaves the records as they are. */
const UPGRADE = `${SNAPSHOT_SCHEMA} PRAGMA user_version = ${SAVE_VERSION};`;

/** On macOS, a plain fsync leaves the bytes in the drive's cache. */
const DURABLE = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON";

/** After a host is killed, its save process holds the lock a moment longer. */
const LOCK_WAIT_MS = 1500;

/**
 * One SQLite file, locked until it is closed. The first write creates a missing file atomically. It uses a rollback
 * journal rather than a write-ahead log, so that between two writes the file alone is the whole save.
 */
export class SaveFile {
  readonly #file: string;
  /** False for a temporary file, which need not survive a power cut. */
  readonly #durable: boolean;
  #database: DatabaseSync | undefined;
  #inode = 0;

  constructor(file: string, durable: boolean) {
    this.#file = file;
    this.#durable = durable;
    if (!checkHeader(file)) return;
    const database = this.#open();
    try {
      const verdict = String(database.prepare("PRAGMA integrity_check(1)").get()?.integrity_check);
      if (verdict !== "ok") throw damaged(file, "its pages do not fit together");
      this.read();
      this.snapshots();
    } catch (error) {
      this.close();
      // The header is a Modyard save's, so a missing table or column means damage.
      throw (error as { errcode?: number }).errcode === 1 ? damaged(file, (error as Error).message) : error;
    }
  }

  /** The id of the last writer; "" while the file does not exist. */
  get writer(): string {
    return String(this.#database?.prepare("SELECT writer FROM summary").get()?.writer ?? "");
  }

  read(): SaveRecord[] {
    const database = this.#database;
    if (!database) return [];
    const records: SaveRecord[] = [];
    let total = 0;
    for (const row of database.prepare("SELECT * FROM records").iterate()) {
      records.push(checked(this.#file, row));
      total = (total + Number(row.checksum)) >>> 0;
    }
    if (total !== totalOf(database)) throw damaged(this.#file, "some of its records are missing");
    return records;
  }

  /** Oldest first. */
  snapshots(): Snapshot[] {
    return this.#snapshotTables()?.list() ?? [];
  }

  readSnapshot(tick: number): SaveRecord[] {
    const records = this.#snapshotTables()?.read(tick, this.read());
    if (records) return records;
    throw new SaveError(
      `The snapshot of tick ${tick} in ${this.#file} is damaged, and the world is not. Go back to another snapshot, or to a backup.`,
    );
  }

  /** Writes all of the changes or none. The first write in each minute of play also takes a snapshot. */
  write(changes: readonly RecordChange[], writer: string): void {
    const work = (database: DatabaseSync): void => apply(this.#file, database, changes, writer);
    if (this.#database) {
      transact(this.#writable(), work);
      return;
    }
    createFile(this.#file, (draft) => {
      const database = new DatabaseSync(draft);
      try {
        database.exec(`PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; ${SCHEMA}`);
        if (this.#durable) database.exec(DURABLE);
        transact(database, work);
      } finally {
        database.close();
      }
    });
    this.#open();
  }

  /** Returns the snapshot's tick. */
  takeSnapshot(reason: SnapshotReason): number {
    return transact(this.#writable(), (database) => new SnapshotTables(database).take(reason));
  }

  dropSnapshots(): void {
    transact(this.#writable(), (database) => new SnapshotTables(database).clear());
  }

  /** Makes a new file with the same world and snapshots. */
  copyTo(copy: string): void {
    const database = this.#opened();
    createFile(copy, (draft) => {
      database.prepare("VACUUM INTO ?").run(draft);
      // A private save gets a private copy. Some file systems have no modes.
      succeeds(() => chmodSync(draft, statSync(this.#file).mode));
    });
  }

  close(): void {
    this.#database?.close();
    this.#database = undefined;
  }

  #open(): DatabaseSync {
    const database = new DatabaseSync(this.#file, { timeout: LOCK_WAIT_MS });
    try {
      database.exec("BEGIN EXCLUSIVE; PRAGMA locking_mode = EXCLUSIVE; COMMIT; PRAGMA trusted_schema = OFF");
      database.exec(this.#durable ? DURABLE : "PRAGMA synchronous = OFF");
    } catch (error) {
      database.close();
      throw error;
    }
    this.#database = database;
    this.#inode = statSync(this.#file).ino;
    return database;
  }

  #opened(): DatabaseSync {
    if (!this.#database) throw new SaveError(`The save ${this.#file} has not been written yet.`);
    return this.#database;
  }

  #snapshotTables(): SnapshotTables | undefined {
    return this.#database && !isFormat1(this.#database) ? new SnapshotTables(this.#database) : undefined;
  }

  /** If someone has moved or deleted the file, it is made again first. */
  #writable(): DatabaseSync {
    const inode = statSync(this.#file, { throwIfNoEntry: false })?.ino;
    if (inode === this.#inode) return this.#opened();
    if (inode !== undefined)
      throw new SaveError(`The save ${this.#file} was replaced while it was in use. Move the new file away.`);
    this.copyTo(this.#file);
    this.close();
    return this.#open();
  }
}

/** The file appears whole or not at all, and never in place of another. */
function createFile(file: string, fill: (draft: string) => void): void {
  const draft = makeDraftPath(file);
  try {
    fill(draft);
    if (existsSync(file)) throw inUse(file);
    // SQLite would apply the journal of an earlier file with this name to the new file.
    removePath(`${file}-journal`);
    publish(draft, file);
  } finally {
    tryRemovePath(draft);
  }
}

/** Gives a draft its final name. Unlike a rename, a link never replaces a file, but some file systems have no links. */
function publish(draft: string, file: string): void {
  if (succeeds(() => linkSync(draft, file))) return;
  if (existsSync(file)) throw inUse(file);
  renameSync(draft, file);
}

function isFormat1(database: DatabaseSync): boolean {
  return Number(database.prepare("PRAGMA user_version").get()?.user_version) < SAVE_VERSION;
}

/** An older save is upgraded with its first change, so that reading it, or a failed start, leaves it as it is. */
function transact<T>(database: DatabaseSync, work: (database: DatabaseSync) => T): T {
  database.exec("BEGIN");
  try {
    if (isFormat1(database)) database.exec(UPGRADE);
    const result = work(database);
    database.exec("COMMIT");
    return result;
  } catch (error) {
    if (database.isTransaction) database.exec("ROLLBACK");
    throw error;
  }
}

function apply(file: string, database: DatabaseSync, changes: readonly RecordChange[], writer: string): void {
  const find = database.prepare("SELECT checksum FROM records WHERE kind = ? AND key = ?");
  const remove = database.prepare("DELETE FROM records WHERE kind = ? AND key = ?");
  const put = database.prepare(
    "INSERT INTO records VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET checksum = excluded.checksum, value = excluded.value",
  );
  const read = database.prepare("SELECT checksum, value FROM records WHERE kind = ? AND key = ?");
  // A patch must not give damaged bytes a good checksum.
  const stored = ([kind, key]: RecordChange): SaveRecord => checked(file, { kind, key, ...read.get(kind, key) });
  const snapshots = new SnapshotTables(database);
  const keepEarlier = snapshots.keeper();
  let total = totalOf(database);
  for (const change of changes) {
    const [kind, key, value] = change[3] ? mergeChanges(stored(change), change) : change;
    const checksum = value ? checksumOf([kind, key, value]) : 0;
    total = (total + checksum - Number(find.get(kind, key)?.checksum ?? 0)) >>> 0;
    keepEarlier([kind, key, value]);
    if (value) put.run(kind, key, checksum, value);
    else remove.run(kind, key);
  }
  database.prepare("UPDATE summary SET total = ?, writer = ?").run(total, writer);
  snapshots.takeIfDue();
}

function checked(file: string, { kind, key, checksum, value }: Record<string, unknown>): SaveRecord {
  const record = [String(kind), String(key), value as Uint8Array] as const;
  if (value instanceof Uint8Array && checksumOf(record) === checksum) return record;
  throw damaged(file, `the record ${JSON.stringify(`${kind} ${key}`.slice(0, 80))} fails its checksum`);
}

function totalOf(database: DatabaseSync): number {
  return Number(database.prepare("SELECT total FROM summary").get()?.total);
}
