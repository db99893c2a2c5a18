import { Header } from "../../sdk/abi.ts";
import { commit } from "./commands/commit.ts";
import { measured } from "./context.ts";
import type { HostedMod } from "./hosted-mod.ts";
import type { QueuedEvent } from "./inbox.ts";
import type { ModIsolate, Outcome } from "./mod-isolate.ts";
import { startStopwatch } from "./stopwatch.ts";

export interface CallPlan {
  readonly queued: readonly QueuedEvent[];
  /** How many ticks `on_tick` stands for; 0 if it does not run. */
  readonly ticks: number;
  readonly checksStateAfterEachEvent: boolean;
  readonly timeoutMs: number;
  readonly phase: "load" | "call";
}

export interface CallResult {
  readonly outcome: Outcome;
  /** The CPU time of the call, callbacks and commit included. */
  readonly ms: number;
}

/** Applying commands is the host's work, and takes time in proportion to them. */
const COMMIT_MS = { base: 2000, perKb: 0.5, mostForColliders: 60_000 } as const;
/** A call that returned when it was recorded must return in a replay, on a slower machine too. */
export const REPLAY_TIMEOUT_FACTOR = 20;
/** After this many stalls in a row, the mod is blamed and not the machine. */
const MAX_STALLS = 4;

/** One timed call, and its commit if it returned. `beforeCommit` runs between the two. */
export function callMod(mod: HostedMod, isolate: ModIsolate, plan: CallPlan, beforeCommit?: () => void): CallResult {
  const { activity, measurements } = mod.host.context;
  const { nestedCalls } = mod.host;
  const { header } = isolate;
  beginCall(mod, isolate);
  header[Header.ticks] = plan.ticks;
  header[Header.capped] = mod.spawnCaps.any ? 1 : 0;
  header[Header.checksStateAfterEachEvent] = plan.checksStateAfterEachEvent ? 1 : 0;
  header[Header.dataSize] = mod.memory.dataSize;
  header[Header.hostSpawned] = mod.hostSpawned.size;
  const elapsed = startStopwatch();
  const input = plan.phase === "load" ? undefined : isolate.takeInput(plan.queued);

  const recalled = measurements.recall(mod.id);
  const timeoutMs = plan.timeoutMs * (recalled ? REPLAY_TIMEOUT_FACTOR : 1);
  // A replay skips a call that was cut off, apart from its proposals, which other mods' scripts have seen.
  const stopsAfter = recalled?.cut ? (measurements.recall(`${mod.id} proposals`)?.ms ?? 0) : Infinity;
  // Queries may use nearly all of the time, and the script may then use it all again: its clock stops during queries.
  activity.enter(plan.phase, mod.index, 2 * timeoutMs);
  const nested = nestedCalls.begin({ mod, isolate, allowedMs: 2 * timeoutMs, stopsAfter });
  const real = stopsAfter > 0 ? isolate.call(input, timeoutMs) : null;
  const outcome = recalled?.cut ?? (real as Outcome);
  if (outcome.kind === "done") {
    beforeCommit?.();
    apply(mod, isolate, plan.queued, outcome);
  } else isolate.isStale = true;
  const cut = outcome.kind === "cut" ? outcome : null;
  const ms = recalled?.ms ?? measurements.record(mod.id, Math.max(0, elapsed() - nested.ms), cut);
  if (cut && !recalled) measurements.record(`${mod.id} proposals`, nested.proposals, null);
  nestedCalls.end(outcome.kind === "done");
  return { outcome, ms };
}

/** Sets what every kind of call reads. */
export function beginCall({ world, memory, queryQuota }: HostedMod, isolate: ModIsolate): void {
  const { header } = isolate;
  header[Header.tick] = world.tick;
  header[Header.nextUid] = world.table.nextUid;
  header[Header.roster] = world.players.version;
  for (let word = 0; word < 4; word++) header[Header.random + word] = memory.random[word] as number;
  queryQuota.beginCall(isolate);
}

function apply(
  mod: HostedMod,
  isolate: ModIsolate,
  queued: readonly QueuedEvent[],
  { report, rejection }: Extract<Outcome, { kind: "done" }>,
): void {
  const { activity } = mod.host.context;
  const { colliders } = mod.world;
  if (report !== undefined)
    activity.enter("commit", mod.index, COMMIT_MS.base + (COMMIT_MS.perKb * report.length) / 1024);
  commit(mod, isolate, queued, report);
  if (colliders.pendingMs > 0)
    activity.enter("commit", mod.index, COMMIT_MS.base + Math.min(COMMIT_MS.mostForColliders, colliders.pendingMs));
  colliders.sync();
  if (rejection) mod.log.threw(isolate.script, "a promise", rejection.message, rejection.stack);
}

/**
 * Timeouts use the wall clock. If a call was cut off although its thread hardly ran, the machine stalled, and the call
 * gets another try with more time. `stalls` counts the earlier such tries.
 */
export function wasStalled({ outcome, ms }: CallResult, limitMs: number, stalls: number): boolean {
  return outcome.kind === "cut" && outcome.limit === "time" && ms < limitMs * 0.75 && stalls < MAX_STALLS;
}

/** Whether a call was cut off among other mods' entities, and gets another try in which its queries give fewer. */
export function retriesWithFewer({ host, id, queryQuota }: HostedMod, { outcome, ms }: CallResult): boolean {
  if (outcome.kind !== "cut") return false;
  // A replay does not run such a call, so the answer is recorded.
  const wereLarge = measured(host.context.measurements, `${id} queries`, Number(queryQuota.hasLargeQueries)) > 0;
  return wereLarge && queryQuota.lowerToFloor(ms);
}

/**
 * The timeout for the try after a stall. Each try costs a restart, so it is scaled by the share of the CPU that the last
 * try got. On a steadily busy machine, the second try is then enough.
 */
export function timeoutAfterStall({ ms }: CallResult, limitMs: number, lastTimeoutMs: number): number {
  return Math.min(limitMs * 2 ** MAX_STALLS, lastTimeoutMs * Math.max(2, (1.5 * limitMs) / ms));
}
