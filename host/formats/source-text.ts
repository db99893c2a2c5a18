import { type Diagnostic, diagnoseFile, type Fault } from "./diagnostic.ts";

/** A run of characters on one line. Both `line` and `column` count from 1. */
export interface Span {
  readonly line: number;
  readonly column: number;
  readonly length: number;
}

/** A longer line is generated, not typed, and is quoted only this far. */
const LONGEST_EXCERPT = 400;

/** A decoded text file that diagnostics can quote. */
export class SourceText {
  /** As diagnostics show it. */
  readonly file: string;
  readonly text: string;
  #lines: readonly string[] | undefined;

  constructor(file: string, text: string) {
    this.file = file;
    this.text = text;
  }

  line(number: number): string {
    return this.#allLines()[number - 1] ?? "";
  }

  diagnose(span: Span, fault: Fault): Diagnostic {
    if (fault.place) return diagnoseFile(this.file, fault);
    const line = Math.max(1, Math.min(span.line, this.#allLines().length));
    const { column } = span;
    const text = this.line(line).slice(0, LONGEST_EXCERPT);
    const placed = { ...diagnoseFile(this.file, fault), line, column };
    if (column > LONGEST_EXCERPT) return placed;
    return { ...placed, excerpt: { text, length: Math.max(1, Math.min(span.length, text.length - column + 1)) } };
  }

  #allLines(): readonly string[] {
    this.#lines ??= this.text.split("\n");
    return this.#lines;
  }
}
