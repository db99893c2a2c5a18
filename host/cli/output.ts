import { type Diagnostic, isError } from "../formats/diagnostic.ts";
import { renderDiagnostics } from "../formats/render-diagnostics.ts";
import { counted } from "../formats/wording.ts";
import type { JsonFlag } from "./flags.ts";

/** The exit status when the content or the run is at fault. */
export const AT_FAULT = 1;

/** The whole of a command's standard output under --json. */
export function printJson(value: unknown, indent = 2): void {
  // JSON.stringify leaves these controls as they are, and a terminal would obey them.
  const json = JSON.stringify(value, null, indent).replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  process.stdout.write(`${json}\n`);
}

/** Prints to standard error by default; a command whose result is the diagnostics passes standard output. */
export function printDiagnostics(
  diagnostics: readonly Diagnostic[],
  stream: NodeJS.WritableStream = process.stderr,
): void {
  if (diagnostics.length > 0) stream.write(`${renderDiagnostics(diagnostics)}\n\n`);
}

export function diagnosticsAsJson(diagnostics: readonly Diagnostic[]): Omit<Diagnostic, "excerpt">[] {
  return diagnostics.map(({ excerpt, ...rest }) => rest);
}

/** Ends a command that these diagnostics stopped, such as a `ContentError`'s. */
export function failWith(diagnostics: readonly Diagnostic[], { json }: JsonFlag): void {
  if (json) printJson({ diagnostics: diagnosticsAsJson(diagnostics) });
  else printDiagnostics(diagnostics);
  process.exitCode = AT_FAULT;
}

/** "1 error, 2 warnings". */
export function countFaults(diagnostics: readonly Diagnostic[]): string {
  const errors = diagnostics.filter(isError).length;
  return `${counted(errors, "error")}, ${counted(diagnostics.length - errors, "warning")}`;
}

/** A line for each row, with the cells below one another. */
export function alignColumns(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("   ")
      .trimEnd(),
  );
}
