import { isUtf8 } from "node:buffer";
import { crc32, inflateRawSync } from "node:zlib";
import type { Fault } from "../../formats/diagnostic.ts";
import { quote } from "../../formats/wording.ts";
import { SHARING_LIMITS } from "./sharing-limits.ts";

export interface Zip {
  readonly entries: readonly ZipEntry[];
  readonly comment: string;
}

export interface ZipEntry {
  /** As the archive spells it: not yet safe as a path. */
  readonly name: string;
  /** The name is in a code page that the archive does not state. */
  readonly isNameGuessed: boolean;
  readonly kind: "file" | "folder" | "link";
  /** What the archive claims. `read` never inflates past it. */
  readonly size: number;
  read(): Uint8Array | Fault;
}

const END = Buffer.from("PK\x05\x06");
const END_BYTES = 22;
const ZIP64_LOCATOR = 0x07064b50;
const DIRECTORY_ENTRY = 0x02014b50;
const LOCAL_ENTRY = 0x04034b50;
const IN_ZIP64_FIELD = 0xffffffff;
const ZIP64_FIELD = 0x0001;
const UNICODE_PATH_FIELD = 0x7075;
const STORED = 0;
const DEFLATED = 8;

/**
 * Lists a zip from its directory, and inflates nothing. fflate writes our archives, but its reader shows neither links
 * nor checksums, and inflates on past the size that an entry claims.
 */
export function readZip(zip: Buffer): Zip | Fault {
  const end = zip.lastIndexOf(END, -END_BYTES);
  if (end < 0 || zip.length < END_BYTES) {
    if (zip.toString("latin1", 0, 2) === "PK") return damaged("the archive is cut short");
    return { code: "bad-archive", message: "this is not a zip archive", hint: 'make one with "modyard pack"' };
  }
  try {
    return readDirectory(zip, end);
  } catch (error) {
    if (error instanceof RangeError) return damaged("the archive's list of files is damaged");
    throw error;
  }
}

function readDirectory(zip: Buffer, end: number): Zip | Fault {
  const long = (at: number) => Number(zip.readBigUInt64LE(at));
  const isZip64 = end >= 20 && zip.readUInt32LE(end - 20) === ZIP64_LOCATOR;
  if (isZip64 ? zip.readUInt32LE(end - 4) > 1 : zip.readUInt16LE(end + 4) > 0) {
    return { code: "bad-archive", message: "this is one part of a split archive", hint: "zip it again as one file" };
  }
  const end64 = isZip64 ? long(end - 12) : null;
  const count = end64 === null ? zip.readUInt16LE(end + 10) : long(end64 + 32);
  const entries: ZipEntry[] = [];
  let at = end64 === null ? zip.readUInt32LE(end + 16) : long(end64 + 48);
  let allPacked = 0;
  // Writers without Zip64 let the count wrap at 65,536, so entries past it are read too.
  while (entries.length < count || zip.readUInt32LE(at) === DIRECTORY_ENTRY) {
    if (Math.max(count, entries.length + 1) > SHARING_LIMITS.entries) {
      const message = `the archive has more entries than the limit of ${SHARING_LIMITS.entries}`;
      return { code: "archive-too-large", message, hint: 'leave out .git and node_modules, as "modyard pack" does' };
    }
    if (zip.readUInt32LE(at) !== DIRECTORY_ENTRY) throw new RangeError();
    const extra = at + 46 + zip.readUInt16LE(at + 28);
    const comment = extra + zip.readUInt16LE(at + 30);
    const fields = zip.subarray(extra, comment);
    const { name, isNameGuessed } = decodeName(zip.subarray(at + 46, extra), findField(fields, UNICODE_PATH_FIELD));
    let widened = 0;
    const widen = (value: number): number =>
      value === IN_ZIP64_FIELD ? Number(findField(fields, ZIP64_FIELD).readBigUInt64LE(8 * widened++)) : value;
    const size = widen(zip.readUInt32LE(at + 24));
    const packed = widen(zip.readUInt32LE(at + 20));
    const header = widen(zip.readUInt32LE(at + 42));
    // Entries that overlap would have the same bytes inflated again and again.
    allPacked += packed;
    if (allPacked > zip.length || zip.readUInt32LE(header) !== LOCAL_ENTRY) throw new RangeError();
    const start = header + 30 + zip.readUInt16LE(header + 26) + zip.readUInt16LE(header + 28);
    const stored: Stored = {
      name,
      size,
      data: zip.subarray(start, start + packed),
      encrypted: (zip.readUInt16LE(at + 8) & 1) === 1,
      method: zip.readUInt16LE(at + 10),
      checksum: zip.readUInt32LE(at + 16),
    };
    const kind = kindOf(name, zip.readUInt32LE(at + 38));
    entries.push({ name, isNameGuessed, size, kind, read: () => inflate(stored) });
    at = comment + zip.readUInt16LE(at + 32);
  }
  return { entries, comment: zip.toString("latin1", end + END_BYTES, end + END_BYTES + zip.readUInt16LE(end + 20)) };
}

