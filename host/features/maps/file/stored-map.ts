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
import { CONTENT_LIMITS } from "../../../content/content-limits.ts";
import { readFile } from "../../../content/read-file.ts";
import { sha256 } from "../../../content/sha256.ts";
import { shownPath } from "../../../content/shown-path.ts";
import { decodeExactly } from "../../../formats/decode-text.ts";
import type { Fault } from "../../../formats/diagnostic.ts";
import { megabytes, quote } from "../../../formats/wording.ts";
import { tryRemovePath } from "../../../runtime/remove-path.ts";
import type { MapVersion } from "./map-file.ts";

export function readStoredMap(path: string): MapVersion | Fault {
  const bytes = readBytes(path);
  if (bytes === null) return { text: "", revision: null };
  if ("code" in bytes) return bytes;
  const text = decodeExactly(shownPath(path), bytes);
  return typeof text === "string" ? { text, revision: sha256(bytes) } : text;
}

/**
 * Replaces the file in one step, in its own encoding and with its BOM and permissions, unless it is no longer at
 * `revision`: that fault has the code `changed-on-disk`. After any fault the file is as it was.
 */
export function writeStoredMap(path: string, text: string, revision: string | null): MapVersion | Fault {
  const name = quote(basename(path));
  const old = readUnchanged(path, revision);
  if (old && "code" in old) return old;
  const bytes = encodeLike(old ?? new Uint8Array(), text);
  if (bytes.length > CONTENT_LIMITS.mapBytes) {
    const message = `${name} would be ${megabytes(bytes.length)}, and the limit is ${megabytes(CONTENT_LIMITS.mapBytes)}`;
    return { code: "file-too-large", message, hint: "remove some props, or split the map" };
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
    const latest = readUnchanged(path, revision);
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

function readUnchanged(path: string, revision: string | null): Uint8Array | Fault | null {
  const bytes = readBytes(path);
  if ((bytes && "code" in bytes) || (bytes && sha256(bytes)) === revision) return bytes;
  const what = bytes === null ? "removed" : revision === null ? "created" : "changed";
  const message = `${quote(basename(path))} was ${what} on disk since it was read, so nothing was written`;
  return { code: "changed-on-disk", message, hint: "read it again, and make the change anew" };
}

function readBytes(path: string): Uint8Array | Fault | null {
  const bytes = readFile(path, basename(path), CONTENT_LIMITS.mapBytes);
  return "code" in bytes && bytes.code === "missing-file" ? null : bytes;
}
