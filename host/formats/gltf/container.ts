import { decodeText, startsAsJson } from "../decode-text.ts";
import { parseJson } from "../json-document.ts";
import { EXPORT_AGAIN, type Faults } from "./faults.ts";

const HEADER_BYTES = 12;
const CHUNK_HEADER_BYTES = 8;
const JSON_CHUNK = 0x4e4f534a;
const BINARY_CHUNK = 0x004e4942;

export const COPY_AGAIN = "copy or export it again: it was cut short";
export const PULL_LFS = "run `git lfs pull` to fetch the real file";

/**
 * Splits a model into its JSON and, for a .glb, its binary buffer. As in three.js, the first bytes decide the form, and
 * the file's name does not.
 */
export function openContainer(bytes: Uint8Array, faults: Faults): { json: unknown; binary: Uint8Array | null } {
  if (startsWith(bytes, "glTF")) return openBinary(bytes, faults);
  if (isLfsPointer(bytes)) throw faults.fatal("lfs-pointer", [], "this is a Git LFS pointer, not a model", PULL_LFS);
  if (!startsAsJson(bytes)) {
    throw faults.fatal("not-gltf", [], "this is not a glTF file", `${EXPORT_AGAIN}; renaming it does not convert it`);
  }
  const text = decodeText(faults.file, bytes);
  if (typeof text !== "string") throw faults.refuse(text);
  if (text.trim() === "") throw faults.fatal("truncated-file", [], "the file is empty", COPY_AGAIN);
  faults.locateIn(text);
  return { json: parse(text, faults), binary: null };
}

export function isLfsPointer(bytes: Uint8Array): boolean {
  return startsWith(bytes, "version https://git-lfs");
}

function openBinary(bytes: Uint8Array, faults: Faults): { json: unknown; binary: Uint8Array | null } {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const need = (length: number): void => {
    if (length <= bytes.length) return;
    throw faults.fatal("truncated-file", [], `the file has ${bytes.length} bytes and needs ${length}`, COPY_AGAIN);
  };
  need(HEADER_BYTES);
  const version = view.getUint32(4, true);
  if (version !== 2) throw faults.fatal("gltf-version", [], `this is glTF ${version}, not 2.0`, EXPORT_AGAIN);
  const length = view.getUint32(8, true);
  need(length);

  let text: Uint8Array | null = null;
  let binary: Uint8Array | null = null;
  for (let at = HEADER_BYTES; at + CHUNK_HEADER_BYTES <= length; ) {
    const start = at + CHUNK_HEADER_BYTES;
    const type = view.getUint32(at + 4, true);
    at = start + view.getUint32(at, true);
    need(at);
    // Readers disagree on which of two would count, and the browser must load what was checked here.
    if ((type === JSON_CHUNK && text) || (type === BINARY_CHUNK && binary)) {
      throw faults.invalid([], "has two chunks of one kind");
    }
    if (type === JSON_CHUNK) text = bytes.subarray(start, at);
    if (type === BINARY_CHUNK) binary = bytes.subarray(start, at);
  }
  if (!text) throw faults.invalid([], "has no JSON chunk");
  return { json: parse(new TextDecoder().decode(text), faults), binary };
}

function parse(text: string, faults: Faults): unknown {
  const parsed = parseJson(text);
  if ("value" in parsed) return parsed.value;
  if (parsed.cutOff) throw faults.fatal("truncated-file", parsed.offset, "the JSON ends too soon", COPY_AGAIN);
  const hint = `look for a stray comma, a comment or a NaN, or ${EXPORT_AGAIN}`;
  throw faults.fatal("invalid-json", parsed.offset, "this is not valid JSON", hint);
}

function startsWith(bytes: Uint8Array, ascii: string): boolean {
  return String.fromCharCode(...bytes.subarray(0, ascii.length)) === ascii;
}
