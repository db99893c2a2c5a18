import { existsSync, linkSync, renameSync, statSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { crc32 } from "node:zlib";
import { succeeds } from "../runtime/attempt.ts";
import { removePath, tryRemovePath } from "../runtime/remove-path.ts";
import { APPLICATION_ID, checkHeader, SAVE_VERSION } from "./check-header.ts";
import { mergeChanges, type RecordChange, type SaveRecord } from "./records.ts";
import { damaged, inUse, SaveError } from "./save-error.ts";
import { backupName, makeDraftPath } from "./save-paths.ts";

/** `total` is the sum of the checksums, which reveals a missing or outdated record. */
const SCHEMA = `
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${SAVE_VERSION};
  CREATE TABLE records (
    kind TEXT NOT NULL, key TEXT NOT NULL, checksum INTEGER NOT NULL, value BLOB NOT NULL, PRIMARY KEY (kind, key)
  ) STRICT;
  CREATE TABLE summary (total INTEGER NOT NULL, writer TEXT NOT NULL) STRICT;
  INSERT INTO summary VALUES (0, '');`;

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

  /** Writes all of the changes or none. */
  write(changes: readonly RecordChange[], writer: string): void {
    const inode = statSync(this.#file, { throwIfNoEntry: false })?.ino;
    if (this.#database && inode === this.#inode) {
      apply(this.#file, this.#database, changes, writer);
      return;
    }
    if (this.#database && inode !== undefined)
      throw new SaveError(`The save ${this.#file} was replaced while it was in use. Move the new file away.`);
    // The file is new, or someone has moved or deleted it.
    this.#create(this.#file, [...this.read(), ...changes], writer);
    const moved = this.#database;
    this.#database = undefined;
    moved?.close();
    this.#open();
  }

  /** Copies the save to the first free backup name, and returns that name. */
  backUp(): string {
    const copy = backupName(this.#file);
    this.#create(copy, this.read(), this.writer);
    return copy;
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

  #create(file: string, changes: readonly RecordChange[], writer: string): void {
    const draft = makeDraftPath(file);
    try {
      const database = new DatabaseSync(draft);
      try {
        database.exec(`PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; ${SCHEMA}`);
        if (this.#durable) database.exec(DURABLE);
        apply(this.#file, database, changes, writer);
      } finally {
        database.close();
      }
      if (existsSync(file)) throw inUse(file);
      // SQLite would apply the journal of an earlier file with this name to the new file.
      removePath(`${file}-journal`);
      publish(draft, file);
    } finally {
      tryRemovePath(draft);
    }
  }
}

/** Gives a draft its final name. Unlike a rename, a link never replaces a file, but some file systems have no links. */
function publish(draft: string, file: string): void {
  if (succeeds(() => linkSync(draft, file))) return;
  if (existsSync(file)) throw inUse(file);
  renameSync(draft, file);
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
  database.exec("BEGIN");
  try {
    let total = totalOf(database);
    for (const change of changes) {
      const [kind, key, value] = change[3] ? mergeChanges(stored(change), change) : change;
      const checksum = value ? checksumOf([kind, key, value]) : 0;
      total = (total + checksum - Number(find.get(kind, key)?.checksum ?? 0)) >>> 0;
      if (value) put.run(kind, key, checksum, value);
      else remove.run(kind, key);
    }
    database.prepare("UPDATE summary SET total = ?, writer = ?").run(total, writer);
    database.exec("COMMIT");
  } catch (error) {
    if (database.isTransaction) database.exec("ROLLBACK");
    throw error;
  }
}

function checked(file: string, { kind, key, checksum, value }: Record<string, unknown>): SaveRecord {
  const record = [String(kind), String(key), value as Uint8Array] as const;
  if (value instanceof Uint8Array && checksumOf(record) === checksum) return record;
  throw damaged(file, `the record ${JSON.stringify(`${kind} ${key}`.slice(0, 80))} fails its checksum`);
}

function totalOf(database: DatabaseSync): number {
  return Number(database.prepare("SELECT total FROM summary").get()?.total);
}

function checksumOf([kind, key, value]: SaveRecord): number {
  return crc32(value, crc32(`${kind}\0${key}\0`));
}
