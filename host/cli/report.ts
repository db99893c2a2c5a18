import type { Diagnostic } from "../formats/diagnostic.ts";
import { plainText } from "../formats/plain-text.ts";
import { ContentError } from "../load/content-error.ts";
import type { JsonFlag, WatchFlags } from "./flags.ts";
import { printJsonFailure } from "./json-log.ts";
import { AT_FAULT, diagnosticsAsJson, failWith, printDiagnostics, printJson } from "./output.ts";

/** Ends a command with the outcome of its work: as JSON, as `describe`'s lines, or as the faults that stopped it. */
export async function report<Outcome extends { readonly diagnostics: readonly Diagnostic[] }>(
  work: Promise<Outcome>,
  flags: JsonFlag,
  describe: (outcome: Outcome) => readonly string[],
): Promise<void> {
  try {
    const outcome = await work;
    if (flags.json) return printJson({ ...outcome, diagnostics: diagnosticsAsJson(outcome.diagnostics) });
    printDiagnostics(outcome.diagnostics);
    console.log(describe(outcome).map(plainText).join("\n"));
  } catch (error) {
    if (!(error instanceof ContentError)) throw error;
    failWith(error.diagnostics, flags);
  }
}

/** Ends a command with an error, in the form that its flags ask for. */
export function reportFailure(error: unknown, flags: JsonFlag & WatchFlags): void {
  const { message } = error as Error;
  if (flags.jsonLogs) printJsonFailure(error as Error);
  else if (error instanceof ContentError) failWith(error.diagnostics, flags);
  else if (flags.json) printJson({ error: message });
  else console.error(`error: ${message}`);
  process.exitCode = AT_FAULT;
}
