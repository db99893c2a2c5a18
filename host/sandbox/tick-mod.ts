import { hookOf } from "../../sdk/hook-names.ts";
import { HOST } from "../world/entity-table.ts";
import { FLOOD_FLOOR, STEP_FACTOR, STRIKE_SECONDS, STRIKES_TO_DISABLE } from "./budget.ts";
import { callMod, timeoutAfterStall, wasStalled } from "./call-mod.ts";
import type { HostedMod } from "./hosted-mod.ts";
import { isOwed, type Letter } from "./inbox.ts";
import type { ModHost } from "./mod-host.ts";
import { describeFault, startMod } from "./start-mod.ts";
import { startStopwatch } from "./stopwatch.ts";

/** Time beyond this many times what its entities should take has some other cause. */
const MOST_MISJUDGED = 8;
const TOO_OFTEN = `it overran ${STRIKES_TO_DISABLE} times within ${STRIKE_SECONDS} s`;

/**
 * A call was cut off at `event`, among many of another mod's making. If half the time gets it as far, that one event
 * is at fault, and not their number.
 */
interface Probe {
  readonly event: number;
  readonly limitMs: number;
}

/**
 * Gives a mod its one call of this tick, if it has work. A call that does not return has applied nothing: the mod is
 * restarted and gets the same events once more, less the one that it was at.
 */
export function tickMod(mod: HostedMod): void {
  const { world, inbox, budget } = mod;
  if (mod.memory.hasTimersDue(world.tick)) postTimers(mod);
  let runTick = mod.has("on_tick");
  if (!runTick && inbox.letters.length === 0) {
    mod.idle = mod.memory.timers.size === 0;
    return;
  }
  let letters = inbox.take(budget.quotaOf);
  let careful = false;
  let stalls = 0;
  let patienceMs = 0;
  let probe: Probe | null = null;
  let hasProbed = false;

  while (mod.isolate && (runTick || letters.length > 0)) {
    const { isolate } = mod;
    const probed: Probe | null = probe;
    probe = null;
    const limitMs: number = probed?.limitMs ?? budget.nextTimeoutMs();
    const timeoutMs: number = probed ? limitMs / 2 : Math.max(limitMs, patienceMs);
    const result = callMod(mod, isolate, { letters, runTick, careful, timeoutMs, phase: "call" });
    const { outcome, ms } = result;
    if (outcome.kind === "done") {
      settleAccount(mod, letters, ms);
      return;
    }

    const { event } = outcome;
    const timedOut = outcome.kind === "cut" && outcome.limit === "time";
    const stuck = event >= 0 && event === probed?.event;
    // Events can use up the time and leave on_tick to be cut off.
    const mayBeFlood = timedOut || (outcome.kind === "cut" && event < letters.length);
    const flood = mayBeFlood && !stuck ? findFlood(mod, letters) : null;
    const retriesCarefully: boolean = outcome.kind === "failed" && event < 0 && !careful;
    let problem: string | null = null;
    if (!probed && wasStalled(result, limitMs, stalls)) {
      stalls++;
      patienceMs = timeoutAfterStall(result, limitMs, timeoutMs);
    } else if (flood && timedOut && !hasProbed) {
      probe = { event, limitMs };
      hasProbed = true;
    } else if (flood) letters = shed(mod, letters, flood, ms, event);
    else if (retriesCarefully) careful = true;
    else if (!probed || stuck || !timedOut) {
      const offender = letters[event];
      const hook = offender ? hookOf(offender.event[0]) : event === letters.length ? "on_tick" : "a promise";
      mod.log.fault(`${describeFault(mod, isolate.script, result, limitMs, hook)}. That call was undone`);
      budget.charge(ms, world.tick);
      if (hook === "on_tick") runTick = false;
      if (offender) {
        mod.failRequests([offender], "failed");
        letters = inbox.without(letters, new Set([offender]));
      }
      if (budget.strike(world.tick)) problem = TOO_OFTEN;
    }
    const elapsed = startStopwatch();
    problem ??= startMod(mod, mod.definition, "restart");
    // It earns no strike, so it must not be free.
    if (retriesCarefully) budget.charge(ms + kept(mod.host, `${mod.id} restart`, elapsed()), world.tick);
    if (problem !== null) {
      inbox.letters = [...letters, ...inbox.letters];
      mod.host.disable(mod, problem);
    }
  }
}

