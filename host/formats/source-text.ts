import { countWhile } from "./binary-search.ts";
import { type Diagnostic, diagnoseFile, type Fault } from "./diagnostic.ts";

/** A run of characters on one line. Both `line` and `column` count from 1. */
export interface TextSpan {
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
  #lineStarts: number[] | undefined;

  constructor(file: string, text: string) {
    this.file = file;
    this.text = text;
  }

  line(number: number): string {
    const { [number - 1]: start, [number]: next } = this.#starts();
    return start === undefined ? "" : this.text.slice(start, next === undefined ? undefined : next - 1);
  }

  /** The line and column of an offset. */
  locate(offset: number): { file: string; line: number; column: number } {
    const starts = this.#starts();
    const line = Math.max(
      1,
      countWhile(starts, (start) => start <= offset),
    );
    return { file: this.file, line, column: offset - (starts[line - 1] as number) + 1 };
  }

  diagnoseAt({ start, end }: Extent, fault: Fault): Diagnostic {
    return this.diagnose({ ...this.locate(start), length: end - start }, fault);
  }

  diagnose(span: TextSpan, fault: Fault): Diagnostic {
    if (fault.place) return diagnoseFile(this.file, fault);
    const line = Math.max(1, Math.min(span.line, this.#starts().length));
    const { column } = span;
    const text = this.line(line).slice(0, LONGEST_EXCERPT);
    const placed = { ...diagnoseFile(this.file, fault), line, column };
    if (column > LONGEST_EXCERPT) return placed;
    return { ...placed, excerpt: { text, length: Math.max(1, Math.min(span.length, text.length - column + 1)) } };
  }

  #starts(): readonly number[] {
    if (this.#lineStarts) return this.#lineStarts;
    const [{ text }, starts] = [this, [0]];
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
    this.#lineStarts = starts;
    return starts;
  }
}

/** Offsets into the file's text: `start` is inside, and `end` is not. */
export interface Extent {
  readonly start: number;
  readonly end: number;
}
