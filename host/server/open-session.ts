import { resolve } from "node:path";
import { plainText } from "../formats/plain-text.ts";
import { DamagedSaveError, SaveError } from "../saves/save-error.ts";
import { moveToBackup } from "../saves/save-paths.ts";
import { HostSession, type OpenSessionOptions } from "./session.ts";

/** As `HostSession.open`, but with `fresh` a damaged save is moved to a backup, and does not stop the start. */
export async function openSession(options: OpenSessionOptions): Promise<HostSession> {
  try {
    return await HostSession.open(options);
  } catch (error) {
    if (!(error instanceof DamagedSaveError && options.save)) throw error;
    if (!options.fresh) throw new SaveError(`${error.message} To move it to a backup and begin anew, add --fresh.`);
    const backup = moveToBackup(resolve(options.save));
    const message = plainText(`The world begins anew. The save could not be read, so it was moved to ${backup}`);
    options.onLog({ mod: "", level: "warn", message, tick: 0 });
    return HostSession.open(options);
  }
}
