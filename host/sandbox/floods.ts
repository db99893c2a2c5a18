// Protects a mod from another mod that sends it too many events.

import { STATE_REMEDY } from "../../sdk/rules.ts";
import { addTo } from "../formats/multimap.ts";
import { HOST } from "../world/entity-table.ts";
import { FLOOD_FLOOR, STRIKE_SECONDS } from "./budgets/cpu-budget.ts";
import type { HostedMod } from "./hosted-mod.ts";
import { isEnding, mustDeliver, type QueuedEvent } from "./inbox.ts";
import type { Outcome } from "./mod-isolate.ts";

interface Flood {
  readonly cause: number;
  readonly queued: readonly QueuedEvent[];
}

/** The other mod that caused the most of these events, if it caused enough to be the likelier culprit. */
export function findFlood(mod: HostedMod, queued: readonly QueuedEvent[]): Flood | null {
  const byCause = new Map<number, QueuedEvent[]>();
  for (const entry of queued) if (entry.cause !== HOST && entry.cause !== mod.index) addTo(byCause, entry.cause, entry);
  const [cause, most] = [...byCause].sort((a, b) => b[1].length - a[1].length)[0] ?? [HOST, []];
  return most.length > FLOOD_FLOOR ? { cause, queued: most } : null;
}

/** Throttles the flood, and returns the events for the retry. `reached` is the index at which the call was cut off. */
export function dropExcessEvents(
  mod: HostedMod,
  queued: readonly QueuedEvent[],
  flood: Flood,
  ms: number,
  reached: number,
): QueuedEvent[] {
  const { budget, inbox, world } = mod;
  const { length } = flood.queued;
  // The call never finished, so what the whole flood costs is a guess.
  const whole = ms * (reached < 0 ? 4 : queued.length / (reached + 1));
  const beyond = flood.queued.slice(budget.throttle(flood.cause, length, whole / mod.limits.cpuMs, world.tick));
  const surplus = beyond.filter(({ event }) => !mustDeliver(event));
  mod.blameFlood(flood.cause);
  mod.failRequests(surplus, "busy");
  const kept = inbox.without(queued, new Set(surplus));
  inbox.queued = [...kept, ...inbox.queued];
  return inbox.take(budget.quotaOf);
}

/** Whether the mod's `state` passed its limit at an event that another mod caused, and that may be dropped. */
export function isOverfilledBy(mod: HostedMod, { event, cause }: QueuedEvent, outcome: Outcome): boolean {
  if (cause === HOST || cause === mod.index || isEnding(event)) return false;
  return outcome.kind === "failed" && outcome.thrown.message.endsWith(STATE_REMEDY);
}

/** Drops the events that `cause` gives this mod, now and for a while. Returns the rest of `queued`. */
export function mute(mod: HostedMod, queued: readonly QueuedEvent[], cause: number): QueuedEvent[] {
  const { host, world, inbox } = mod;
  mod.budget.mute(cause, world.tick);
  host
    .at(cause)
    .log.remind(
      `fills ${mod.id}`,
      `is held back: its signals, touches or spawns have filled the state of ${mod.id}, which gets no more of them for ${STRIKE_SECONDS} s; send less, and despawn what is no longer needed`,
    );
  const dropped = [...queued, ...inbox.queued].filter((each) => each.cause === cause && !isEnding(each.event));
  for (const { event } of dropped)
    if (event[0] === "spawn") addTo(host.events.unannounced, world.table.slotOf(event[1]) ?? -1, mod);
  mod.failRequests(dropped, "busy");
  return inbox.without(queued, new Set(dropped));
}
