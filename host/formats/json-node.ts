import { createScanner } from "jsonc-parser";
import { isRecord } from "../../sdk/checks.ts";
import type { Fault } from "./diagnostic.ts";
import { JsonDocument, parseJson } from "./json-document.ts";
import { didYouMean } from "./nearest.ts";
import { badValue, describeRange, isInRange, type NumberKind, TreeNode } from "./value-node.ts";
import { quote, quoteAll } from "./wording.ts";

/** The top value of a JSON file, which is undefined after a syntax error. `text` is as `decodeText` gives it. */
export function parseJsonDocument(file: string, text: string): JsonNode {
  const document = new JsonDocument(file, text);
  const parsed = parseJson(text);
  const report = (offset: number, fault: Fault) => document.add(fault, () => document.diagnose(offset, fault));
  if ("offset" in parsed) {
    report(parsed.offset, syntaxFault(text, parsed));
    return new JsonNode(document, undefined);
  }
  for (const { key, offset } of repeatedKeys(text, parsed.value)) {
    const message = `the key ${quote(key)} stands twice, and the first would be lost`;
    report(offset, { code: "duplicate-key", message, hint: "rename one of the two, or remove it" });
  }
  return new JsonNode(document, parsed.value);
}

/** A value in a JSON file that people write. A reader reports each fault, and goes on. */
export class JsonNode extends TreeNode {
  get name(): string {
    return nameOf(this);
  }

  /** Reports that the value is absent or not what it must be. */
  refuse(expected: string, hint: string): undefined {
    return this.report(wrongValue(this, expected, hint));
  }

  /** An object's entries. An absent value has none; any other is reported. */
  entries(hint: string): JsonNode[] {
    if (isRecord(this.value)) return Object.keys(this.value).map((key) => this.child(key));
    if (this.value !== undefined) this.refuse("an object", hint);
    return [];
  }

  /** A list's items. An absent value has none; any other is reported. */
  items(hint: string): JsonNode[] {
    if (Array.isArray(this.value)) return this.value.map((_, index) => this.child(index));
    if (this.value !== undefined) this.refuse("a list", hint);
    return [];
  }

  /** Reports each of an object's keys that is not among `known`. `what` is what messages call the object. */
  allowKeys(what: string, known: readonly string[]): void {
    for (const key of isRecord(this.value) ? Object.keys(this.value) : []) {
      if (known.includes(key)) continue;
      const hint = didYouMean(key, known, `its keys are ${quoteAll(known, "and")}`);
      this.child(key).report({ code: "unknown-key", message: `${what} has no key ${quote(key)}`, hint }, "key");
    }
  }

  /** Undefined when it is absent, or wrong and reported. */
  number(least: number, most: number, kind: NumberKind = "number"): number | undefined {
    const { value } = this;
    if (value === undefined || isInRange(value, least, most, kind)) return value;
    const expected = describeRange(least, most, kind);
    const isQuoted = typeof value === "string" && value.trim() !== "" && isInRange(Number(value), least, most, kind);
    return this.refuse(expected, isQuoted ? "write it without the quotes" : `write ${expected}`);
  }
}

/** A value's path as messages show it: `props.lamp.position[1]`. */
function nameOf({ path }: TreeNode): string {
  return path.map((part, at) => (typeof part === "number" ? `[${part}]` : at ? `.${part}` : part)).join("");
}

/** `expected` completes "… must be". */
export function wrongValue(node: TreeNode, expected: string, hint: string): Fault {
  const subject = node.path.length > 0 ? quote(nameOf(node)) : "the file";
  if (node.value === undefined) return { code: "missing-key", message: `${subject} is missing`, hint };
  return badValue(subject, expected, describeJson(node.value), hint);
}

export function describeJson(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (Array.isArray(value)) return `a list of ${value.length}`;
  return isRecord(value) ? "an object" : String(value);
}

/** Hints for words that are not JSON, but come from other languages or from the page that the JSON was copied from. */
const WRONG_WORDS: readonly (readonly [RegExp, hint: string])[] = [
  [/^[-+]?(nan|inf|infinity)$/i, "write a finite number; the program that made the file may have divided by zero"],
  [/^(none|nil|null|undefined)$/i, "write null, or leave the key out"],
  [/^(true|false)$/i, "write true or false, in lower case"],
  [/^#/, "remove the comment, or put a colour in double quotes"],
];

function syntaxFault(text: string, { offset, cutOff }: { offset: number; cutOff: boolean }): Fault {
  const fault = (message: string, hint: string): Fault => ({ code: "invalid-json", message, hint });
  if (text.trim() === "") return fault("the file is empty", "write a JSON object in it, or remove it");
  if (cutOff) return fault("the JSON ends too soon", "close each bracket and quote; the file may have been cut off");
  // A fence cannot be inside a JSON string, since strings hold no line breaks.
  if (/^[ \t]*(```|~~~)/m.test(text)) {
    return fault("the file is Markdown, with JSON in a fence", "remove the Markdown fence, and any text outside it");
  }
  const found = text[offset] ?? "";
  if (found === "/") return fault("JSON has no comments", "remove the comment");
  if (/[\]}]/.test(found) && text.slice(0, offset).trimEnd().endsWith(",")) {
    return fault(`JSON allows no comma before ${quote(found)}`, "remove the comma after the last item");
  }
  // The parser may have taken the start of a word for that of true, false, null or a number.
  const start = offset - (/[a-z-]{0,8}$/.exec(text.slice(Math.max(0, offset - 8), offset))?.[0].length ?? 0);
  const [word = found] = /^[^\s,:\]}]{1,20}/.exec(text.slice(start, start + 20)) ?? [];
  const [, hint = 'put keys and text in straight double quotes ("), and commas between items'] =
    WRONG_WORDS.find(([pattern]) => pattern.test(word)) ?? [];
  return fault(`JSON does not allow ${quote(word)} here`, hint);
}

/** `JSON.parse` keeps the last of two equal keys and says nothing. `text` is valid JSON, and `value` its value. */
function* repeatedKeys(text: string, value: unknown): Generator<{ key: string; offset: number }> {
  // Scanning a large level is slow. Each key ends in a quote and a colon, so if `value` has a key for every such pair,
  // none was lost.
  let unmatched = 0;
  for (const pair = /"\s*:/g; pair.test(text); ) unmatched++;
  for (const rest = [value]; rest.length > 0; ) {
    const next = rest.pop();
    const inner = isRecord(next) ? Object.values(next) : Array.isArray(next) ? next : [];
    if (inner !== next) unmatched -= inner.length;
    for (const each of inner) if (typeof each === "object") rest.push(each);
  }
  if (unmatched === 0) return;

  const scanner = createScanner(text, true);
  const open: Set<string>[] = [];
  let last = { key: "", offset: 0 };
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const offset = scanner.getTokenOffset();
    if (text[offset] === "{") open.push(new Set());
    else if (text[offset] === "}") open.pop();
    else if (text[offset] === '"') last = { key: scanner.getTokenValue(), offset };
    else if (text[offset] === ":") {
      if (open.at(-1)?.has(last.key)) yield last;
      open.at(-1)?.add(last.key);
    }
  }
}
