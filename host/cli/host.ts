import { setImmediate as nextTurn } from "node:timers/promises";
import type { Command } from "commander";
import { chooseWorkshop } from "../content/find-mods.ts";
import { counted } from "../formats/wording.ts";
import { defaultSave } from "../saves/default-save.ts";
import { reloadOrReset } from "../server/console/host-console.ts";
import { renderProfile } from "../server/console/print-profile.ts";
import { type PrintedReload, printReload } from "../server/console/print-reload.ts";
import { openMetrics } from "../server/http/metrics.ts";
import { openSession } from "../server/open-session.ts";
import { Profiler } from "../server/profiler.ts";
import type { OpenSessionOptions } from "../server/session.ts";
import type { HostOptions, Log } from "../server/start-host.ts";
import { describeStatus, errorsAsLogs, modStatuses } from "../server/summaries.ts";
import {
  integerFlag,
  type JsonFlag,
  type WatchFlags,
  withJsonFlag,
  withListenFlags,
  withSessionFlags,
  withWatchFlags,
} from "./flags.ts";
import { JsonTerminal, printJsonFaults, printJsonLog } from "./json-log.ts";
import { AT_FAULT, printDiagnostics, printJson } from "./output.ts";
import { LogPrinter } from "./print-log.ts";
import { reportFailure } from "./report.ts";
import { NOTHING_KEPT, runConsole } from "./run-console.ts";
import { Terminal } from "./terminal.ts";

export type HostingFlags = HostOptions & Pick<OpenSessionOptions, "fresh"> & { readonly profile?: true };
type HostFlags = Omit<HostingFlags, "save"> &
  JsonFlag &
  WatchFlags & {
    readonly ticks?: number;
    /** False for --no-save. */
    readonly save?: string | false;
  };

const SAMPLES_OF_A_RUN = 60;

export function addHostCommand(program: Command): void {
  const hosting = withHostingFlags(program.command("host"), "the workshop's own save; with --ticks, nothing is kept");
  const command = withWatchFlags(hosting.option("--no-save", "keep nothing when the session ends"))
    .description("host a session, and print the address to open")
    .option("--ticks <n>", "run this many ticks as fast as possible, with no peers, and exit", integerFlag(0));
  // Commander keeps only the last of a flag and its negation.
  const saveFlags = new Set<string>();
  for (const flag of ["save", "no-save"]) command.on(`option:${flag}`, () => saveFlags.add(flag));
  withJsonFlag(command).action(async ({ json, ticks, save, ...flags }: HostFlags) => {
    if (saveFlags.size > 1) command.error("error: --save keeps the world and --no-save does not; leave one out");
    const options = { ...flags, save: save === false ? undefined : save };
    if (json && ticks === undefined)
      command.error("error: --json needs --ticks, since a hosted session does not end by itself");
    if (ticks !== undefined && (options.metrics || options.jsonLogs))
      command.error("error: --metrics and --json-logs are for a session in real time; with --ticks, use --json");
    if (options.fresh && (save === false || (save === undefined && ticks !== undefined))) refuseFresh(command);
    try {
      if (ticks !== undefined) await runTicks(options, ticks, json === true);
      else if (save !== undefined) await host(options);
      else await host({ ...options, save: defaultSave(chooseWorkshop(options.workshop)), isDefaultSave: true });
    } catch (error) {
      reportFailure(error, json ? { json } : options);
    }
  });
}

/** The flags that `host` and `dev` share. */
export function withHostingFlags(command: Command, withoutSave: string): Command {
  return withListenFlags(withSessionFlags(command))

    .option("--seed <n>", "the seed of a new world (default: a random one)", integerFlag(0))
    .option("--save <file>", `keep the world in this file, and go on from it (default: ${withoutSave})`)
    .option("--fresh", "begin anew; the save is first copied to a backup")
    .option("--record <file>", "record the session in this new file, for modyard replay")
    .option("--profile", "print each mod's CPU, heap, entities and wire bytes, and their course");
}

export function refuseFresh(command: Command): never {
  return command.error(
    "error: --fresh begins a save anew, and this session has none; leave it out, or name one with --save",
  );
}

async function host(flags: HostingFlags & WatchFlags & Pick<OpenSessionOptions, "isDefaultSave">): Promise<void> {
  const { profile, jsonLogs, metrics: measures, ...options } = flags;
  const metrics = measures && (await openMetrics());
  const terminal = jsonLogs ? new JsonTerminal() : new Terminal();
  const printer = new LogPrinter(terminal);
  // Import the web server while the child processes start.
  const [session, { serve }] = await Promise.all([
    openSession({ ...options, onLog: jsonLogs ? printJsonLog : printer.print }),
    nextTurn().then(() => import("../server/hosting.ts")),
  ]);
  const profiler = new Profiler(session);
  const watch = metrics?.watch("default", session, profiler);
  const hosting = await serve(session, { metrics, stepped: watch?.stepped ?? (() => profiler.stepped()) });

  async function reload(reset: readonly string[]): Promise<PrintedReload> {
    const outcome = await reloadOrReset(hosting, reset);
    printReload(terminal, outcome);
    return outcome;
  }

  (jsonLogs ? printJsonFaults : printDiagnostics)(session.loaded.diagnostics);
  await runConsole({ hosting, profiler, save: options.save, reload }, terminal, {
    printsProfile: profile === true,
  }).finally(printer.flush);
}

async function runTicks({ profile, ...options }: HostingFlags, ticks: number, json: boolean): Promise<void> {
  const logs: Log[] = [];
  const printer = new LogPrinter();
  const print = json ? (log: Log) => logs.push(log) : printer.print;
  const session = await openSession({ ...options, onLog: ({ fault: _, ...log }) => print(log) });
  try {
    printDiagnostics(session.loaded.diagnostics);
    logs.unshift(...errorsAsLogs(session.loaded.diagnostics));
    if (options.save === undefined && !json) console.log(NOTHING_KEPT);
    await session.begin();
    const profiler = profile && new Profiler(session, Math.ceil(ticks / SAMPLES_OF_A_RUN));
    const times: number[] = [];
    for (let done = 0; done < ticks; done++) {
      const began = performance.now();
      await session.step(1, false);
      times.push(performance.now() - began);
      await profiler?.stepped();
    }
    await profiler?.sample();
    times.sort((a, b) => a - b);
    const percentile = (share: number): number => Number((times[Math.ceil(share * times.length) - 1] ?? 0).toFixed(3));
    const tickMs = { p50: percentile(0.5), p99: percentile(0.99) };
    const entities = await session.request("entityCount");
    const heldBack = await session.request("heldBack");
    const mods = modStatuses(session);
    // A save that fails at the end must be reported in place of the result.
    await session.close();
    printer.flush();
    if (session.loaded.required.some((id) => session.disabled.has(id))) process.exitCode = AT_FAULT;
    if (json) return printJson({ ticks, entities, tickMs, mods, logs, profile: profiler?.profile });
    console.log(
      `Ran ${counted(ticks, "tick")}: ${tickMs.p50} ms at the median, ${tickMs.p99} ms at p99. Entities: ${entities}.`,
    );
    for (const { id } of mods) console.log(`  ${id}: ${describeStatus(session, id, heldBack)}`);
    if (profiler) console.log(renderProfile(profiler.profile));
  } finally {
    await session.close();
  }
}