/** A step of the world took `measuredMs`. If that is far too slow and one mod's entities account for it, the mod answers for it. */
export function judgeStep(host: ModHost, measuredMs: number): void {
  const { workload, tick } = host.world;
  const suspect = workload.suspect();
  const mod = suspect && host.mods[suspect.mod];
  if (!mod?.running || !suspect || suspect.expectedMs <= mod.limits.cpuMs * STEP_FACTOR) return;
  const ms = kept(host, "step", measuredMs);
  if (!mod.budget.strain(Math.min(ms * suspect.share, suspect.expectedMs * MOST_MISJUDGED), tick)) return;
  mod.log.fault(
    `its entities keep the host busy for ${Math.round(ms)} ms a tick; have fewer of them moving, falling or overlapping at once, or raise cpu_ms under [limits] in server.toml`,
  );
  if (mod.budget.strike(tick)) host.disable(mod, TOO_OFTEN);
}

/** The time to go by: in a replay, what it was when it was recorded. */
function kept({ context: { timekeeper } }: ModHost, subject: string, ms: number): number {
  return timekeeper.recall(subject)?.ms ?? timekeeper.note(subject, ms, null);
}

function postTimers(mod: HostedMod): void {
  const elapsed = startStopwatch();
  const due = mod.memory.takeDueTimers(mod.world.tick);
  for (const [name, { every, data }] of due) {
    if (every === 0) mod.isolate?.news.expired.push(name);
    mod.receive(["timer", name, data], HOST);
  }
  // A few cost nothing worth recording.
  if (due.length > 100) mod.budget.charge(kept(mod.host, `${mod.id} timers`, elapsed()), mod.world.tick);
}

function settleAccount(mod: HostedMod, letters: readonly Letter[], ms: number): void {
  const { budget, world, limits } = mod;
  budget.charge(ms, world.tick);
  if (!budget.isLow) {
    budget.relax(world.tick);
    return;
  }
  const flood = ms > limits.cpuMs ? findFlood(mod, letters) : null;
  if (flood) {
    budget.refund(ms);
    budget.throttle(flood.cause, flood.letters.length, ms, world.tick);
  } else if (budget.isEmpty) {
    mod.log.fault(
      `it keeps using more than its ${limits.cpuMs} ms of CPU a tick; do less in each tick, or raise cpu_ms under [limits] in server.toml`,
    );
    if (budget.strike(world.tick)) mod.host.disable(mod, TOO_OFTEN);
  }
}

interface Flood {
  readonly cause: number;
  readonly letters: readonly Letter[];
}

/** The other mod that caused the most of these events, if it caused enough to be the likelier culprit. */
function findFlood(mod: HostedMod, letters: readonly Letter[]): Flood | null {
  const byCause = new Map<number, Letter[]>();
  for (const letter of letters) {
    if (letter.cause === HOST || letter.cause === mod.index) continue;
    if (!byCause.get(letter.cause)?.push(letter)) byCause.set(letter.cause, [letter]);
  }
  const [cause, most] = [...byCause].sort((a, b) => b[1].length - a[1].length)[0] ?? [HOST, []];
  return most.length > FLOOD_FLOOR ? { cause, letters: most } : null;
}

/** `reached` is the event at which the call was cut off. */
function shed(mod: HostedMod, letters: readonly Letter[], flood: Flood, ms: number, reached: number): Letter[] {
  const { budget, inbox, world } = mod;
  const { length } = flood.letters;
  // The call never finished, so what the whole flood costs is a guess.
  const whole = ms * (reached < 0 ? 4 : letters.length / (reached + 1));
  const beyond = flood.letters.slice(budget.throttle(flood.cause, length, whole, world.tick));
  const surplus = beyond.filter(({ event }) => !isOwed(event));
  mod.blameFlood(flood.cause);
  mod.failRequests(surplus, "busy");
  const kept = inbox.without(letters, new Set(surplus));
  inbox.letters = [...kept, ...inbox.letters];
  return inbox.take(budget.quotaOf);
}
