import { renderDiagnostics } from "../../formats/render-diagnostics.ts";
import type { ReloadOutcome } from "../apply-reload.ts";

export interface PrintedReload extends ReloadOutcome {
  readonly ms: number;
  readonly reset: readonly string[];
}

export function printReload(
  { log, error }: Record<"log" | "error", (text: string) => void>,
  reload: PrintedReload,
): void {
  const { edited, added, removed, rebuilt, held, diagnostics, reset, ms } = reload;
  const time = `in ${Math.round(ms)} ms`;
  if (diagnostics.length > 0) error(`${renderDiagnostics(diagnostics)}\n`);
  if (reset.length > 0 && !rebuilt) error(`${reset.join(", ")} was not reset.`);
  else if (reset.length > 0) log(`Reset ${reset.join(", ")} ${time}.`);
  else if (rebuilt || edited.length > 0) {
    const reloaded = edited.filter((id) => !added.includes(id) && !removed.includes(id));
    const lists = Object.entries({ Reloaded: reloaded, Added: added, Removed: removed });
    const changes = lists.flatMap(([verb, ids]) => (ids.length > 0 ? `${verb} ${ids.join(", ")}` : []));
    log(`${changes.join(". ") || "Reloaded the session"} ${time}.`);
  }
  if (reload.needsRestart)
    error("A change under [network], or of physics, takes effect when the host is started again.");
  if (held) error(`The old version ${edited.length > 0 ? "of the rest " : ""}goes on running until this is mended.`);
}
