import { accessSync, closeSync, constants, lstatSync, openSync, readSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { DamagedSaveError, damaged, SaveError } from "./save-error.ts";

/** SQLite's `application_id`: "MYRD". */
export const APPLICATION_ID = 0x4d595244;
/** SQLite's `user_version`. It covers the tables and the forms of the records in them. */
export const SAVE_VERSION = 2;

const HEADER = { bytes: 100, magic: "SQLite format 3\0", versionAt: 60, applicationAt: 68 } as const;

/**
 * Returns whether the save exists. Throws unless it is a Modyard save or can be created. The header is read without
 * SQLite, which may write to a file just by opening it.
 */
export function checkHeader(file: string): boolean {
  const folder = dirname(file);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new SaveError(`The save ${file} cannot be made: there is no folder ${folder}. Make it, or mend the path.`);
  accessSync(folder, constants.W_OK);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats && lstatSync(file, { throwIfNoEntry: false }))
    throw new SaveError(
      `${file} is a link to a file that is not there. Mend the link, or give --save that file's path.`,
    );
  if (!stats) return false;
  if (!stats.isFile())
    throw new SaveError(`${file} is not a file. Give --save a file's path, such as one that ends in world.db.`);
  if (stats.size === 0)
    throw new DamagedSaveError(
      `${file} is empty, so it is not a save. Put a backup in its place, or delete it to begin a new world there.`,
    );

  const header = Buffer.alloc(HEADER.bytes);
  const fd = openSync(file, "r+");
  try {
    readSync(fd, header, 0, HEADER.bytes, 0);
  } finally {
    closeSync(fd);
  }
  const isSqlite = header.toString("latin1", 0, HEADER.magic.length) === HEADER.magic;
  if (isSqlite && stats.size < HEADER.bytes) throw damaged(file, "it is cut short");
  const refusal = "It was left as it is. Give --save another file.";
  if (!isSqlite) throw new DamagedSaveError(`${file} is not a Modyard save, or is damaged. ${refusal}`);
  if (header.readUInt32BE(HEADER.applicationAt) !== APPLICATION_ID)
    throw new SaveError(`${file} is an SQLite database, but not a Modyard save. ${refusal}`);
  const version = header.readUInt32BE(HEADER.versionAt);
  if (version > SAVE_VERSION)
    throw new SaveError(
      `The save ${file} is from a newer Modyard: its format is ${version}, and this one reads up to ${SAVE_VERSION}. It was left as it is. Update Modyard.`,
    );
  return true;
}
