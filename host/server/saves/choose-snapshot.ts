import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import { quote } from "../../formats/wording.ts";
import { SaveError } from "../../saves/save-error.ts";
import type { Snapshot } from "../../saves/thinning.ts";

const SECONDS = { d: 86_400, h: 3600, m: 60, s: 1 };
const REASONS = { minute: "", version: "before a mod's version changed", rollback: "before a rollback" };
/** A bare number up to this is more likely a time that lacks its unit than a tick. */
export const SMALL_NUMBER = 120;

/** Reads a tick, or a play time before now such as `10m` or `1h30m`. Throws at anything else. */
export function parseMoment(typed: string): { readonly tick: number } | { readonly ticksAgo: number } {
  if (/^\d+$/.test(typed)) return { tick: Number(typed) };
  if (!/^(\d+[dhms])+$/.test(typed))
    throw new SaveError(`${quote(typed)} is not a time. Give a play time such as 90s, 10m, 2h or 1d, a tick, or undo.`);
  const parts = [...typed.matchAll(/(\d+)(\D)/g)];
  const seconds = parts.reduce(
    (sum, [, count, unit]) => sum + Number(count) * SECONDS[unit as keyof typeof SECONDS],
    0,
  );
  return { ticksAgo: seconds * TICKS_PER_SECOND };
}

/** The latest snapshot that is at least as old as `to` says. `now` is the world's tick. */
export function chooseSnapshot(snapshots: readonly Snapshot[], now: number, to: string): Snapshot {
  const moment = parseMoment(to);
  const tick = "tick" in moment ? moment.tick : now - moment.ticksAgo;
  const isFuture = tick > Math.max(now, snapshots.at(-1)?.tick ?? 0);
  // A snapshot before a rollback has the damage that the rollback mended, so only a tick picks it.
  const chosen = snapshots.findLast((each) => each.tick <= tick && ("tick" in moment || each.reason !== "rollback"));
  const lacksUnit = "tick" in moment && tick > 0 && tick <= SMALL_NUMBER && chosen?.tick !== tick;
  if (chosen && !isFuture && !lacksUnit) return chosen;
  if (snapshots.length === 0)
    throw new SaveError("This save has no snapshots yet. A host takes one in each minute of play.");
  let fault = `No snapshot is as old as ${"tick" in moment ? "tick " : ""}${to}`;
  if (isFuture) fault = `Tick ${to} has not come yet: the world is at tick ${now}`;
  if (lacksUnit) fault = `No snapshot is of tick ${to}. For minutes or seconds, write ${to}m or ${to}s`;
  throw new SaveError(`${fault}. Nothing was changed. The snapshots are ${listSnapshots(snapshots, now)}.`);
}

export function listSnapshots(snapshots: readonly Snapshot[], now: number): string {
  return snapshots.map((snapshot) => describeSnapshot(snapshot, now)).join(", ");
}

/** As in "tick 3600 (2m5s ago, before a rollback)". The age can be typed back in. */
export function describeSnapshot({ tick, reason }: Snapshot, now: number): string {
  return `tick ${tick} (${[`${playTime(now - tick)} ago`, REASONS[reason]].filter(Boolean).join(", ")})`;
}

export function playTime(ticks: number): string {
  let left = Math.max(0, Math.floor(ticks / TICKS_PER_SECOND));
  let text = "";
  for (const [unit, seconds] of Object.entries(SECONDS)) {
    if (left >= seconds) text += `${Math.floor(left / seconds)}${unit}`;
    left %= seconds;
  }
  return text || "0s";
}