/** The data of one of an entry's extra fields; empty if it has no such field. */
function findField(fields: Buffer, id: number): Buffer {
  let at = 0;
  while (at + 4 <= fields.length) {
    const next = at + 4 + fields.readUInt16LE(at + 2);
    if (fields.readUInt16LE(at) === id) return fields.subarray(at + 4, next);
    at = next;
  }
  return fields.subarray(0, 0);
}

interface Stored {
  readonly name: string;
  readonly size: number;
  readonly data: Buffer;
  readonly encrypted: boolean;
  readonly method: number;
  readonly checksum: number;
}

function inflate({ name, size, data, encrypted, method, checksum }: Stored): Uint8Array | Fault {
  if (encrypted || (method !== STORED && method !== DEFLATED)) {
    const message = `${quote(name)} is ${encrypted ? "encrypted" : "compressed by a method other than Deflate"}`;
    return { code: "bad-archive", message, hint: "zip it again with the default settings and no password" };
  }
  try {
    const bytes = method === STORED || data.length === 0 ? data : inflateRawSync(data, { maxOutputLength: size || 1 });
    if (bytes.length === size && crc32(bytes) === checksum) return bytes;
  } catch (error) {
    if (error instanceof RangeError) return damaged(`${quote(name)} inflates past the ${size} bytes that it claims`);
  }
  return damaged(`${quote(name)} is damaged`);
}

/** The upper half of the attributes is a Unix mode, and 0x10 is how DOS marks a folder. */
function kindOf(name: string, attributes: number): ZipEntry["kind"] {
  const type = (attributes >>> 16) & 0o170000;
  if (type === 0o120000) return "link";
  return type === 0o040000 || attributes & 0x10 || /[/\\]$/.test(name) ? "folder" : "file";
}

/** The upper half of code page 437, which is the zip format's default. */
const CP437 =
  "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐" +
  "└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0";

/**
 * `unicodePath` has a version, the checksum of the name that it was made for, and that name in UTF-8. macOS writes UTF-8
 * without setting the flag for it, so the bytes decide.
 */
function decodeName(stored: Buffer, unicodePath: Buffer): Pick<ZipEntry, "name" | "isNameGuessed"> {
  const isCurrent = unicodePath.length > 5 && unicodePath[0] === 1 && unicodePath.readUInt32LE(1) === crc32(stored);
  const bytes = isCurrent ? unicodePath.subarray(5) : stored;
  if (isUtf8(bytes)) return { name: bytes.toString(), isNameGuessed: false };
  const name = Array.from(stored, (byte) => CP437[byte - 128] ?? String.fromCharCode(byte)).join("");
  return { name, isNameGuessed: true };
}

function damaged(message: string): Fault {
  return { code: "bad-archive", message, hint: "download it again, or ask its author for another" };
}
