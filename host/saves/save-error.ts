/** A save cannot be opened or written. The message names the file and the remedy. */
export class SaveError extends Error {
  override readonly name = "SaveError";
}

/** No version of Modyard can read the file as it is. */
export class DamagedSaveError extends SaveError {}

export function damaged(file: string, how: string): SaveError {
  return new DamagedSaveError(
    `The save ${file} is damaged: ${how}. It was left as it is. Put a backup in its place, or give --save another file.`,
  );
}

export function inUse(file: string): SaveError {
  return new SaveError(
    `The save ${file} is in use by another host, or is open in another program. Close that one, give --save another file, or host with --no-save.`,
  );
}

const SQLITE = { busy: 5, locked: 6, readOnly: 8, corrupt: 11, full: 13, cannotOpen: 14, notADatabase: 26 };
const SQLITE_IOERR_WRITE = 778;

/** Turns an SQLite or system error into a `SaveError`. */
export function explain(file: string, error: unknown): SaveError {
  if (error instanceof SaveError) return error;
  const { errcode = 0, code = "", message } = error as NodeJS.ErrnoException & { errcode?: number };
  const kind = errcode & 0xff;
  if (kind === SQLITE.busy || kind === SQLITE.locked) return inUse(file);
  if (kind === SQLITE.corrupt || kind === SQLITE.notADatabase) return damaged(file, message);
  if (kind === SQLITE.full || errcode === SQLITE_IOERR_WRITE || ["ENOSPC", "EDQUOT", "EFBIG"].includes(code))
    return new SaveError(`The save ${file} cannot be written: the disk is full, or refuses more. Free some space.`);
  if (kind === SQLITE.readOnly || kind === SQLITE.cannotOpen || ["EACCES", "EPERM", "EROFS"].includes(code))
    return new SaveError(
      `The save ${file} cannot be written. Allow this user to read and write it and its folder, give --save another file, or host with --no-save.`,
    );
  return new SaveError(`The save ${file} cannot be used: ${message}. Check the path and the disk.`);
}
