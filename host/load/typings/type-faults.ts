import type * as ast from "typescript/ast";
import type { Checker, Diagnostic as TsDiagnostic } from "typescript/sync";
import type { Fault } from "../../formats/diagnostic.ts";
import { didYouMean } from "../../formats/nearest.ts";
import { quoteAll } from "../../formats/wording.ts";

/** One of the compiler's diagnostics, with the code that it underlines. */
export interface TypeIssue {
  readonly diagnostic: TsDiagnostic;
  readonly node: ast.Node;
  readonly checker: Checker;
}

const MOST_CHOICES = 12;
const LONGEST_MESSAGE = 400;

export function wrongName(message: string, hint: string): Fault {
  return { code: "unknown-name", message, hint };
}

export function wrongCall(diagnostic: TsDiagnostic, hint: string): Fault {
  return { code: "type-error", message: formatMessage(diagnostic), hint };
}

export function typeWarning(diagnostic: TsDiagnostic): Fault {
  const hint = "make the code and its types agree; the mod loads either way";
  return { severity: "warning", code: "type-warning", message: formatMessage(diagnostic), hint };
}

/** A hint that suggests the nearest of `choices`. If none is close, it lists them and adds `otherwise`. */
export function suggest(typed: string, choices: readonly string[], otherwise?: string): string {
  const more = choices.length > MOST_CHOICES ? `, or one of ${choices.length - MOST_CHOICES} more` : "";
  const listing = choices.length > 0 ? `use ${quoteAll(choices.slice(0, MOST_CHOICES), "or")}${more}` : undefined;
  return didYouMean(typed, choices, [listing, otherwise].filter(Boolean).join("; or ") || "there is none: remove it");
}

/** The end of the compiler's chain of reasons. */
export function rootCause(diagnostic: TsDiagnostic): TsDiagnostic {
  const last = diagnostic.messageChain?.at(-1);
  return last ? rootCause(last) : diagnostic;
}

/** The first and last messages of the compiler's chain, in the style of our messages. */
function formatMessage(diagnostic: TsDiagnostic): string {
  const sentences = [...new Set([diagnostic, rootCause(diagnostic)])].map(({ text }) =>
    text.replace(/^[A-Z](?=[a-z ])/, (capital) => capital.toLowerCase()).replace(/\.$/, ""),
  );
  return sentences.join(": ").slice(0, LONGEST_MESSAGE);
}
