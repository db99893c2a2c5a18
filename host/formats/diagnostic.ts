/** One fault in a file that we read: where it is, what is wrong and what to do about it. */
export interface Diagnostic {
  readonly severity: "error" | "warning";
  /** Stable and kebab-case, such as `unknown-key`; docs/diagnostics.md lists them all. */
  readonly code: string;
  readonly file: string;
  /** From 1. A fault of a whole file, or in a binary one, is at line 1, column 1. */
  readonly line: number;
  /** From 1. */
  readonly column: number;
  readonly message: string;
  /** The remedy. */
  readonly hint: string;
  /** The line itself, and how many of its characters to underline from `column`. */
  readonly excerpt?: { readonly text: string; readonly length: number };
}

/** A diagnostic without its file and position. The default severity is "error". */
export interface Fault {
  readonly severity?: Diagnostic["severity"];
  readonly code: string;
  readonly message: string;
  readonly hint: string;
  /** A more exact place. If set, it is used instead of the line that names the file. */
  readonly place?: Pick<Diagnostic, "file" | "line" | "column">;
}

/** Thrown to stop a parser at a fault. The parser's entry point catches it. */
export class FaultError<Thrown extends Fault = Fault> extends Error {
  readonly fault: Thrown;

  constructor(fault: Thrown) {
    super(fault.message);
    this.fault = fault;
  }
}

/** A fault of a whole file or folder. */
export function diagnoseFile(file: string, { severity = "error", code, message, hint, place }: Fault): Diagnostic {
  return { severity, code, file, line: 1, column: 1, message, hint, ...place };
}

export function isError(diagnostic: Diagnostic): boolean {
  return diagnostic.severity === "error";
}

/** A warning that a file, or a part of one, is ignored. */
export function noEffect(message: string, hint: string): Fault {
  return { severity: "warning", code: "no-effect", message, hint };
}

export function onOneLine({ file, line, column, message, hint }: Diagnostic): string {
  return `${file}:${line}:${column}: ${message}; ${hint}`;
}
