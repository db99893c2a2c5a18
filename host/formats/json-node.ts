import type { Diagnostic, Fault } from "./diagnostic.ts";
import { type JsonPart, type JsonPath, JsonText, parseJson } from "./json-text.ts";
import { didYouMean } from "./nearest.ts";
import { quote, quoteAll } from "./wording.ts";

/** Of each severity. More would only bury the first. */
const MOST_FAULTS = 200;

/** The top value of a JSON file, which is undefined after a syntax error. `text` is as `decodeText` gives it. */
export function parseJsonDocument(file: string, text: string): JsonNode {
  const document = new JsonDocument(file, text);
  const parsed = parseJson(text);
  if ("offset" in parsed) {
    document.report(parsed.offset, syntaxFault(text, parsed));
    return new JsonNode(document, [], undefined);
  }
  for (const { key, offset } of repeatedKeys(text)) {
    const message = `the key ${quote(key)} stands twice, and the first would be lost`;
    document.report(offset, { code: "duplicate-key", message, hint: "rename one of the two, or remove it" });
  }
  return new JsonNode(document, [], parsed.value);
}

/** A JSON file, and the faults found in it so far. */
export class JsonDocument {
  readonly diagnostics: Diagnostic[] = [];
  readonly #text: JsonText;
  readonly #counts = { error: 0, warning: 0 };

  constructor(file: string, text: string) {
    this.#text = new JsonText(file, text);
  }

  get hasErrors(): boolean {
    return this.#counts.error > 0;
  }

  report(at: JsonPath | number, fault: Fault, part: JsonPart = "value"): void {
    const severity = fault.severity ?? "error";
    const count = ++this.#counts[severity];
    if (count <= MOST_FAULTS) this.diagnostics.push(this.#text.diagnose(at, fault, part));
    if (count !== MOST_FAULTS + 1) return;
    const message = `there are more ${severity}s than the ${MOST_FAULTS} shown`;
    const hint = "mend those, then check again";
    this.diagnostics.push(this.#text.diagnose(at, { severity, code: "too-many-faults", message, hint }, part));
  }
}

/** A value that knows where in its document it stands. An absent one stands where the object around it does. */
export class JsonNode {
  readonly document: JsonDocument;
  readonly path: JsonPath;
  readonly value: unknown;

  constructor(document: JsonDocument, path: JsonPath, value: unknown) {
    this.document = document;
    this.path = path;
    this.value = value;
  }

  /** The key that it stands under; for an item of a list, the list's. */
  get key(): string {
    return this.path.findLast((part) => typeof part === "string") ?? "";
  }

  /** Its path as messages show it: `props.lamp.position[1]`. */
  get name(): string {
    return this.path.map((part, at) => (typeof part === "number" ? `[${part}]` : at ? `.${part}` : part)).join("");
  }

  child(key: string | number): JsonNode {
    const { value } = this;
    const isThere = typeof value === "object" && value !== null && Object.hasOwn(value, key);
    return new JsonNode(this.document, [...this.path, key], isThere ? Reflect.get(value, key) : undefined);
  }

  /** Adds a fault to the document. It returns nothing, so that a reader can `return node.report(...)`. */
  report(fault: Fault, part: JsonPart = "value"): undefined {
    this.document.report(this.path, fault, part);
  }

  /** Reports that the value is absent or not what it must be. `expected` completes "… must be". */
  refuse(expected: string, hint: string): undefined {
    const subject = this.path.length > 0 ? quote(this.name) : "the file";
    if (this.value === undefined) return this.report({ code: "missing-key", message: `${subject} is missing`, hint });
    const message = `${subject} must be ${expected}, not ${describeJson(this.value)}`;
    return this.report({ code: "bad-value", message, hint });
  }

  /** An object's entries. An absent value has none; any other is reported. */
  entries(hint: string): JsonNode[] {
    if (isJsonObject(this.value)) return Object.keys(this.value).map((key) => this.child(key));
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
    for (const key of isJsonObject(this.value) ? Object.keys(this.value) : []) {
      if (known.includes(key)) continue;
      const hint = didYouMean(key, known, `its keys are ${quoteAll(known, "and")}`);
      this.child(key).report({ code: "unknown-key", message: `${what} has no key ${quote(key)}`, hint }, "key");
    }
  }

  /** Undefined when it is absent, or wrong and reported. */
  number(least: number, most: number, kind: "number" | "whole number" = "number"): number | undefined {
    const { value } = this;
    if (value === undefined) return undefined;
    const fits = (n: number) => n >= least && n <= most && (kind === "number" || Number.isInteger(n));
    if (typeof value === "number" && fits(value)) return value;
    const expected = `a ${kind} from ${least} to ${most}`;
    const isQuoted = typeof value === "string" && value.trim() !== "" && fits(Number(value));
    return this.refuse(expected, isQuoted ? "write it without the quotes" : `write ${expected}`);
  }
}

export function isJsonObject(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function describeJson(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (Array.isArray(value)) return `a list of ${value.length}`;
  return isJsonObject(value) ? "an object" : String(value);
}

/** What other languages, and pages that JSON is copied from, leave in it. */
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
  // No line of JSON can begin so, since its strings hold no line breaks.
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

/** `JSON.parse` keeps the last of two equal keys and says nothing. `text` is valid JSON. */
function* repeatedKeys(text: string): Generator<{ key: string; offset: number }> {
  const open: (Set<string> | null)[] = [];
  let [start, end] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === "{") open.push(null);
    else if (character === "}") open.pop();
    else if (character === '"') {
      start = at++;
      while (text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
      end = at + 1;
    } else if (character === ":") {
      const key: string = JSON.parse(text.slice(start, end));
      const seen = open.pop() ?? new Set();
      if (seen.has(key)) yield { key, offset: start };
      open.push(seen.add(key));
    }
  }
}
