// `npm run soak [-- --seconds N]`: a real-time host on loopback, with bots, churning joins and misbehaving mods.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { integerFlag } from "../../host/cli/flags.ts";
import { packageRoot } from "../../host/runtime/package-paths.ts";
import type { LogEntry } from "../../host/sandbox/context.ts";
import { serve } from "../../host/server/hosting.ts";
import { HostSession } from "../../host/server/session.ts";
import { modStatuses } from "../../host/server/summaries.ts";
import { TICKS_PER_SECOND } from "../../sdk/abi.ts";
import { build } from "../build.ts";
import type { BotTally } from "./bots.ts";
import { describeGrowth, type MemorySample, median, sampleMemory } from "./memory.ts";
import { EDGES, INNOCENT, LOST, writeMods } from "./mods.ts";

/** The share of the run by which every offence has begun. A crash resets memory, so growth is measured after the last. */
const OFFENCES_END = 0.35;

const { seconds } = new Command("npm run soak --")
  .option("--seconds <n>", "how long to run, from 10 to 86400", integerFlag(10, 86_400), 600)
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse()
  .opts<{ seconds: number }>();

await build();
const workshop = mkdtempSync(join(tmpdir(), "modyard-soak-"));
try {
  process.exitCode = (await soak()) ? 0 : 1;
} finally {
  rmSync(workshop, { recursive: true, force: true });
}

async function soak(): Promise<boolean> {
  const offenders = writeMods(workshop, seconds * OFFENCES_END * TICKS_PER_SECOND);
  const seen = { tick: 0, edges: 0, lost: 0, blamed: 0 };
  const held = new Set<string>();
  const tickMs: number[] = [];
  let samples: (MemorySample & { entities: number | null })[] = [];
  function onLog({ mod, level, message, tick }: LogEntry): void {
    seen.tick = tick;
    if (message.startsWith(EDGES)) seen.edges = Number(message.slice(EDGES.length));
    const lost = message.startsWith(LOST);
    const blamed = mod.startsWith(INNOCENT) && level === "error";
    const stopped = message.includes(" is disabled") || message.startsWith("The simulation is restarted");
    if (message.startsWith("is held back")) held.add(mod);
    seen.lost += Number(lost);
    seen.blamed += Number(blamed);
    if (stopped) samples = [];
    if (lost || blamed || stopped) console.log(`tick ${tick} ${mod}: ${message.slice(0, 160)}`);
  }

  const session = await HostSession.open({ workshop, port: 0, bind: "127.0.0.1", seed: 1, onLog });
  const host = await serve(session, {
    stepped: (ticks, ms) => void tickMs.push(...new Array<number>(ticks).fill(ms / ticks)),
  });
  const { url } = host.listener;
  const budgetMs = session.loaded.config.session.tickMs;
  console.log(`Soaking ${modStatuses(session).length} mods for ${seconds} s at ${url}`);
  const stop = new AbortController();
  process.once("SIGINT", () => stop.abort());
  void host.closed.then(() => stop.abort());
  // Each bot holds a copy of the world, which must not count as the supervisor's memory.
  const bots = fork(join(packageRoot, "scripts/run.js"), ["soak/bots.ts", url]);
  const answered = once(bots, "message");
  for (const end = performance.now() + seconds * 1000; performance.now() < end && !stop.signal.aborted; ) {
    await sleep(1000);
    const entities = await session.request("entityCount").catch(() => null);
    samples.push({ ...sampleMemory(), entities });
  }
  bots.send("stop", () => {});
  const [tally] = (await answered) as [BotTally];
  const disabled = modStatuses(session)
    .filter(({ status }) => status === "disabled")
    .map(({ id }) => id);
  await host.close();
  const ending = await host.closed;

  const innocent = disabled.filter((id) => !/^(offender|nuisance|sloppy):/.test(id));
  const list = (items: string[]): string =>
    items.length > 0 ? `${items.length} (${items.slice(0, 9).join(", ")})` : "0";
  console.log(`
Ticks                     ${seen.tick} of ${seconds * TICKS_PER_SECOND}
Median tick               ${median(tickMs).toFixed(1)} ms, with a budget of ${budgetMs} ms
Joins                     ${tally.joins}
Bots dropped or refused   ${list(tally.drops)}
Offenders still running   ${list(offenders.filter((id) => !disabled.includes(id)))}
Growth over the last ${samples.length} s
  entities                ${describeGrowth(samples.map(({ entities }) => entities))}
  supervisor, in MB       ${describeGrowth(samples.map(({ supervisor }) => supervisor))}
  simulation, in MB       ${describeGrowth(samples.map(({ simulation }) => simulation))}
Errors of innocent mods   ${seen.blamed}
Mods held back            ${held.size}, of which innocent: ${list([...held].filter((id) => id.startsWith(INNOCENT)))}
Lost contact edges        ${seen.lost} of ${seen.edges}
Innocent mods stopped     ${list(innocent)}`);
  if (ending) console.log(ending.message);
  // A run in which nothing touched anything has shown nothing.
  return !ending && seen.edges > 0 && seen.lost === 0 && innocent.length === 0 && median(tickMs) <= 2 * budgetMs;
}
