import { type Expression, parseExpressionAt } from "acorn";
import type { Diagnostic } from "./diagnostic.ts";

export type JsonPath = readonly (string | number)[];

type Place = Pick<Diagnostic, "line" | "column" | "excerpt">;

/** Minified JSON is one long line, which makes no excerpt. */
const LONGEST_EXCERPT = 300;
/** A syntax tree takes many times the memory of its text. */
const LONGEST_LOCATED = 32 * 2 ** 20;

/** Finds places in a JSON text. It parses only when asked, so a file with no fault pays nothing. */
export class JsonText {
  readonly #text: string;
  #tree: Expression | null | undefined;

  constructor(text: string) {
    this.#text = text;
  }

  /** The place of an offset, of the value at a path, or of the nearest value above a path that leads nowhere. */
  placeOf(at: JsonPath | number): Place {
    const { start, end } = typeof at === "number" ? { start: at, end: at + 1 } : this.#spanOf(at);
    const lineBreaks = /\r\n?|\n|$/g;
    let line = 1;
    let lineStart = 0;
    let lineEnd = this.#text.length;
    for (const found of this.#text.matchAll(lineBreaks)) {
      lineEnd = found.index;
      if (lineEnd >= start || found[0] === "") break;
      line++;
      lineStart = lineEnd + found[0].length;
    }
    const column = Math.max(1, start - lineStart + 1);
    if (lineEnd - lineStart > LONGEST_EXCERPT) return { line, column };
    const length = Math.max(1, Math.min(end, lineEnd) - start);
    return { line, column, excerpt: { text: this.#text.slice(lineStart, lineEnd), length } };
  }

  #spanOf(path: JsonPath): { start: number; end: number } {
    if (this.#tree === undefined) this.#tree = treeOf(this.#text);
    let node = this.#tree;
    if (node === null) return { start: 0, end: 1 };
    for (const step of path) {
      const child = childOf(node, step);
      if (!child) break;
      node = child;
    }
    return node;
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

function childOf(node: Expression, step: string | number): Expression | undefined {
  if (node.type === "ArrayExpression" && typeof step === "number") {
    const element = node.elements[step];
    return element && element.type !== "SpreadElement" ? element : undefined;
  }
  if (node.type !== "ObjectExpression") return undefined;
  const found = node.properties.findLast(
    (property) => property.type === "Property" && property.key.type === "Literal" && property.key.value === step,
  );
  return found?.type === "Property" ? found.value : undefined;
}
