import { attempt } from "../../runtime/attempt.ts";
import { quote } from "../wording.ts";
import type { RonValue } from "./ron-value.ts";
import type { Scanner } from "./scanner.ts";

const OPENING = /(b?)(?:r(#*)"|(["']))/y;
const PLAIN = { '"': /[^"\\]+/y, "'": /[^'\\]+/y } as const;
/** `\u0041`, `\b` and `\f` are what RON's early versions wrote. */
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u\{([\da-fA-F]{1,6})\}|u([\da-fA-F]{4})|(['"\\nrt0bf]))/y;
const SHORT: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", 0: "\0", b: "\b", f: "\f" };

/** Text, or the byte of a `\x` escape past ASCII, which is only part of a character. */
type Piece = string | number;

/** The string, byte string, character or byte at the position, if one begins there. */
export function scanText(scanner: Scanner): RonValue | undefined {
  const start = scanner.at;
  const opening = scanner.match(OPENING);
  if (!opening) return undefined;
  const [, isBytes, hashes, mark] = opening;
  const pieces = mark === '"' || mark === "'" ? scanPieces(scanner, start, mark) : [scanRaw(scanner, start, hashes)];
  const extent = { start, end: scanner.at };
  if (mark !== "'") {
    if (isBytes) return { kind: "bytes", value: bytesOf(pieces), ...extent };
    const value = textOf(pieces);
    if (value !== undefined) return { kind: "string", value, ...extent };
    return scanner.fail(
      start,
      "the \\x escapes in this text are not UTF-8",
      'write \\u{e9}, or a byte string: b"\\xe9"',
    );
  }
  if (isBytes) {
    const [byte, more] = bytesOf(pieces);
    if (byte !== undefined && more === undefined) return { kind: "integer", value: BigInt(byte), ...extent };
    return scanner.fail(start, "a byte is one ASCII character or one \\x escape", 'write a byte string as b"..."');
  }
  const value = textOf(pieces) ?? "";
  if (/^.$/su.test(value)) return { kind: "char", value, ...extent };
  return scanner.fail(start, "single quotes hold one character", 'put text in double quotes (")');
}

function scanRaw(scanner: Scanner, start: number, hashes = ""): string {
  const from = scanner.at;
  const to = scanner.text.indexOf(`"${hashes}`, from);
  if (to < 0) scanner.fail(start, "this raw text is never closed", 'end it with a " and as many "#" as it began with');
  scanner.at = to + 1 + hashes.length;
  return scanner.text.slice(from, to);
}

function scanPieces(scanner: Scanner, start: number, mark: keyof typeof PLAIN): Piece[] {
  // RON's own reader takes ''' as an apostrophe.
  if (mark === "'" && scanner.take("''")) return ["'"];
  const pieces: Piece[] = [];
  while (!scanner.take(mark)) {
    if (scanner.next === "") scanner.fail(start, "this text is never closed", `end it with ${mark}`);
    pieces.push(scanner.match(PLAIN[mark])?.[0] ?? scanEscape(scanner));
  }
  return pieces;
}

function scanEscape(scanner: Scanner): Piece {
  const start = scanner.at;
  const [, byte, braced, bare, short] = scanner.match(ESCAPE) ?? [];
  if (short) return SHORT[short] ?? short;
  const code = Number.parseInt(byte ?? braced ?? bare ?? "", 16);
  if (byte && code > 0x7f) return code;
  if (code < 0xd800 || (code > 0xdfff && code <= 0x10ffff)) return String.fromCodePoint(code);
  scanner.at = Math.max(scanner.at, start + 2);
  const message = `${quote(scanner.text.slice(start, scanner.at))} is not an escape`;
  return scanner.fail(start, message, "write a backslash as \\\\, and any character as \\u{1F417}");
}

function textOf(pieces: readonly Piece[]): string | undefined {
  if (pieces.every((piece) => typeof piece === "string")) return pieces.join("");
  return attempt(() => new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytesOf(pieces)));
}

function bytesOf(pieces: readonly Piece[]): Uint8Array {
  const room = pieces.reduce<number>((sum, piece) => sum + (typeof piece === "string" ? piece.length * 3 : 1), 0);
  const [bytes, encoder] = [new Uint8Array(room), new TextEncoder()];
  let length = 0;
  for (const piece of pieces) {
    if (typeof piece === "number") bytes[length++] = piece;
    else length += encoder.encodeInto(piece, bytes.subarray(length)).written;
  }
  return bytes.slice(0, length);
}
