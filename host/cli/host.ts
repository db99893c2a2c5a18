import type { Command } from "commander";
import { ContentError } from "../load/content-error.ts";
import { Session } from "../server/session.ts";
import { type HostOptions, type Log, modStatuses, startHost } from "../server/start-host.ts";
import { integerFlag, type JsonFlag, withJsonFlag, withSessionFlags } from "./flags.ts";
import { AT_FAULT, counted, failWith, printDiagnostics, printJson } from "./output.ts";
import { logPrinter } from "./print-log.ts";

type HostFlags = HostOptions & JsonFlag & { readonly ticks?: number };

const NOTHING_KEPT = "Nothing is kept when this session ends. To keep the world, add --save world.db.";

export function addHostCommand(program: Command): void {
  const command = withSessionFlags(program.command("host"))
    .description("host a session, and print the address to open")
    .option("--port <n>", "the port to listen on; 0 picks a free one (default: 7480)", integerFlag(0, 65_535))
    .option("--bind <address>", "the address to listen on; 0.0.0.0 lets other machines in (default: 127.0.0.1)")
    .option("--seed <n>", "the seed of a new world (default: a random one)", integerFlag(0))
    .option("--save <file>", "keep the world in this file, and go on from it (default: nothing is kept)")
    .option("--record <file>", "record the session in this new file, for modyard replay")
    .option("--ticks <n>", "run this many ticks as fast as possible, with no peers, and exit", integerFlag(0));
  withJsonFlag(command).action(async ({ json, ticks, ...options }: HostFlags) => {
    if (json && ticks === undefined)
      command.error("error: --json needs --ticks, since a hosted session does not end by itself");
    try {
      await (ticks === undefined ? host(options) : runTicks(options, ticks, json === true));
    } catch (error) {
      if (error instanceof ContentError) return failWith(error.diagnostics, json ? { json } : {});
      const { message } = error as Error;
      if (json) printJson({ error: message });
      else console.error(`error: ${message}`);
      process.exitCode = AT_FAULT;
    }
  });
}

async function host(options: HostOptions): Promise<void> {
  const session = await startHost({ ...options, onLog: logPrinter() });
  printDiagnostics(session.diagnostics);
  console.log(`Hosting ${counted(session.mods.length, "mod")}: ${session.mods.map(({ id }) => id).join(", ")}`);
  console.log(options.save === undefined ? NOTHING_KEPT : `The world is kept in ${options.save}.`);
  console.log(`Open ${session.url} to play. Ctrl-C ends the session.`);
  // Under the launcher, one Ctrl-C arrives twice.
  const stop = (): void => void session.close();
  process.on("SIGINT", stop).on("SIGTERM", stop).on("SIGHUP", stop);
  const error = await session.closed;
  if (error) throw error;
}

async function runTicks(options: HostOptions, ticks: number, json: boolean): Promise<void> {
  const logs: Log[] = [];
  const print = json ? (log: Log) => logs.push(log) : logPrinter();
  const session = await Session.open({ ...options, onLog: ({ fault: _, ...log }) => print(log) });
  try {
    printDiagnostics(session.loaded.diagnostics);
    if (options.save === undefined && !json) console.log(NOTHING_KEPT);
    await session.begin();
    const times: number[] = [];
    for (let done = 0; done < ticks; done++) {
      const began = performance.now();
      await session.step(1, false);
      times.push(performance.now() - began);
    }
    times.sort((a, b) => a - b);
    const percentile = (share: number): number => Number((times[Math.ceil(share * times.length) - 1] ?? 0).toFixed(3));
    const tickMs = { p50: percentile(0.5), p99: percentile(0.99) };
    const entities = await session.request("entityCount");
    const mods = modStatuses(session);
    // A save that fails at the end must be reported in place of the result.
    await session.close();
    if (json) return printJson({ ticks, entities, tickMs, mods, logs });
    console.log(
      `Ran ${counted(ticks, "tick")}: ${tickMs.p50} ms at the median, ${tickMs.p99} ms at p99. Entities: ${entities}.`,
    );
    for (const { id, status } of mods) console.log(`  ${id}: ${status}`);
  } finally {
    await session.close();
  }
}
