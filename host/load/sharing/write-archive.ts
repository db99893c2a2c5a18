import { type Zippable, zipSync } from "fflate";
import { compareText } from "../../content/names.ts";

/** At the top of an archive that we made: `{ format, id, version }`. The mod lies beside it, in `<author>/<mod>/`. */
export const LABEL = "modyard-pack.json";
export const ARCHIVE_FORMAT = 1;

/** A mod's files, by their paths within it. */
export type ArchiveFiles = ReadonlyMap<string, Uint8Array>;

const UNIX = 3;
const PLAIN_FILE = 0o100644;

/** The same files give the same bytes, whatever their order, times and modes, and in every time zone. */
export function writeArchive(id: string, version: string, files: ArchiveFiles): Uint8Array {
  const label = `${JSON.stringify({ format: ARCHIVE_FORMAT, id, version }, null, 2)}\n`;
  const entries: Zippable = { [LABEL]: Buffer.from(label) };
  for (const [path, bytes] of [...files].sort(([a], [b]) => compareText(a, b))) {
    entries[`${id.replace(":", "/")}/${path}`] = bytes;
  }
  // A zip holds local time, so the date is made in local time too.
  return zipSync(entries, { level: 9, mtime: new Date(2000, 0, 1, 12), os: UNIX, attrs: PLAIN_FILE * 0x10000 });
}
