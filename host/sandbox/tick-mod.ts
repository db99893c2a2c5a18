import { hookOf } from "../../sdk/hook-names.ts";
import { STATE_REMEDY } from "../../sdk/rules.ts";
import { HOST } from "../world/entity-table.ts";
import { FLOOD_FLOOR, STRIKE_SECONDS } from "./budget.ts";
import { callMod, retriesWithFewer, timeoutAfterStall, wasStalled } from "./call-mod.ts";
import { measured } from "./context.ts";
import { type HostedMod, TOO_OFTEN } from "./hosted-mod.ts";
import { closes, isOwed, type Letter } from "./inbox.ts";
import type { Outcome } from "./mod-isolate.ts";
import { describeFault, startMod } from "./start-mod.ts";
import { startStopwatch } from "./stopwatch.ts";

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
 * restarted and gets the same events once more, less the one that it was at. While it is held back it gets events, and
 * its `on_tick` and timers wait.
 */
export function tickMod(mod: HostedMod): void {
  const { world, inbox, budget } = mod;
  const { timekeeper } = mod.host.context;
  const waits = world.heldBack.has(mod.index) || world.tick < budget.skipsUntil;
  const ticks = waits ? 0 : mod.skippedTicks + 1;
  mod.skippedTicks = waits ? mod.skippedTicks + 1 : 0;
  for (let due = world.tick - ticks + 1; due <= world.tick; due++)
    if (mod.memory.hasTimersDue(due)) postTimers(mod, due);
  let runTick = !waits && mod.has("on_tick");
  if (!runTick && inbox.letters.length === 0) {
    mod.idle = !waits && mod.memory.timers.size === 0;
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
    const result = callMod(mod, isolate, { letters, ticks: runTick ? ticks : 0, careful, timeoutMs, phase: "call" });
    const { outcome, ms } = result;
    if (outcome.kind === "done") {
      settleAccount(mod, letters, ms, runTick);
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
    } else if (!flood && !probed && retriesWithFewer(mod, result)) {
      budget.spentMs += ms;
    } else if (flood && timedOut && !hasProbed) {
      probe = { event, limitMs };
      hasProbed = true;
    } else if (flood) letters = shed(mod, letters, flood, ms, event);
    else if (retriesCarefully) careful = true;
    else if (!probed || stuck || !timedOut) {
      const offender = letters[event];
      const hook = offender ? hookOf(offender.event[0]) : event === letters.length ? "on_tick" : "a promise";
      mod.log.fault(`${describeFault(mod, isolate.script, result, limitMs, hook)}. That call was undone`);
      mod.charge(ms);
      if (hook === "on_tick") runTick = false;
      if (offender) {
        mod.failRequests([offender], "failed");
        letters = inbox.without(letters, new Set([offender]));
      }
      if (offender && isOverfilledBy(mod, offender, outcome)) letters = mute(mod, letters, offender.cause);
      else if (budget.strike(world.tick)) problem = TOO_OFTEN;
    }
    const elapsed = startStopwatch();
    problem ??= startMod(mod, mod.definition, "restart");
    // It earns no strike, so it must not be free.
    if (retriesCarefully) mod.charge(ms + measured(timekeeper, `${mod.id} restart`, elapsed()));
    if (problem !== null) {
      inbox.letters = [...letters, ...inbox.letters];
      mod.host.disable(mod, problem);
    }
  }
}

/** Whether its `state` passed its limit at an event of another mod's making, which it can do without. */
function isOverfilledBy(mod: HostedMod, { event, cause }: Letter, outcome: Outcome): boolean {
  if (cause === HOST || cause === mod.index || closes(event) || event[0] === "despawn") return false;
  return outcome.kind === "failed" && outcome.thrown.message.endsWith(STATE_REMEDY);
}

/** Sheds the events of that cause for a while, and returns the rest of these. */
function mute(mod: HostedMod, letters: readonly Letter[], cause: number): Letter[] {
  const { host, world, inbox } = mod;
  mod.budget.mute(cause, world.tick);
  host
    .at(cause)
    .log.remind(
      `fills ${mod.id}`,
      `is held back: its signals, touches or spawns have filled the state of ${mod.id}, which gets no more of them for ${STRIKE_SECONDS} s; send less, and despawn what is no longer needed`,
    );
  const dropped = [...letters, ...inbox.letters].filter(
    (each) => each.cause === cause && !closes(each.event) && each.event[0] !== "despawn",
  );
  for (const { event } of dropped) if (event[0] === "spawn") host.unannounced.add(world.table.slotOf(event[1]) ?? -1);
  mod.failRequests(dropped, "busy");
  return inbox.without(letters, new Set(dropped));
}

function postTimers(mod: HostedMod, dueAt: number): void {
  const elapsed = startStopwatch();
  const due = mod.memory.takeDueTimers(dueAt, mod.world.tick);
  for (const [name, { every, data }] of due) {
    if (every === 0) mod.isolate?.news.expired.push(name);
    mod.receive(["timer", name, data], HOST);
  }
  // A few cost nothing worth recording.
  if (due.length > 100) mod.charge(measured(mod.host.context.timekeeper, `${mod.id} timers`, elapsed()));
}

function settleAccount(mod: HostedMod, letters: readonly Letter[], ms: number, ranTick: boolean): void {
  const { budget, queryQuota, shares, world, limits } = mod;
  mod.charge(ms);
  queryQuota.endCall(ms);
  // Others' doing is looked for well before the mod would be struck or held back for it.
  const allowedMs = Math.min(shares.script.allowance, budget.isLow ? limits.cpuMs : Infinity);
  if (allowedMs === Infinity) {
    if (ms < limits.cpuMs) budget.relax(world.tick);
    return;
  }
  // Within its own budget, events are a flood only if the mod would keep to its share without them.
  const eventsMs = ranTick || shares.script.wants - ms > allowedMs ? limits.cpuMs : allowedMs;
  const flood = ms > eventsMs ? findFlood(mod, letters) : null;
  if (flood) budget.throttle(flood.cause, flood.letters.length, ms / eventsMs, world.tick);
  if (flood || (ms > allowedMs && queryQuota.lower(ms, allowedMs))) {
    mod.charge(-ms);
    // Its share was worked out from what the flood cost it.
    shares.script.limit(Infinity);
  }
  if (flood || !budget.isEmpty || world.tick < budget.skipsUntil) return;
  const over = `more than its ${limits.cpuMs} ms of CPU a tick`;
  const raise = "or raise cpu_ms under [limits] in server.toml";
  // What it keeps for each entity that it has heard of can make every call slow.
  for (const { event } of letters) {
    const slot = event[0] === "spawn" ? world.table.slotOf(event[1]) : undefined;
    if (slot !== undefined) queryQuota.count(slot);
  }
  const other = queryQuota.blameHeaviestOther();
  if (other && budget.skipUntilPaid(world.tick))
    mod.log.remind(
      "skips",
      `uses ${over}, because ${other.id} has so many entities for it to handle. Its on_tick and timers skip ticks; have fewer of those, ${raise}`,
    );
  else mod.strike(`it keeps using ${over}; do less in each tick, ${raise}`);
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
  const beyond = flood.letters.slice(budget.throttle(flood.cause, length, whole / mod.limits.cpuMs, world.tick));
  const surplus = beyond.filter(({ event }) => !isOwed(event));
  mod.blameFlood(flood.cause);
  mod.failRequests(surplus, "busy");
  const kept = inbox.without(letters, new Set(surplus));
  inbox.letters = [...kept, ...inbox.letters];
  return inbox.take(budget.quotaOf);
}
