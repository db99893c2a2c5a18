import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { Fault } from "./diagnostic.ts";
import { quote } from "./wording.ts";

/** A file in UTF-8, or in the UTF-16 that its BOM names, with LF and no BOM. `file` is what diagnostics call it. */
export function decodeText(file: string, bytes: Uint8Array): string | Fault {
  const text = decodeExactly(file, bytes);
  return typeof text === "string" ? withLf(text) : text;
}

export function withLf(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** As `decodeText`, with the file's own line endings. */
export function decodeExactly(file: string, bytes: Uint8Array): string | Fault {
  const encoding = getBOMEncoding(bytes) ?? "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/^\ufeff+/, "");
    // UTF-32, and UTF-16 with no BOM, decode without an error, and give a NUL beside their first character.
    return text.slice(0, 2).includes("\0") ? notUtf8(file, "") : text;
  } catch {
    return notUtf8(file, new TextDecoder(encoding).decode(bytes).split("\ufffd", 1)[0] ?? "");
  }
}

function notUtf8(file: string, before: string): Fault {
  const lines = before.split(/\r\n?|\n/);
  return {
    code: "not-utf-8",
    message: `${quote(file.slice(file.lastIndexOf("/") + 1))} is not UTF-8 text`,
    hint: "save it as UTF-8; if it is that already, type the character at this place again",
    place: { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 },
  };
}

/** The bytes of a string that has one byte in each character, as `atob` returns. */
export function latin1Bytes(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** Tells a .gltf from a .glb, and from a model of another format that was only renamed. A blank start may be JSON. */
export function startsAsJson(bytes: Uint8Array): boolean {
  return /^\s*(\{|$)/.test(legacyHookDecode(bytes.subarray(0, 64)));
}
