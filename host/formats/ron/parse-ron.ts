// This follows docs/grammar.md of ron-rs/ron. It is our own because npm has no maintained reader of that grammar: its
// tree-sitter-ron is a native addon for editors, and the readers that give places are Rust crates.

import { type Fault, FaultError } from "../diagnostic.ts";
import { didYouMean } from "../nearest.ts";
import type { Extent } from "../source-text.ts";
import { quote, quoteAll } from "../wording.ts";
import { RON_LIMITS, type RonField, type RonNumber, type RonValue } from "./ron-value.ts";
import { scanNumber } from "./scan-number.ts";
import { scanText } from "./scan-text.ts";
import { Scanner } from "./scanner.ts";

const EXTENSIONS = ["implicit_some", "unwrap_newtypes", "unwrap_variant_newtypes", "explicit_struct_names"];
const ATTRIBUTE_HINT = "write it like #![enable(implicit_some)]";

type ParsedRon =
  /** `repeats` are the fields whose struct has an earlier one of that name. */
  { readonly value: RonValue; readonly repeats: readonly RonField[] } | { readonly fault: Fault; readonly at: Extent };

/** The value of a RON file, or its first fault, in time linear in the text. */
export function parseRon(text: string): ParsedRon {
  try {
    return new Parser(text).file();
  } catch (error) {
    if (!(error instanceof FaultError)) throw error;
    const { at, ...fault } = error.fault;
    return { fault, at };
  }
}

class Parser {
  readonly #scanner: Scanner;
  readonly #repeats: RonField[] = [];
  #depth = 0;
  #values = 0;

  constructor(text: string) {
    this.#scanner = new Scanner(text);
  }

  file(): ParsedRon {
    const scanner = this.#scanner;
    for (scanner.skip(); scanner.next === "#"; scanner.skip()) this.#attribute();
    if (scanner.next === "") scanner.fail(0, "the file holds no value", "write one in it, if only [], or remove it");
    const value = this.#value();
    scanner.skip();
    const hint = "a file holds one value: put several in a list, [a, b], and check that the brackets pair up";
    if (scanner.next !== "") scanner.expected("the end of the file", hint);
    return { value, repeats: this.#repeats };
  }

  /** Extensions say how values map to a program's types, and editors' attributes name those types. Neither is kept. */
  #attribute(): void {
    const scanner = this.#scanner;
    const start = scanner.at++;
    scanner.skip();
    if (!scanner.take("!")) {
      scanner.at = start;
      scanner.expected("a value", ATTRIBUTE_HINT);
    }
    this.#pass("[", ATTRIBUTE_HINT);
    if (scanner.take("type") || scanner.take("schema")) {
      this.#pass("=", 'write it like #![type = "game::Config"]');
      if (!scanText(scanner)) scanner.expected("text", 'put it in double quotes (")');
    } else {
      this.#pass("enable", ATTRIBUTE_HINT);
      if (scanner.next !== "(") scanner.expected('"("', ATTRIBUTE_HINT);
      this.#items(")", () => this.#extension());
    }
    this.#pass("]", ATTRIBUTE_HINT);
  }

