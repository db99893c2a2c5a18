import { TICK_SECONDS, TICKS_PER_SECOND } from "./abi.ts";
import { checkName, checkNumber } from "./checks.ts";
import { copyOfJson, type Json } from "./json.ts";
import { MAX_TIMER_DATA_KB, MAX_TIMER_SECONDS } from "./rules.ts";
import { perCall, session } from "./runtime/session.ts";

export const runningTimers = new Set<string>();
/** The due tick of each timer that this call has set; null for one that it has cancelled. */
export const changedTimers = perCall(() => new Map<string, number | null>());

/**
 * Named timers, which call `on_timer`. They count ticks, and last through reloads and saves. Setting a name again
 * replaces its timer. Each firing falls on the nearest tick, with no drift, and at most one in a tick.
 *
 * @example
 * timers.after(`close/${door.uid}`, 3, { door: door.uid });
 * timers.every("wave", 30);
 */
export const timers = {
  after(name: string, seconds: number, data: Json = null): void {
    start(name, seconds, false, data);
  },

  every(name: string, seconds: number, data: Json = null): void {
    start(name, seconds, true, data);
  },

  /** Does nothing if there is no such timer. */
  cancel(name: string): void {
    session().emit(["cancel", checkName(name, "a timer's name")]);
    runningTimers.delete(name);
    changedTimers().set(name, null);
  },

  /** The seconds until it next fires; undefined if there is no such timer. */
  remaining(name: string): number | undefined {
    if (!runningTimers.has(checkName(name, "a timer's name"))) return undefined;
    const { tick } = session();
    return Math.max(0, (changedTimers().get(name) ?? session().ask("timer", name) ?? tick) - tick) * TICK_SECONDS;
  },
} as const;

function start(name: string, seconds: number, repeat: boolean, data: Json): void {
  if ([name, seconds, data].some((value) => typeof value === "function")) {
    throw new TypeError(
      'a timer takes no function, which could not be saved; write timers.after("name", seconds) and export on_timer',
    );
  }
  checkName(name, "a timer's name");
  const ticks = Math.max(1, checkNumber(seconds, "seconds", 0, MAX_TIMER_SECONDS) * TICKS_PER_SECOND);
  const limit = session().boot.limits.timers;
  if (runningTimers.size >= limit && !runningTimers.has(name)) {
    throw new RangeError(
      `this mod has its limit of ${limit} timers; cancel some, or raise timers under [limits] in server.toml`,
    );
  }
  session().emit(["timer", name, ticks, repeat, copyOfJson(data, "a timer's data", MAX_TIMER_DATA_KB)]);
  runningTimers.add(name);
  changedTimers().set(name, session().tick + Math.round(ticks));
}
