import { type Diagnostic, isError, onOneLine } from "../formats/diagnostic.ts";
import { plainText } from "../formats/plain-text.ts";
import type { LogEntry } from "../sandbox/context.ts";
import type { HostSession } from "./session.ts";

export function modStatuses({ loaded, disabled }: HostSession): { id: string; status: "running" | "disabled" }[] {
  return loaded.content.mods.map(({ id }) => ({ id, status: disabled.has(id) ? "disabled" : "running" }));
}

/** Says whether a mod runs, and which errors it has had. */
export function describeStatus({ disabled, faults }: HostSession, id: string, heldBack: readonly string[]): string {
  const status = disabled.has(id) ? "disabled" : heldBack.includes(id) ? "running, held back" : "running";
  const { count = 0, last = "" } = faults.get(id) ?? {};
  if (count === 0) return status;
  return `${status}, with ${count === 1 ? "1 error" : `${count} errors, the last`}: ${last}`;
}

/** The errors of mods that were left out, for those who read only the log. */
export function errorsAsLogs(diagnostics: readonly Diagnostic[]): LogEntry[] {
  const lines = diagnostics.filter(isError).map(onOneLine);
  return lines.map((line) => ({ mod: "", level: "error", message: plainText(line), tick: 0 }));
}
