import type { RonNumber, RonValue } from "./ron-value.ts";

/** A value that takes no more characters than this stays on one line. */
const SHORT = 72;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

interface Layout {
  readonly opening: string;
  readonly closing: string;
  /** Each is a value with the text before it. */
  readonly items: readonly (readonly [label: string, value: RonValue])[];
}

/** RON on one line, which reads back as the same value. */
export function printRon(value: RonValue): string {
  const layout = layoutOf(value);
  if (typeof layout === "string") return layout;
  return layout.opening + layout.items.map(([label, item]) => label + printRon(item)).join(", ") + layout.closing;
}

/** Like `printRon`, but indented over as many lines as needed. */
export function* printRonLines(value: RonValue, indent = "", label = "", comma = ""): Generator<string> {
  const layout = layoutOf(value);
  if (typeof layout === "string" || roomAfter(value, SHORT) >= 0) {
    yield indent + label + printRon(value) + comma;
    return;
  }
  yield indent + label + layout.opening;
  for (const [itemLabel, item] of layout.items) yield* printRonLines(item, `${indent}  `, itemLabel, ",");
  yield indent + layout.closing + comma;
}

/** How much of `room` a value leaves. It stops below zero, so a large value is not measured again at every depth. */
function roomAfter(value: RonValue, room: number): number {
  const layout = layoutOf(value);
  if (typeof layout === "string") return room - layout.length;
  let left = room - layout.opening.length;
  for (const [label, item] of layout.items) {
    if (left < 0) break;
    left = roomAfter(item, left - label.length - 2);
  }
  return left;
}

function layoutOf(value: RonValue): Layout | string {
  switch (value.kind) {
    case "integer":
    case "float":
      return printNumber(value);
    case "bool":
      return String(value.value);
    case "string":
      return `"${escapeText(value.value, /["\\\p{Cc}]/gu)}"`;
    case "char":
      return `'${escapeText(value.value, /['\\\p{Cc}]/gu)}'`;
    case "bytes":
      return `b"${Array.from(value.value, printByte).join("")}"`;
    case "name":
      return printName(value.name);
    case "range": {
      const [from, to] = [value.from, value.to].map((end) => (end ? printNumber(end) : ""));
      return `${from}${value.inclusive ? "..=" : ".."}${to}`;
    }
    case "list":
      return { opening: "[", closing: "]", items: value.items.map((item) => ["", item]) };
    case "map":
      return { opening: "{", closing: "}", items: value.entries.map(([key, item]) => [`${printRon(key)}: `, item]) };
    case "tuple":
      return { opening: `${printName(value.name)}(`, closing: ")", items: value.items.map((item) => ["", item]) };
    case "struct": {
      const items = value.fields.map((field) => [`${printName(field.name)}: `, field.value] as const);
      return { opening: `${printName(value.name)}(`, closing: ")", items };
    }
  }
}

function printNumber({ kind, value }: RonNumber): string {
  const text = Object.is(value, -0) ? "-0" : String(value).replace("Infinity", "inf");
  return kind === "float" && /^-?\d+$/.test(text) ? `${text}.0` : text;
}

function printName(name: string | null): string {
  if (name === null) return "";
  const isPlain = /^[\p{XIDS}_]\p{XIDC}*$/u.test(name) && !/^(true|false|(inf|NaN)(f32|f64)?)$/.test(name);
  return isPlain ? name : `r#${name}`;
}

function printByte(byte: number): string {
  const character = String.fromCharCode(byte);
  return /[ !#-[\]-~]/.test(character) ? character : `\\x${byte.toString(16).padStart(2, "0")}`;
}

function escapeText(text: string, special: RegExp): string {
  const spell = (found: string) => (/['"\\]/.test(found) ? `\\${found}` : `\\u{${found.charCodeAt(0).toString(16)}}`);
  return text.replace(special, (found) => SHORT_ESCAPES[found] ?? spell(found));
}
