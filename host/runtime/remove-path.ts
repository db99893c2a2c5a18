import { lstatSync, readdirSync, rmdirSync, unlinkSync } from "node:fs";
import { join } from "node:path";

/**
 * Removes a file, a link or a whole folder, if it is there. It replaces `rmSync`, which on Windows, from Node 23 to
 * 24.13.0, does nothing or aborts the process when the path is not ASCII (nodejs/node#56049).
 */
export function removePath(path: string): void {
  try {
    if (lstatSync(path).isDirectory()) {
      for (const name of readdirSync(path)) removePath(join(path, name));
      rmdirSync(path);
    } else unlinkSync(path);
  } catch (error) {
    if (!["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
}

/** What Windows answers while a virus scanner, or a process that is ending, still has a file open. */
const TRANSIENT_FAULTS = ["EBUSY", "EMFILE", "ENFILE", "ENOTEMPTY", "EPERM"];
const RETRY_MS = 100;

/** `removePath` for cleaning up. It never throws, since that would hide the result or the error of the work itself. */
export function tryRemovePath(path: string, { maxRetries = 0 } = {}): void {
  for (let retries = 0; ; retries++) {
    try {
      removePath(path);
      return;
    } catch (error) {
      if (retries >= maxRetries || !TRANSIENT_FAULTS.includes((error as NodeJS.ErrnoException).code ?? "")) return;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS * (retries + 1));
    }
  }
}
