import { existsSync, renameSync } from "node:fs";
import { explain } from "./save-error.ts";

/** The first free name for a backup of a save. */
export function backupName(file: string): string {
  let number = 1;
  while (existsSync(`${file}.${number}.bak`)) number++;
  return `${file}.${number}.bak`;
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
