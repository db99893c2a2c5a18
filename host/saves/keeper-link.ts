import type { RecordChange, SaveRecord } from "./records.ts";

/** What the supervisor can ask of the keeper, and the answers. */
export interface KeeperRequests {
  /** Locks and checks the file. Answers who wrote it last. */
  open(): string;
  read(): SaveRecord[];
  write(changes: readonly RecordChange[], writer: string): null;
  /** Answers the copy's path. */
  backUp(): string;
}

export interface ToKeeper {
  readonly name: keyof KeeperRequests;
  readonly args: readonly unknown[];
}

export type FromKeeper = { readonly value: unknown } | { readonly error: string; readonly isDamage: boolean };
