import { spawn } from "node:child_process";
import { CHANNEL_STDIO } from "../runtime/channel.ts";
import { ChildHandle } from "../runtime/child-handle.ts";
import { distFile } from "../runtime/package-paths.ts";
import type { RecordChange, SaveRecord } from "./records.ts";
import { DamagedSaveError, SaveError } from "./save-error.ts";
import type { Snapshot, SnapshotReason } from "./thinning.ts";

/** The requests that the save process takes, with their results. */
export interface SaveRequests {
  /** Locks and checks the file. Returns the id of its last writer. */
  open(): string;
  read(): SaveRecord[];
  write(changes: readonly RecordChange[], writer: string): null;
  snapshots(): Snapshot[];
  readSnapshot(tick: number): SaveRecord[];
  /** Returns the snapshot's tick. */
  takeSnapshot(reason: SnapshotReason): number;
  dropSnapshots(): null;
  copyTo(file: string): null;
}

export interface ToSaveProcess {
  readonly name: keyof SaveRequests;
  readonly args: readonly unknown[];
}

export type FromSaveProcess = { readonly value: unknown } | { readonly error: string; readonly isDamage: boolean };

/** The supervisor's handle on the process that holds a save file. Closing it unlocks the file. */
export class SaveProcess extends ChildHandle<FromSaveProcess, ToSaveProcess> {
  constructor(node: string, file: string, temporary: boolean) {
    const { NODE_OPTIONS, ...env } = process.env;
    const args = [distFile("saves.js"), file, temporary ? "temporary" : "kept"];
    super(spawn(node, args, { env, stdio: ["ignore", "ignore", "ignore", CHANNEL_STDIO], windowsHide: true }), {
      ended: (how) =>
        new SaveError(
          `The process that writes the save ${file} ended (${how}). Check that the machine has memory to spare.`,
        ),
    });
  }

  async request<Name extends keyof SaveRequests>(
    name: Name,
    ...args: Parameters<SaveRequests[Name]>
  ): Promise<ReturnType<SaveRequests[Name]>> {
    const answer = await this.send<FromSaveProcess>({ name, args });
    if ("error" in answer) throw new (answer.isDamage ? DamagedSaveError : SaveError)(answer.error);
    return answer.value as ReturnType<SaveRequests[Name]>;
  }
}
