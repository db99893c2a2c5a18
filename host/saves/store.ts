import { randomUUID } from "node:crypto";
import { dirname, join, resolve } from "node:path";
import { tryRemovePath } from "../runtime/remove-path.ts";
import { TaskQueue } from "../runtime/task-queue.ts";
import { addChanges, type ChangeSet, type RecordChange, recordsIn, type SaveRecord } from "./records.ts";
import { SaveError } from "./save-error.ts";
import { backupName, checkBackupPath, makeTemporaryFolder } from "./save-paths.ts";
import { SaveProcess } from "./save-process.ts";
import { type Snapshot, TICKS_PER_MINUTE } from "./thinning.ts";

type StoreLog = (level: "info" | "error", message: string) => void;

/** Past this, a disk that has fallen behind costs snapshots, and no more memory. */
const MOST_WAITING_MINUTES = 10;

/**
 * A world's records: those in its file, and those still to be written. Checkpoints that wait for the disk are merged,
 * so that their memory is bounded, and the file always holds a whole checkpoint.
 */
export class Store {
  /** A temporary store has no file until it starts its save process. */
  #file: string | undefined;
  readonly #temporary: boolean;
  readonly #node: string;
  readonly #log: StoreLog;
  readonly #turns = new TaskQueue();
  /** Distinguishes our writes from those of a host that took the lock while the save process was restarting. */
  readonly #writer = randomUUID();
  #firstWriter: string | undefined;
  #child: SaveProcess | undefined;
  /** The changes up to each full minute that waits for the disk. Each is written alone, so that its snapshot is of that tick. */
  readonly #minutes: ChangeSet[] = [];
  /** The changes after those. */
  #unwritten: ChangeSet = new Map();
  #begun = false;
  #closed = false;
  #hasWritten = false;
  #writeQueued = false;
  /** If set, it is done before the next write, to keep the world that the write would change. */
  #beforeWrite: (() => Promise<void>) | undefined;
  #lastError = "";
  #held: (readonly RecordChange[])[] | undefined;

  /** Without a file the store is temporary. Nothing is written until `begin`, so a failed start changes nothing. */
  constructor(node: string, file: string | undefined, log: StoreLog) {
    if (file !== undefined && (typeof file !== "string" || file.trim() === ""))
      throw new SaveError("--save needs a file's path, such as world.db.");
    this.#node = node;
    this.#temporary = file === undefined;
    this.#file = file && resolve(file);
    this.#log = log;
  }

  /** The world as of the last checkpoint, in a fixed order. The first call opens, locks and checks the file. */
  read(): Promise<SaveRecord[]> {
    return this.#turns.run(async () => {
      const written = this.#file ? await this.#ask((child) => child.request("read")) : [];
      const all = addChanges(new Map(), written);
      for (const changes of [...this.#minutes, this.#unwritten]) addChanges(all, changes.values());
      return recordsIn(all);
    });
  }

  /** Queues one checkpoint, and returns at once. */
  write(changes: readonly RecordChange[], tick?: number): void {
    if (this.#held) {
      this.#held.push(changes);
      return;
    }
    addChanges(this.#unwritten, changes);
    if (tick && tick % TICKS_PER_MINUTE === 0 && this.#minutes.length < MOST_WAITING_MINUTES) {
      this.#minutes.push(this.#unwritten);
      this.#unwritten = new Map();
    }
    if (!this.#begun || this.#writeQueued) return;
    this.#writeQueued = true;
    void this.#turns.run(async () => {
      this.#writeQueued = false;
      try {
        await this.#flush();
        if (this.#lastError) this.#log("info", "Saving works again, and nothing was lost.");
        this.#lastError = "";
      } catch (error) {
        const { message } = error as Error;
        if (message !== this.#lastError)
          this.#log("error", `${message} The session goes on, and is saved as soon as it can be.`);
        this.#lastError = message;
      }
    });
  }

  /** Holds back the checkpoints that come while `work` runs. It may edit their list, which is then written as one. */
  async holdWrites<T>(work: (held: (readonly RecordChange[])[]) => Promise<T>): Promise<T> {
    const held: (readonly RecordChange[])[] = [];
    this.#held = held;
    try {
      return await work(held);
    } finally {
      this.#held = undefined;
      for (const changes of held) this.write(changes);
      await this.#turns.run(async () => {});
    }
  }

  /** Deletes these records, which must be all of them, and the snapshots. The file is first copied to a backup. */
  empty(records: readonly SaveRecord[]): void {
    if (records.length > 0) {
      let copy: string | undefined;
      this.#beforeWrite = async () => {
        copy ??= await this.#copy(undefined);
        await this.#ask((child) => child.request("dropSnapshots"));
        this.#log("info", `The world begins anew, so the save was first copied to ${copy}`);
      };
    }
    this.write(records.map(([kind, key]) => [kind, key, null]));
  }

  /** Makes sure that a snapshot is taken before any later checkpoint is written. Returns a function that cancels it. */
  snapshotBeforeMigration(): Promise<() => void> {
    return this.#turns.run(async () => {
      if (this.#temporary) return () => {};
      // If this fails, the snapshot holds an earlier checkpoint, and the next write reports the error.
      if (this.#begun) await this.#flush().catch(() => {});
      const before = this.#beforeWrite;
      this.#beforeWrite = async () => {
        const tick = await this.#ask((child) => child.request("takeSnapshot", "version"));
        this.#log("info", `A mod's version has changed, so the world was first kept as the snapshot of tick ${tick}`);
      };
      return () => {
        this.#beforeWrite &&= before;
      };
    });
  }

