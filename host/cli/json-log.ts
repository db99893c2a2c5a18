import { type Diagnostic, isError, onOneLine } from "../formats/diagnostic.ts";
import { ContentError } from "../load/content-error.ts";
import type { Log } from "../server/start-host.ts";
import { printJson } from "./output.ts";
import { Terminal } from "./terminal.ts";

type LogLine = Pick<Log, "level" | "message"> & {
  readonly mod?: string;
  readonly tick?: number;
  readonly room?: string;
};

/** One line of `--json-logs`. All go to standard output, so that they stay in order. */
export function printJsonLog({ level, room, mod, tick, message }: LogLine): void {
  printJson({ time: new Date().toISOString(), level, room, mod: mod || undefined, tick, message }, 0);
}

export function printJsonFaults(diagnostics: readonly Diagnostic[]): void {
  for (const diagnostic of diagnostics) {
    const level = isError(diagnostic) ? "error" : "warn";
    printJsonLog({ level, message: `${onOneLine(diagnostic)} [${diagnostic.code}]` });
  }
}

export function printJsonFailure(error: Error): void {
  if (error instanceof ContentError) printJsonFaults(error.diagnostics);
  else printJsonLog({ level: "error", message: error.message });
}

/** A terminal that prints its own output as JSON log lines too. */
export class JsonTerminal extends Terminal {
  override readonly log = (message: string): void => printJsonLog({ level: "info", message });
  override readonly error = (message: string): void => printJsonLog({ level: "error", message });
  protected override readonly prompts = false;
}
