import { type Node, parseTree } from "jsonc-parser";
import { attempt } from "../runtime/attempt.ts";
import type { Diagnostic, Fault } from "./diagnostic.ts";
import { FaultLog } from "./fault-log.ts";
import { type Extent, SourceText } from "./source-text.ts";
import type { ValuePart, ValuePath } from "./value-node.ts";

/** A syntax tree takes many times the memory of its text. */
const LONGEST_LOCATED = 32 * 2 ** 20;

/** A JSON file and its faults. It builds a syntax tree only to place a fault, so a file with none pays nothing. */
export class JsonDocument extends FaultLog {
  readonly #source: SourceText;
  #tree: Node | null | undefined;

  /** `text` has LF line endings, as `decodeText` gives it. */
  constructor(file: string, text: string) {
    super();
    this.#source = new SourceText(file, text);
  }

  /** Places a fault at an offset or a path. If the path does not exist, it uses the nearest value above it. */
  diagnose(at: ValuePath | number, fault: Fault, part: ValuePart = "value"): Diagnostic {
    return this.#source.diagnoseAt(typeof at === "number" ? { start: at, end: at + 1 } : this.#spanOf(at, part), fault);
  }

  #spanOf(path: ValuePath, part: ValuePart): Extent {
    const { text } = this.#source;
    // The parser is recursive and throws on very deep nesting. The diagnostic then has no place.
    if (this.#tree === undefined)
      this.#tree = (text.length <= LONGEST_LOCATED && attempt(() => parseTree(text))) || null;
    let node: Node | null = this.#tree;
    if (node === null) return { start: 0, end: 1 };
    let key: Node = node;
    for (const step of path) {
      const child = childOf(node, step);
      if (!child) return spanOf(node);
      [key = node, node = key] = child;
    }
    if (typeof part !== "number") return spanOf(part === "key" ? key : node);
    let start = node.offset + 1;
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
    const offset = stated ? Number(stated[1]) : isUnexpectedToken(error) ? findUnexpectedToken(text) : text.length;
    const end = text.trimEnd().length;
    return { offset: Math.min(offset, end), cutOff: offset >= end };
  }
}

/** V8 gives no position for an unexpected token, so this finds the shortest prefix of the text with that error. */
function findUnexpectedToken(text: string): number {
  let [valid, faulty] = [0, text.length];
  while (faulty - valid > 1) {
    const middle = (valid + faulty) >>> 1;
    try {
      JSON.parse(text.slice(0, middle));
      valid = middle;
    } catch (error) {
      if (isUnexpectedToken(error)) faulty = middle;
      else valid = middle;
    }
  }
  return valid;
}

function isUnexpectedToken(error: unknown): boolean {
  return String(error).endsWith("is not valid JSON");
}

/** A property's key and value, or an item alone. Of two equal keys it takes the last, as `JSON.parse` does. */
function childOf({ type, children = [] }: Node, step: string | number): readonly Node[] | undefined {
  if (type === "object") return children.findLast((property) => property.children?.[0]?.value === step)?.children;
  const item = type === "array" && typeof step === "number" ? children[step] : undefined;
  return item && [item];
}

function spanOf({ offset, length }: Node): Extent {
  return { start: offset, end: offset + length };
}
