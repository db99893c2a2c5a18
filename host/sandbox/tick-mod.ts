import { hookOf } from "../../sdk/abi.ts";
import { HOST } from "../world/entity-table.ts";
import { type CallPlan, callMod, retriesWithFewer, timeoutAfterStall, wasStalled } from "./call-mod.ts";
import { measured } from "./context.ts";
import { dropExcessEvents, findFlood, isOverfilledBy, mute } from "./floods.ts";
import { type HostedMod, TOO_OFTEN } from "./hosted-mod.ts";
import type { QueuedEvent } from "./inbox.ts";
import { describeFault, startMod } from "./start-mod.ts";
import { startStopwatch } from "./stopwatch.ts";

/**
 * A retry with half the time, after a call was cut off at `event` among many events from another mod. If the retry
 * reaches the same event, that one event is at fault, and not their number.
 */
interface Probe {
  readonly event: number;
  readonly limitMs: number;
}

/**
 * Makes a mod's one call of this tick, if it has work. A call that does not return has applied nothing: the mod is
 * restarted and gets the same events again, except the one that was running. A mod that is held back still gets events,
 * but its `on_tick` and timers wait.
 */
export function tickMod(mod: HostedMod): void {
  const { world, inbox, budget } = mod;
  const { measurements } = mod.host.context;
  const waits = world.heldBack.has(mod.index) || world.tick < budget.skipsUntil;
  const ticks = waits ? 0 : mod.skippedTicks + 1;
  mod.skippedTicks = waits ? mod.skippedTicks + 1 : 0;
  if (waits) world.colliders.movers.skipped(mod.index);
  for (let due = world.tick - ticks + 1; due <= world.tick; due++)
    if (mod.memory.hasTimersDue(due)) postTimers(mod, due);
  let runTick = !waits && mod.has("on_tick");
  if (!runTick && inbox.queued.length === 0) {
    mod.idle = !waits && mod.memory.timers.size === 0;
    return;
  }
  let queued = inbox.take(budget.quotaOf);
  let checksStateAfterEachEvent = false;
  let stalls = 0;
  let retryTimeoutMs = 0;
  let probe: Probe | null = null;
  let hasProbed = false;

  while (mod.isolate && (runTick || queued.length > 0)) {
    const { isolate } = mod;
    const probed: Probe | null = probe;
    probe = null;
    const limitMs: number = probed?.limitMs ?? budget.nextTimeoutMs();
    const timeoutMs: number = probed ? limitMs / 2 : Math.max(limitMs, retryTimeoutMs);
    const plan: CallPlan = { queued, ticks: runTick ? ticks : 0, checksStateAfterEachEvent, timeoutMs, phase: "call" };
    const result = callMod(mod, isolate, plan);
    const { outcome, ms } = result;
    if (outcome.kind === "done") {
      chargeCall(mod, queued, ms, runTick);
      return;
    }

    const { event } = outcome;
    const timedOut = outcome.kind === "cut" && outcome.limit === "time";
    const stuck = event >= 0 && event === probed?.event;
    // Events can use up the time and leave on_tick to be cut off.
    const mayBeFlood = timedOut || (outcome.kind === "cut" && event < queued.length);
    const flood = mayBeFlood && !stuck ? findFlood(mod, queued) : null;
    const retriesWithStateChecks: boolean = outcome.kind === "failed" && event < 0 && !checksStateAfterEachEvent;
    let problem: string | null = null;
    if (!probed && wasStalled(result, limitMs, stalls)) {
      stalls++;
      retryTimeoutMs = timeoutAfterStall(result, limitMs, timeoutMs);
    } else if (!flood && !probed && retriesWithFewer(mod, result)) {
      budget.spentMs += ms;
    } else if (flood && timedOut && !hasProbed) {
      probe = { event, limitMs };
      hasProbed = true;
    } else if (flood) queued = dropExcessEvents(mod, queued, flood, ms, event);
    else if (retriesWithStateChecks) checksStateAfterEachEvent = true;
    else if (!probed || stuck || !timedOut) {
      const offender = queued[event];
      const hook = offender ? hookOf(offender.event[0]) : event === queued.length ? "on_tick" : "a promise";
      mod.log.fault(`${describeFault(mod, isolate.script, result, limitMs, hook)}. That call was undone`);
      mod.charge(ms);
      if (hook === "on_tick") runTick = false;
      if (offender) {
        mod.failRequests([offender], "failed");
        queued = inbox.without(queued, new Set([offender]));
      }
      if (offender && isOverfilledBy(mod, offender, outcome)) queued = mute(mod, queued, offender.cause);
      else if (budget.strike(world.tick)) problem = TOO_OFTEN;
    }
    const elapsed = startStopwatch();
    problem ??= startMod(mod, mod.definition, "restart");
    // A retry with state checks gives no strike, so its time must be charged.
    if (retriesWithStateChecks) mod.charge(ms + measured(measurements, `${mod.id} restart`, elapsed()));
    if (problem !== null) {
      inbox.queued = [...queued, ...inbox.queued];
      mod.host.disable(mod, problem);
    }
  }
}

function postTimers(mod: HostedMod, dueAt: number): void {
  const elapsed = startStopwatch();
  const due = mod.memory.takeDueTimers(dueAt, mod.world.tick);
  for (const [name, { every, data }] of due) {
    if (every === 0) mod.isolate?.updates.expired.push(name);
    mod.receive(["timer", name, data], HOST);
  }
  // A few timers cost too little to be worth recording.
  if (due.length > 100) mod.charge(measured(mod.host.context.measurements, `${mod.id} timers`, elapsed()));
}

function chargeCall(mod: HostedMod, queued: readonly QueuedEvent[], ms: number, ranTick: boolean): void {
  const { budget, queryQuota, shares, world, limits } = mod;
  mod.charge(ms);
  queryQuota.endCall(ms);
  // Look for other mods' part in the cost well before this mod would get a strike or be held back.
  const allowedMs = Math.min(shares.script.allowance, budget.isLow ? limits.cpuMs : Infinity);
  if (allowedMs === Infinity) {
    if (ms < limits.cpuMs) budget.relax(world.tick);
    return;
  }
  // While the mod is within its own budget, events are a flood only if it would keep to its share without them.
  const eventsMs = ranTick || shares.script.demandMs - ms > allowedMs ? limits.cpuMs : allowedMs;
  const flood = ms > eventsMs ? findFlood(mod, queued) : null;
  if (flood) budget.throttle(flood.cause, flood.queued.length, ms / eventsMs, world.tick);
  if (flood || (ms > allowedMs && queryQuota.lower(ms, allowedMs))) {
    mod.charge(-ms);
    // The share was computed from the flood's cost, so it no longer applies.
    shares.script.limit(Infinity);
  }
  if (flood || !budget.isEmpty || world.tick < budget.skipsUntil) return;
  const over = `more than its ${limits.cpuMs} ms of CPU a tick`;
  const raise = "or raise cpu_ms under [limits] in server.toml";
  // Count the entities in `on_spawn` events too: a mod that tracks each one is slowed by whoever spawned them.
  for (const { event } of queued) {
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
