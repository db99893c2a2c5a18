import { randomUUID } from "node:crypto";
import { closeSync, openSync, readdirSync, readSync, renameSync, statSync, writeFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt } from "./attempt.ts";
import { tryRemovePath } from "./remove-path.ts";

export interface CacheLimits {
  readonly bytes: number;
  readonly files: number;
}

/** Some file systems round times to two seconds, so a file this new could be written again and keep its times. */
export const TIMESTAMP_STEP_MS = 2000;

/** The ending of a file that is being written, and will be renamed once it is whole. */
export const DRAFT = ".tmp";
/** A draft as old as this was left by a process that died. */
const DRAFT_LIFE_MS = 60 * 60 * 1000;

/**
 * Records a use in the time of modification, since many file systems keep no time of access. A confined process may not
 * set a file's times, so this writes the first byte again.
 */
export function markUsed(path: string): void {
  const fd = attempt(() => openSync(path, "r+"));
  if (fd === undefined) return;
  const first = new Uint8Array(1);
  attempt(() => writeSync(fd, first, 0, readSync(fd, first, 0, 1, 0), 0));
  closeSync(fd);
}

/**
 * Deletes the least recently used files of a cache until it is within its limits, but none that is named in `inUse`.
 * It takes no lock, so a reader must treat a file that has gone as one that was never cached. Errors are ignored: another
 * process may have deleted a file or hold it open, and the cache may be read-only.
 */
export function pruneCache(folder: string, limits: CacheLimits, inUse: ReadonlySet<string>): void {
  const found = (attempt(() => readdirSync(folder)) ?? []).flatMap((name) => {
    const stats = attempt(() => statSync(join(folder, name)));
    return stats?.isFile() ? [{ name, size: stats.size, used: stats.mtimeMs }] : [];
  });
  const remove = (name: string) => tryRemovePath(join(folder, name));
  for (const { name, used } of found) if (name.endsWith(DRAFT) && used < Date.now() - DRAFT_LIFE_MS) remove(name);

  const entries = found.filter(({ name }) => !name.endsWith(DRAFT)).sort((a, b) => a.used - b.used);
  let bytes = entries.reduce((sum, { size }) => sum + size, 0);
  let files = entries.length;
  for (const { name, size } of entries) {
    if (bytes <= limits.bytes && files <= limits.files) return;
    if (inUse.has(name)) continue;
    remove(name);
    bytes -= size;
    files--;
  }
}

/** Writes a file in one step, so that no reader sees a part of it. A link at `path` is replaced, not followed. */
export function replaceFile(path: string, data: string | Uint8Array, { flush = false } = {}): void {
  const draft = join(dirname(path), `.${randomUUID()}${DRAFT}`);
  try {
    writeFileSync(draft, data, { flag: "wx", flush });
    renameSync(draft, path);
  } finally {
    tryRemovePath(draft);
  }
}
