import { gunzipSync } from "node:zlib";
import type { Fault } from "../../formats/diagnostic.ts";
import { megabytes, messageOf, quote } from "../../formats/wording.ts";
import type { ZipEntry } from "../sharing/read-zip.ts";
import { SHARING_LIMITS } from "../sharing/sharing-limits.ts";
import { loadTar } from "./npm-libraries.ts";

const TOP = "package/";
/** A mod at its limits, with room for each file's headers and padding. */
const MOST_BYTES = SHARING_LIMITS.inflatedBytes + SHARING_LIMITS.files * 4096;
const KINDS: Readonly<Record<string, ZipEntry["kind"]>> = { File: "file", OldFile: "file", Directory: "folder" };

export const TELL_AUTHOR = "do not trust this package; tell its author, or whoever runs the registry";

/** What lies below `package/` in a tar.gz, in the form of a zip's entries. Anything but a file or a folder counts as a link. */
export function readTarball(gzipped: Uint8Array): ZipEntry[] | Fault {
  const entries: ZipEntry[] = [];
  try {
    const tar = gunzipSync(gzipped, { maxOutputLength: MOST_BYTES });
    // The parser would inflate a second layer of gzip or zstd by itself. A tar begins with a name.
    if (!/^[ -~]{2}/.test(tar.toString("latin1", 0, 2))) throw new Error("there is no tar inside");
    const parser = new (loadTar().Parser)({ strict: true });
    parser.on("error", (error) => {
      throw error;
    });
    parser.on("entry", (entry) => {
      if (entries.length === SHARING_LIMITS.entries) throw new RangeError();
      const chunks: Buffer[] = [];
      const { path: name, size, type } = entry;
      entries.push({
        name,
        size,
        isNameGuessed: false,
        kind: KINDS[type] ?? "link",
        read: () => Buffer.concat(chunks),
      });
      entry.on("data", (chunk: Buffer) => chunks.push(chunk));
    });
    parser.end(tar);
  } catch (error) {
    if (!(error instanceof RangeError))
      return { code: "bad-archive", message: `the package is damaged: ${messageOf(error)}`, hint: TELL_AUTHOR };
    const message = `the package unpacks to over ${megabytes(MOST_BYTES)} or ${SHARING_LIMITS.entries} entries`;
    return { code: "archive-too-large", message, hint: TELL_AUTHOR };
  }
  const outside = entries.find(({ name }) => !`${name}/`.startsWith(TOP));
  if (outside)
    return { code: "unsafe-archive", message: `${quote(outside.name)} lies outside ${TOP}`, hint: TELL_AUTHOR };
  return entries.map((entry) => ({ ...entry, name: entry.name.slice(TOP.length) }));
}
