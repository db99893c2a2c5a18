import { existsSync, lstatSync, mkdtempSync, readdirSync, renameSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { attempt } from "../runtime/attempt.ts";
import { isRunning } from "../runtime/is-running.ts";
import { removePath } from "../runtime/remove-path.ts";
import { explain, SaveError } from "./save-error.ts";

/** A host in another container may share the folder, and its process cannot be seen from here. */
const ABANDONED_MS = 60 * 60 * 1000;

/** Creates the folder of a temporary save, and removes those left by hosts that were killed. */
export function makeTemporaryFolder(): string {
  const parent = tmpdir();
  // A failed clean-up must not stop the start.
  attempt(() => {
    for (const name of readdirSync(parent)) {
      const pid = /^modyard-world-(\d+)-\w{6}$/.exec(name)?.[1];
      if (pid && !isRunning(Number(pid)) && isAbandoned(join(parent, name))) removePath(join(parent, name));
    }
  });
  return mkdtempSync(join(parent, `modyard-world-${process.pid}-`));
}

/** The path at which this process writes a new file before naming it. Removes the drafts of killed processes. */
export function makeDraftPath(file: string): string {
  const prefix = `${basename(file)}.`;
  for (const name of readdirSync(dirname(file))) {
    const pid = name.startsWith(prefix) && /^(\d+)\.draft$/.exec(name.slice(prefix.length))?.[1];
    if (pid && (Number(pid) === process.pid || !isRunning(Number(pid)))) removePath(join(dirname(file), name));
  }
  return `${file}.${process.pid}.draft`;
}

function isAbandoned(folder: string): boolean {
  const { uid, mtimeMs } = lstatSync(folder);
  const written = lstatSync(join(folder, "world.db"), { throwIfNoEntry: false })?.mtimeMs ?? mtimeMs;
  return uid === (process.getuid?.() ?? uid) && Date.now() - written > ABANDONED_MS;
}

/** The first free name for a backup of a save. */
export function backupName(file: string): string {
  let number = 1;
  while (existsSync(numberedBackup(file, number))) number++;
  return numberedBackup(file, number);
}

export function numberedBackup(file: string, number: number): string {
  return `${file}.${number}.bak`;
}

/** Throws unless a backup can have this path. */
export function checkBackupPath(file: string): void {
  const folder = dirname(file);
  if (!attempt(() => statSync(folder))?.isDirectory())
    throw new SaveError(`The backup ${file} cannot be made: there is no folder ${folder}. Make it, or mend the path.`);
  if (attempt(() => lstatSync(file)))
    throw new SaveError(`${file} exists already, and is left as it is. Give the backup a new file's name.`);
  if (file.endsWith("-journal"))
    throw new SaveError(`SQLite would take ${file} for a save's journal, and delete it. Give the backup another name.`);
}

/** Renames a save that cannot be read, and so cannot be copied, to a backup name. Returns that name. */
export function moveToBackup(file: string): string {
  const backup = backupName(file);
  try {
    renameSync(file, backup);
    // Repairing the save may need its journal.
    if (existsSync(`${file}-journal`)) renameSync(`${file}-journal`, `${backup}-journal`);
  } catch (error) {
    throw explain(file, error);
  }
  return backup;
}
