import { zipSync } from "fflate";
import { compareText } from "../../content/names.ts";

/** At the top of an archive that we made: `{ format, id, version, needs? }`. Each mod lies beside it, in `<author>/<mod>/`. */
export const LABEL = "modyard-pack.json";
export const ARCHIVE_FORMAT = 1;

/** A mod's files, by their paths within it. */
export type ArchiveFiles = ReadonlyMap<string, Uint8Array>;

const UNIX = 3;
const PLAIN_FILE = 0o100644;

export interface PackedMod {
  readonly id: string;
  readonly version: string;
  readonly files: ArchiveFiles;
}

/** The paths and contents of an archive of a mod, and of any mods that go with it, in their order. */
export function archiveEntries(mod: PackedMod, needs: readonly PackedMod[] = []): [string, Uint8Array][] {
  const { id, version } = mod;
  const label = { format: ARCHIVE_FORMAT, id, version, ...(needs.length > 0 && { needs: needs.map(({ id }) => id) }) };
  const files = [mod, ...needs].flatMap(({ id, files }) =>
    [...files].map(([path, bytes]): [string, Uint8Array] => [`${id.replace(":", "/")}/${path}`, bytes]),
  );
  return [[LABEL, Buffer.from(`${JSON.stringify(label, null, 2)}\n`)], ...files.sort(([a], [b]) => compareText(a, b))];
}

/** The same files give the same bytes, whatever their order, times and modes, and in every time zone. */
export function writeArchive(entries: readonly (readonly [string, Uint8Array])[]): Uint8Array {
  // A zip holds local time, so the date is made in local time too.
  return zipSync(Object.fromEntries(entries), {
    level: 9,
    mtime: new Date(2000, 0, 1, 12),
    os: UNIX,
    attrs: PLAIN_FILE * 0x10000,
  });
}
