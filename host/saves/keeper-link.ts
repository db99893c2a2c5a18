import type { RecordChange, SaveRecord } from "./records.ts";

/** The requests that the save process takes, with their results. */
export interface KeeperRequests {
  /** Locks and checks the file. Returns the id of its last writer. */
  open(): string;
  read(): SaveRecord[];
  write(changes: readonly RecordChange[], writer: string): null;
  /** Returns the backup's path. */
  backUp(): string;
}

export interface ToKeeper {
  readonly name: keyof KeeperRequests;
  readonly args: readonly unknown[];
}

export type FromKeeper = { readonly value: unknown } | { readonly error: string; readonly isDamage: boolean };
