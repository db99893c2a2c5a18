import type { SaveRecord } from "../../saves/records.ts";
import type { Store } from "../../saves/store.ts";
import type { Snapshot } from "../../saves/thinning.ts";
import type { Rollback, RollbackOptions } from "./roll-back-store.ts";

export interface SaveContents {
  readonly records: readonly SaveRecord[];
  /** Oldest first. */
  readonly snapshots: readonly Snapshot[];
}

/** What `modyard save` does with a save. The host that has it open does the same for it. */
export interface SaveOperations {
  /** Returns the backup's path. */
  backup(file?: string): Promise<string>;
  inspect(): Promise<SaveContents>;
  rollback(options: RollbackOptions): Promise<Rollback>;
}

export async function contentsOf(store: Store): Promise<SaveContents> {
  return { snapshots: await store.snapshots(), records: await store.read() };
}
