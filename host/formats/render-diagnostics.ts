import type { Diagnostic } from "./diagnostic.ts";
import { plainText } from "./plain-text.ts";

/** These have no lines. A path with no extension is taken for a folder. */
const ADDRESS_OR_FOLDER = /^https?:\/\/|(^|\/)([\w-]+|\.)$/;

/** Diagnostics for a terminal or a log, with an empty line between them and none at the end. */
export function renderDiagnostics(diagnostics: readonly Diagnostic[]): string {
  return diagnostics.map(renderDiagnostic).join("\n\n");
}

function renderDiagnostic(diagnostic: Diagnostic): string {
  const { severity, code, file, line, column, message, hint } = diagnostic;
  return [
    `${severity}[${code}]: ${plainText(message)}`,
    `  ${plainText(file)}${line === 1 && column === 1 && ADDRESS_OR_FOLDER.test(file) ? "" : `:${line}:${column}`}`,
    ...renderExcerpt(diagnostic),
    `  hint: ${plainText(hint)}`,
  ].join("\n");
}

function renderExcerpt({ excerpt, line, column }: Diagnostic): string[] {
  if (!excerpt) return [];
  const { text, length } = excerpt;
  // Escapes are wider than what they stand for, so the underline is measured on the text as shown.
  const indent = plainText(text.slice(0, column - 1))
    .replace(/\p{M}/gu, "")
    .replace(/[^\t]/gu, " ");
  const marks = "^".repeat(Math.max(1, plainText(text.slice(column - 1, column - 1 + length)).length));
  return [`  ${line} | ${plainText(text)}`, `  ${" ".repeat(String(line).length)} | ${indent}${marks}`];
}
