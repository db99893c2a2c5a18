import { existsSync, renameSync } from "node:fs";
import { explain } from "./save-error.ts";

/** The first free name for a backup of a save. */
export function backupName(file: string): string {
  let number = 1;
  while (existsSync(`${file}.${number}.bak`)) number++;
  return `${file}.${number}.bak`;
}

/** For a save that cannot be read, and so cannot be copied. Returns its new name. */
export function moveToBackup(file: string): string {
  const backup = backupName(file);
  try {
    renameSync(file, backup);
    // A repair may need the journal.
    if (existsSync(`${file}-journal`)) renameSync(`${file}-journal`, `${backup}-journal`);
  } catch (error) {
    throw explain(file, error);
  }
  return backup;
}
