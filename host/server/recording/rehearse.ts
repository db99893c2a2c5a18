import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import { type Updates, withUpdates } from "../../load/sharing/with-updates.ts";
import type { LogEntry } from "../../sandbox/context.ts";
import type { Difference } from "../../simulation/trace/difference.ts";
import type { Log } from "../start-host.ts";
import { isOverrun } from "./overruns.ts";
import { checkReached, type Played, playRecording } from "./play-recording.ts";
import { ReplayLoader } from "./replay-loader.ts";
import type { Replayer } from "./replayer.ts";

export interface RehearsalOptions {
  readonly workshop?: string | undefined;
  /** Zips and folders, or unpacked mods. Each mod replaces the recorded mod of its id, or is added to the session. */
  readonly updates: readonly string[] | Updates;
  /** The id of the mod in a lone zip or folder. */
  readonly as?: string | undefined;
  readonly until?: number | undefined;
  onProgress?(run: "before" | "after", share: number): void;
}

/** The mean CPU time of a tick, and the most heap and entities at any second. */
export interface Cost {
  readonly version: string;
  cpuMs: number;
  heapBytes: number;
  entities: number;
}

/** The first of `count` lines that differ only in their numbers and places. */
export type Problem = Log & { count: number };

export interface Rehearsal {
  /** False if there is a new error or overrun. */
  readonly passed: boolean;
  /** The tick on which the replay with the updates ended. */
  readonly ticks: number;
  readonly updated: readonly string[];
  /** These three have only what the replay without the updates does not log. */
  readonly errors: readonly Problem[];
  readonly overruns: readonly Problem[];
  readonly warnings: readonly Problem[];
  /** Null where the mod is not in that replay. */
  readonly mods: readonly { readonly id: string; readonly before: Cost | null; readonly after: Cost | null }[];
  /** Where the replay with the updates parts from the recording. */
  readonly differences: readonly Difference[];
  /** All that the replay with the updates logs. */
  readonly logs: readonly Log[];
  readonly otherRelease?: string;
}

interface Run extends Played {
  readonly logs: readonly Log[];
  readonly costs: ReadonlyMap<string, Cost>;
}

/** Plays a recording without the updates and with them, and compares the two. The workshop is only read. */
export function rehearse(file: string, options: RehearsalOptions): Promise<Rehearsal> {
  const loader = new ReplayLoader(options.workshop);
  return withUpdates(options.updates, options.as, async (updates) => {
    // The updates go first, so that one that cannot load is refused at once.
    const after = await measure(file, loader, updates, options);
    if (!after.hasCrashed) checkReached(file, options.until, after.tick);
    const before = await measure(file, loader, new Map(), options);
    const known = problemsIn(before.logs);
    const problems = [...problemsIn(after.logs)].flatMap(([kind, problem]) => (known.has(kind) ? [] : [problem]));
    const failures = problems.filter(({ level }) => level === "error");
    return {
      passed: failures.length === 0,
      ticks: after.tick,
      updated: [...updates.keys()],
      errors: failures.filter((problem) => !isOverrun(problem)),
      overruns: failures.filter(isOverrun),
      warnings: problems.filter(({ level }) => level === "warn"),
      mods: [...new Set([...before.costs.keys(), ...after.costs.keys()])].map((id) => ({
        id,
        before: before.costs.get(id) ?? null,
        after: after.costs.get(id) ?? null,
      })),
      differences: after.differences,
      logs: after.logs,
      ...(after.otherRelease && { otherRelease: after.otherRelease }),
    };
  });
}

/** Every mod is timed anew: the recorded times are another machine's, and an update can slow down other mods. */
async function measure(file: string, loader: ReplayLoader, updates: Updates, options: RehearsalOptions): Promise<Run> {
  const logs: Log[] = [];
  const costs = new Map<string, Cost>();
  let [ticks, sampledAt] = [0, 0];

  async function sample(replayer: Replayer): Promise<void> {
    const usage = await replayer.request("usage");
    ticks += usage.ticks;
    sampledAt = replayer.tick;
    for (const [index, { id, cpuMs, heapBytes, entities }] of usage.mods.entries()) {
      const version = replayer.loaded?.content.mods[index]?.version ?? "";
      const cost = getOrCreate(costs, id, () => ({ version, cpuMs: 0, heapBytes: 0, entities: 0 }));
      // The first sample has the mods' start and no tick.
      if (usage.ticks > 0) cost.cpuMs += cpuMs;
      cost.heapBytes = Math.max(cost.heapBytes, heapBytes);
      cost.entities = Math.max(cost.entities, entities);
    }
  }

  let hasJustStarted = false;
  const played = await playRecording(file, {
    ...{ loader, changes: { updates }, until: options.until, remeasured: "all", finish: sample },
    onLog: ({ fault: _, ...log }) => void logs.push(log),
    onProgress: (share) => options.onProgress?.(updates.size > 0 ? "after" : "before", share),
    async goesOn(replayer, { kind }) {
      const isDue = hasJustStarted || kind === "start" || replayer.tick - sampledAt >= TICKS_PER_SECOND;
      if (replayer.loaded && isDue) await sample(replayer);
      hasJustStarted = kind === "start";
      return true;
    },
  });
  for (const cost of costs.values()) cost.cpuMs = Number((cost.cpuMs / Math.max(1, ticks)).toFixed(4));
  return { ...played, logs, costs };
}

/** Errors and warnings by their kind. An update moves lines and changes figures, and that makes no error a new one. */
function problemsIn(logs: readonly LogEntry[]): Map<string, Problem> {
  const problems = new Map<string, Problem>();
  for (const log of logs) {
    if (log.level !== "error" && log.level !== "warn") continue;
    const words = log.message.replace(/\(at .*\.\w+(:\d+:\d+)?(?=[,)])/, "(").replace(/-?\d+(\.\d+)?/g, "0");
    getOrCreate(problems, `${log.mod} ${log.level} ${words}`, () => ({ ...log, count: 0 })).count++;
  }
  return problems;
}