  /** Keeps the last checkpoint as a snapshot, and returns its tick. Rejects if it cannot be written. */
  snapshotBeforeRollback(): Promise<number> {
    return this.#afterFlush(() => this.#ask((child) => child.request("takeSnapshot", "rollback")));
  }

  /** Oldest first. */
  snapshots(): Promise<Snapshot[]> {
    return this.#afterFlush(() => this.#ask((child) => child.request("snapshots")));
  }

  readSnapshot(tick: number): Promise<SaveRecord[]> {
    return this.#turns.run(() => this.#ask((child) => child.request("readSnapshot", tick)));
  }

  /** Copies the last checkpoint and the snapshots to a new file, by default beside the save. Returns its path. */
  backUp(file?: string): Promise<string> {
    return this.#afterFlush(() => this.#copy(file));
  }

  /**
   * Writes the checkpoints so far, and from now on each one as it comes. A temporary store waits for the next
   * checkpoint instead, so that a session's start does not wait for the save process.
   */
  begin(): Promise<void> {
    return this.#turns.run(async () => {
      if (this.#file) await this.#flush();
      this.#begun = true;
    });
  }

  /** Rejects if the last checkpoint cannot be written. */
  close(): Promise<void> {
    return this.#turns.run(async () => {
      try {
        if (this.#begun && !this.#temporary) await this.#flush();
      } catch (error) {
        throw new SaveError(`${(error as Error).message} The end of this session was not saved; the file is whole.`);
      } finally {
        this.#begun = false;
        this.#closed = true;
        await this.#child?.close();
        if (this.#temporary && this.#file) tryRemovePath(dirname(this.#file));
      }
    });
  }

  #afterFlush<T>(work: () => Promise<T>): Promise<T> {
    return this.#turns.run(() => this.#flush().then(work));
  }

  async #copy(file: string | undefined): Promise<string> {
    if (file === undefined && this.#temporary)
      throw new SaveError(
        "This session has no save, so a backup needs a file. At the host's console, type: backup FILE",
      );
    const copy = file === undefined ? backupName(this.#file as string) : resolve(file);
    checkBackupPath(copy);
    await this.#ask((child) => child.request("copyTo", copy));
    return copy;
  }

  async #flush(): Promise<void> {
    await this.#beforeWrite?.();
    this.#beforeWrite = undefined;
    for (let minute = this.#minutes[0]; minute; minute = this.#minutes[0]) {
      await this.#commit(minute);
      this.#minutes.shift();
    }
    const changes = this.#unwritten;
    if (changes.size === 0) return;
    this.#unwritten = new Map();
    try {
      await this.#commit(changes);
    } catch (error) {
      const next = this.#minutes[0];
      if (next) this.#minutes[0] = addChanges(changes, next.values());
      else this.#unwritten = addChanges(changes, this.#unwritten.values());
      throw error;
    }
  }

  async #commit(changes: ChangeSet): Promise<void> {
    await this.#ask((child) => child.request("write", [...changes.values()], this.#writer));
    this.#hasWritten = true;
  }

  /** If the save process has died, restarts it and asks again. Every request is safe to repeat. */
  async #ask<T>(question: (child: SaveProcess) => Promise<T>): Promise<T> {
    const child = this.#child ?? (await this.#startProcess());
    try {
      return await question(child);
    } catch (error) {
      if (!child.hasEnded) throw error;
      this.#child = undefined;
      return question(await this.#startProcess());
    }
  }

  async #startProcess(mayRetry = true): Promise<SaveProcess> {
    if (this.#closed) throw new SaveError("This session has been closed.");
    this.#file ??= join(makeTemporaryFolder(), "world.db");
    const child = new SaveProcess(this.#node, this.#file, this.#temporary);
    try {
      const writer = await child.request("open");
      this.#firstWriter ??= writer;
      if (writer !== this.#writer && (writer !== this.#firstWriter || (writer === "" && this.#hasWritten)))
        throw new SaveError(`The save ${this.#file} was changed or removed by someone else. Put this world's back.`);
    } catch (error) {
      const died = child.hasEnded;
      await child.close();
      // Ctrl-C reaches the whole process group, and kills a save process that has no signal handlers yet.
      if (died && mayRetry) return this.#startProcess(false);
      throw error;
    }
    this.#child = child;
    return child;
  }
}
