import { type Fault, FaultError } from "../diagnostic.ts";
import type { Extent } from "../source-text.ts";
import { quote } from "../wording.ts";
import { RON_LIMITS } from "./ron-value.ts";

/** RON's white space, and the no-break space and byte order mark that pasted text often has. */
const SPACE = /[ \t-\r\u0085\u200e\u200f\u2028\u2029\u00a0\ufeff]*/y;
const COMMENT_MARK = /\/\*|\*\//g;
/** One character more than a name may have, so that a longer one shows. */
const NAME = new RegExp(
  `r#[\\p{XIDC}.+-]{1,${RON_LIMITS.nameLength + 1}}|[\\p{XIDS}_]\\p{XIDC}{0,${RON_LIMITS.nameLength}}`,
  "uy",
);

/** A syntax error with its place. The scanner throws it in a `FaultError`, which `parseRon` catches. */
interface RonFault extends Fault {
  readonly at: Extent;
}

/** A position in RON text. */
export class Scanner {
  readonly text: string;
  at = 0;

  constructor(text: string) {
    this.text = text;
  }

  /** The character at the position, or "" at the end. */
  get next(): string {
    return this.text.charAt(this.at);
  }

  sees(word: string): boolean {
    return this.text.startsWith(word, this.at);
  }

  take(word: string): boolean {
    const isThere = this.sees(word);
    if (isThere) this.at += word.length;
    return isThere;
  }

  /** `pattern` is sticky. */
  match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text);
    if (found) this.at += found[0].length;
    return found;
  }

  /** Scans an identifier, and drops the `r#` of a raw one. */
  name(): string | undefined {
    const start = this.at;
    const written = this.match(NAME)?.[0];
    const name = written?.startsWith("r#") ? written.slice(2) : written;
    if (name === undefined || name.length <= RON_LIMITS.nameLength) return name;
    return this.exceed(start, `a name has over ${RON_LIMITS.nameLength} characters`, "shorten it");
  }

  /** Skips white space and comments. */
  skip(): void {
    for (this.match(SPACE); this.next === "/"; this.match(SPACE)) {
      if (this.sees("/*")) this.#skipBlockComment();
      else if (this.sees("//")) this.at = this.text.indexOf("\n", this.at) + 1 || this.text.length;
      else return;
    }
  }

  /** Throws a syntax error that extends from `start` to the current position. */
  fail(start: number, message: string, hint: string): never {
    throw new FaultError<RonFault>({ code: "ron-syntax", message, hint, at: { start, end: this.at } });
  }

  exceed(start: number, message: string, hint: string): never {
    throw new FaultError<RonFault>({ code: "ron-too-large", message, hint, at: { start, end: this.at } });
  }

  /** Throws an error for the text at the current position. `hint` is used unless that text suggests a better one. */
  expected(what: string, hint: string): never {
    const start = this.at;
    const [found] = /^(?:[\p{L}\p{N}_]+|.)/su.exec(this.text.slice(start, start + 24)) ?? [];
    if (found === undefined) return this.fail(start, `the file ends where ${what} should be`, hint);
    this.at += found.length;
    return this.fail(start, `${quote(found)} stands where ${what} should be`, remedyFor(found) ?? hint);
  }

  #skipBlockComment(): void {
    const start = this.at;
    let depth = 0;
    do {
      COMMENT_MARK.lastIndex = this.at;
      const mark = COMMENT_MARK.exec(this.text);
      if (!mark) {
        this.at = start + 2;
        this.fail(start, "this comment is never closed", 'end it with "*/"; each "/*" inside it needs one too');
      }
      depth += mark[0] === "/*" ? 1 : -1;
      this.at = mark.index + 2;
    } while (depth > 0);
  }
}

/** Hints for syntax from other formats, and for characters that word processors substitute. */
function remedyFor(found: string): string | undefined {
  if (/[“”„‘’«»]/.test(found)) return 'put text in straight double quotes (")';
  if (/[−–—]/.test(found)) return 'write a minus sign as "-"';
  if (found === "#") return 'a comment starts with "//", and "#![enable(..)]" goes before the value';
  if (found === "=") return 'write a field as "name: value"';
  if (found === ";") return "put commas between items, and nothing after the last bracket";
  return undefined;
}
