import { type Expression, parseExpressionAt } from "acorn";
import type { Diagnostic, Fault } from "./diagnostic.ts";
import { SourceText } from "./source-text.ts";

export type JsonPath = readonly (string | number)[];

/** What to underline: a value, the key that it stands under, or one character of a string, by its index. */
export type JsonPart = "value" | "key" | number;

/** A syntax tree takes many times the memory of its text. */
const LONGEST_LOCATED = 32 * 2 ** 20;

/** Finds places in a JSON text. It parses only when asked, so a file with no fault pays nothing. */
export class JsonText {
  readonly #source: SourceText;
  #tree: Expression | null | undefined;

  /** `text` has LF line endings, as `decodeText` gives it. */
  constructor(file: string, text: string) {
    this.#source = new SourceText(file, text);
  }

  /** At an offset, at the value at a path, or at the nearest value above a path that leads nowhere. */
  diagnose(at: JsonPath | number, fault: Fault, part: JsonPart = "value"): Diagnostic {
    const { start, end } = typeof at === "number" ? { start: at, end: at + 1 } : this.#spanOf(at, part);
    const { text } = this.#source;
    let [line, lineStart] = [1, 0];
    for (let next = text.indexOf("\n"); next >= 0 && next < start; next = text.indexOf("\n", lineStart)) {
      line++;
      lineStart = next + 1;
    }
    return this.#source.diagnose({ line, column: start - lineStart + 1, length: end - start }, fault);
  }

  #spanOf(path: JsonPath, part: JsonPart): { start: number; end: number } {
    if (this.#tree === undefined) this.#tree = treeOf(this.#source.text);
    let node = this.#tree;
    if (node === null) return { start: 0, end: 1 };
    let key = node;
    for (const step of path) {
      const child = childOf(node, step);
      if (!child) return node;
      ({ key, value: node } = child);
    }
    if (typeof part !== "number") return part === "key" ? key : node;
    const { text } = this.#source;
    let start = node.start + 1;
    for (let passed = 0; passed < part; passed++) start += text[start] !== "\\" ? 1 : text[start + 1] === "u" ? 6 : 2;
    return { start, end: start + 1 };
  }
}

/** `JSON.parse`, with the offset of a syntax error. `cutOff` says that the text ends too soon. */
export function parseJson(text: string): { value: unknown } | { offset: number; cutOff: boolean } {
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    const message = String(error);
    const stated = / JSON at position (\d+)[^"]*$/.exec(message);
    const offset = stated ? Number(stated[1]) : isStrayToken(error) ? findStrayToken(text) : text.length;
    const end = text.trimEnd().length;
    return { offset: Math.min(offset, end), cutOff: offset >= end };
  }
}

/** V8 gives this one error no position, so look for the shortest start of the text that has it. */
function findStrayToken(text: string): number {
  let [sound, faulty] = [0, text.length];
  while (faulty - sound > 1) {
    const middle = (sound + faulty) >>> 1;
    try {
      JSON.parse(text.slice(0, middle));
      sound = middle;
    } catch (error) {
      if (isStrayToken(error)) faulty = middle;
      else sound = middle;
    }
  }
  return sound;
}

function isStrayToken(error: unknown): boolean {
  return String(error).endsWith("is not valid JSON");
}

function treeOf(text: string): Expression | null {
  if (text.length > LONGEST_LOCATED) return null;
  try {
    return parseExpressionAt(text, 0, { ecmaVersion: "latest" });
  } catch {
    // Nested too deep for a recursive parser: the diagnostic goes without its place.
    return null;
  }
}

function childOf(node: Expression, step: string | number): { key: Expression; value: Expression } | undefined {
  if (node.type === "ArrayExpression" && typeof step === "number") {
    const element = node.elements[step];
    return element && element.type !== "SpreadElement" ? { key: element, value: element } : undefined;
  }
  if (node.type !== "ObjectExpression") return undefined;
  const found = node.properties.findLast(
    (property) => property.type === "Property" && property.key.type === "Literal" && property.key.value === step,
  );
  return found?.type === "Property" ? found : undefined;
}