  #extension(): void {
    const start = this.#scanner.at;
    const name = this.#scanner.name() ?? this.#scanner.expected("an extension's name", ATTRIBUTE_HINT);
    if (EXTENSIONS.includes(name)) return;
    const hint = didYouMean(name, EXTENSIONS, `its extensions are ${quoteAll(EXTENSIONS, "and")}`);
    this.#scanner.fail(start, `RON has no extension ${quote(name)}`, hint);
  }

  #value(): RonValue {
    const scanner = this.#scanner;
    const start = scanner.at;
    if (++this.#values > RON_LIMITS.values) {
      scanner.exceed(start, `the file holds over ${RON_LIMITS.values} values`, "split it");
    }
    if (scanner.next === "(") return this.#parenthesized(start, null);
    if (scanner.next === "[")
      return { kind: "list", items: this.#items("]", () => this.#value()), ...this.#from(start) };
    if (scanner.next === "{")
      return { kind: "map", entries: this.#items("}", () => this.#entry()), ...this.#from(start) };
    const text = scanText(scanner);
    if (text) return text.kind === "integer" ? (this.#range(start, text) ?? text) : text;
    const number = scanNumber(scanner);
    const range = this.#range(start, number ?? null);
    if (range) return range;
    return number ? { ...number, ...this.#from(start) } : this.#named(start);
  }

  #named(start: number): RonValue {
    const scanner = this.#scanner;
    const isRaw = scanner.sees("r#");
    const name = scanner.name() ?? scanner.expected("a value", "write a value here, or remove what is left over");
    const extent = this.#from(start);
    if (!isRaw && (name === "true" || name === "false")) return { kind: "bool", value: name === "true", ...extent };
    scanner.skip();
    return scanner.next === "(" ? this.#parenthesized(start, name) : { kind: "name", name, ...extent };
  }

  #range(start: number, from: RonNumber | null): RonValue | undefined {
    const scanner = this.#scanner;
    const before = scanner.at;
    scanner.skip();
    if (!scanner.take("..")) {
      scanner.at = before;
      return undefined;
    }
    const inclusive = scanner.take("=");
    const open = this.#from(start);
    scanner.skip();
    const byte = scanner.sees("b'") ? scanText(scanner) : undefined;
    const to = byte?.kind === "integer" ? byte : (scanNumber(scanner) ?? null);
    if (inclusive && !to) scanner.expected("the range's end", "write it like 1..=5");
    return { kind: "range", from, to, inclusive, ...(to ? this.#from(start) : open) };
  }

  #parenthesized(start: number, name: string | null): RonValue {
    if (!this.#opensFields()) {
      return { kind: "tuple", name, items: this.#items(")", () => this.#value()), ...this.#from(start) };
    }
    const seen = new Set<string>();
    const fields = this.#items(")", () => {
      const field = this.#field();
      if (seen.has(field.name)) this.#repeats.push(field);
      seen.add(field.name);
      return field;
    });
    return { kind: "struct", name, fields, ...this.#from(start) };
  }

  /** Whether a parenthesis opens named fields. It looks only one name ahead, so text is scanned at most twice. */
  #opensFields(): boolean {
    const scanner = this.#scanner;
    const start = scanner.at++;
    scanner.skip();
    const isNamed = scanner.name() !== undefined;
    scanner.skip();
    const opens = isNamed && scanner.next === ":";
    scanner.at = start;
    return opens;
  }

  #field(): RonField {
    const scanner = this.#scanner;
    const start = scanner.at;
    const name = scanner.name() ?? scanner.expected("a field's name", 'write each field as "name: value"');
    const extent = this.#from(start);
    this.#pass(":", `write "${name}: value"`);
    return { name, ...extent, value: this.#value() };
  }

  #entry(): readonly [RonValue, RonValue] {
    const key = this.#value();
    this.#pass(":", 'write each entry of a map as "key: value"');
    return [key, this.#value()];
  }

  /** Parses the items from the opening bracket at the current position to just past `closing`. */
  #items<Item>(closing: string, item: () => Item): Item[] {
    const scanner = this.#scanner;
    const start = scanner.at++;
    if (++this.#depth > RON_LIMITS.nesting) {
      scanner.exceed(start, `values are nested over ${RON_LIMITS.nesting} deep`, "flatten them");
    }
    const items: Item[] = [];
    for (scanner.skip(); !scanner.take(closing); scanner.skip()) {
      if (scanner.next === "") {
        scanner.at = start + 1;
        scanner.fail(start, "this bracket is never closed", `add its "${closing}"; the file may have been cut off`);
      }
      items.push(item());
      scanner.skip();
      if (scanner.take(",") || scanner.next === closing || scanner.next === "") continue;
      scanner.expected(`"," or "${closing}"`, separatorHint(scanner.next, closing));
    }
    this.#depth--;
    return items;
  }

  #pass(word: string, hint: string): void {
    this.#scanner.skip();
    if (!this.#scanner.take(word)) this.#scanner.expected(quote(word), hint);
    this.#scanner.skip();
  }

  #from(start: number): Extent {
    return { start, end: this.#scanner.at };
  }
}

function separatorHint(found: string, closing: string): string {
  if (")]}".includes(found)) return `the innermost open bracket needs a "${closing}" first`;
  if (found === ":") return "put text in quotes and a field's name in none; name every item in parentheses, or no item";
  if (found === "{") return "a struct's fields go in parentheses: Name(field: value)";
  return "put a comma after the item before, and check that its quotes pair up";
}

export function repeatedField({ name }: RonField): Fault {
  const message = `the field ${quote(name)} stands twice, and the first would be lost`;
  return { code: "duplicate-key", message, hint: "remove one of the two" };
}
