import { randomUUID } from "node:crypto";
import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { decodeExactly } from "../formats/decode-text.ts";
import type { Fault } from "../formats/diagnostic.ts";
import { megabytes, quote } from "../formats/wording.ts";
import { tryRemovePath } from "../runtime/remove-path.ts";
import { readFile } from "./read-file.ts";
import { sha256 } from "./sha256.ts";
import { shownPath } from "./shown-path.ts";

/** A file that its user edits too. `revision` is the hash of its bytes, or null if there is no such file. */
export interface StoredText {
  readonly text: string;
  readonly revision: string | null;
}

interface SizeLimit {
  readonly bytes: number;
  /** The hint for a file that would be larger. */
  readonly hint: string;
}

export function readStoredText(path: string, limit: SizeLimit): StoredText | Fault {
  const bytes = readBytes(path, limit);
  if (bytes === null) return { text: "", revision: null };
  if ("code" in bytes) return bytes;
  const text = decodeExactly(shownPath(path), bytes);
  return typeof text === "string" ? { text, revision: sha256(bytes) } : text;
}

/**
 * Replaces the file in one step, in its own encoding and with its BOM and permissions, unless it is no longer at
 * `revision`: that fault has the code `changed-on-disk`. After any fault the file is as it was.
 */
export function writeStoredText(
  path: string,
  text: string,
  revision: string | null,
  limit: SizeLimit,
): StoredText | Fault {
  const name = quote(basename(path));
  const old = readUnchanged(path, revision, limit);
  if (old && "code" in old) return old;
  const bytes = encodeLike(old ?? new Uint8Array(), text);
  if (bytes.length > limit.bytes) {
    const message = `${name} would be ${megabytes(bytes.length)}, and the limit is ${megabytes(limit.bytes)}`;
    return { code: "file-too-large", message, hint: limit.hint };
  }
  let draft: string | undefined;
  try {
    // Write to a link's target, so that the link stays. Check permissions, because a rename ignores them.
    const target = old ? realpathSync(path) : path;
    if (old) accessSync(target, constants.W_OK);
    else if (!existsSync(dirname(target))) mkdirSync(dirname(target));
    draft = join(dirname(target), `.${randomUUID()}.draft`);
    writeFileSync(draft, bytes, { flag: "wx", flush: true });
    if (old) chmodSync(draft, statSync(target).mode);
    // Check again, because an editor may have saved the file during the flush.
    const latest = readUnchanged(path, revision, limit);
    if (latest && "code" in latest) return latest;
    renameSync(draft, target);
    return { text, revision: sha256(bytes) };
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error && "code" in error)) throw error;
    const hint = error.code === "ENOSPC" ? "make room on the disk" : "check its folder, its owner and its permissions";
    return { code: "unwritable-file", message: `${name} cannot be written (${error.code})`, hint };
  } finally {
    if (draft) tryRemovePath(draft);
  }
}

function encodeLike(original: Uint8Array, text: string): Uint8Array {
  const encoding = getBOMEncoding(original);
  if (!encoding) return Buffer.from(text);
  const bytes = Buffer.from(`\ufeff${text}`, encoding === "utf-8" ? encoding : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}

function readUnchanged(path: string, revision: string | null, limit: SizeLimit): Uint8Array | Fault | null {
  const bytes = readBytes(path, limit);
  if ((bytes && "code" in bytes) || (bytes && sha256(bytes)) === revision) return bytes;
  const what = bytes === null ? "removed" : revision === null ? "created" : "changed";
  const message = `${quote(basename(path))} was ${what} on disk since it was read, so nothing was written`;
  return { code: "changed-on-disk", message, hint: "read it again, and make the change anew" };
}

function readBytes(path: string, limit: SizeLimit): Uint8Array | Fault | null {
  const bytes = readFile(path, basename(path), limit.bytes);
  return "code" in bytes && bytes.code === "missing-file" ? null : bytes;
}
