import type { Command } from "commander";
import type { Diagnostic } from "../formats/diagnostic.ts";
import { renderDiagnostics } from "../formats/render-diagnostics.ts";
import { printReload } from "../server/console/print-reload.ts";
import { type HostingFlags, refuseFresh, withHostingFlags } from "./host.ts";
import { printDiagnostics } from "./output.ts";
import { LogPrinter } from "./print-log.ts";
import { reportFailure } from "./report.ts";
import { runConsole } from "./run-console.ts";
import { Terminal } from "./terminal.ts";

export function addDevCommand(program: Command): void {
  withHostingFlags(program.command("dev"), "nothing is kept")
    .description("host a session that shows each edit as you save it")
    .action((flags: HostingFlags, command: Command) => {
      if (flags.fresh && flags.save === undefined) refuseFresh(command);
      return dev(flags).catch((error: unknown) => reportFailure(error, {}));
    });
}

async function dev({ profile, ...options }: HostingFlags): Promise<void> {
  const { DevLoop } = await import("../server/dev/dev-loop.ts");
  const terminal = new Terminal();
  const printer = new LogPrinter(terminal);
  const newDiagnostics = repeatFilter();
  const newTypeErrors = repeatFilter();
  let hadTypeFaults = false;
  let wasHeld = false;
  let neededRestart = false;
  const loop = await DevLoop.open({
    ...options,
    onLog: printer.print,
    onWaiting(diagnostics) {
      const fresh = newDiagnostics(diagnostics);
      printDiagnostics(fresh);
      if (fresh.length > 0) terminal.error("The session starts as soon as this is mended.");
    },
    onTypes(diagnostics) {
      const fresh = newTypeErrors(diagnostics);
      if (fresh.length > 0) terminal.error(`${renderDiagnostics(fresh)}\n\nThe scripts run all the same.`);
      else if (hadTypeFaults && diagnostics.length === 0) terminal.log("The types are right again.");
      hadTypeFaults = diagnostics.length > 0;
    },
    onReload(reload) {
      const { asked, edited, rebuilt, held } = reload;
      const fresh = newDiagnostics(reload.diagnostics);
      const diagnostics = [...(asked ? reload.diagnostics : fresh), ...reload.pendingEdits];
      const needsRestart = reload.needsRestart && !neededRestart;
      neededRestart = reload.needsRestart;
      if (asked || rebuilt || edited.length + diagnostics.length > 0 || needsRestart)
        printReload(terminal, { ...reload, diagnostics, needsRestart });
      else if (wasHeld && !held) terminal.log("The files are those of the running version again.");
      wasHeld = held;
      for (const mod of reload.staleInits)
        terminal.log(
          `You edited the init of ${mod}, which runs once per world. To run it again, press F8 or type: reset ${mod}`,
        );
    },
  });
  printDiagnostics(newDiagnostics(loop.diagnostics));
  const context = {
    hosting: loop.hosting,
    profiler: loop.profiler,
    save: options.save,
    resetTarget: () => loop.status.state.resetTarget,
    reload: (reset: readonly string[]) => loop.reload(reset),
  };
  const greeting = "Each edit shows as you save it. F8 resets the mod that you edited.";
  await runConsole(context, terminal, { printsProfile: profile === true, keys: { f8: "reset" }, greeting }).finally(
    () => {
      printer.flush();
      return loop.closed;
    },
  );
}

/** Makes a filter that drops the diagnostics of its previous call: a warning is not worth reading after every save. */
function repeatFilter(): (diagnostics: readonly Diagnostic[]) => Diagnostic[] {
  let known = new Set<string>();
  return (diagnostics) => {
    const fresh = diagnostics.filter((diagnostic) => !known.has(renderDiagnostics([diagnostic])));
    known = new Set(diagnostics.map((diagnostic) => renderDiagnostics([diagnostic])));
    return fresh;
  };
}
