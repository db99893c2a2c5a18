import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import type { ModLimits } from "../../content/config.ts";

export const STRIKES_TO_DISABLE = 3;
export const STRIKE_SECONDS = 60;
/** Up to this many events from one other mod are never a flood: a mod that cannot keep up with them is itself slow. */
export const FLOOD_FLOOR = 4;
/** A flood stays throttled for at least this long, or a mod could have a call cut off on every tick for free. */
export const THROTTLE_SECONDS = 10;

/** A start gets this many times a call's time, because it builds a whole world with code that is not yet optimised. */
const START_FACTOR = 8;
/** Until V8 has optimised a script, it runs several times slower. */
const COLD_CALLS = 3;
const COLD_FACTOR = 3;

/** One mod's limits on time: its token bucket of CPU, its strikes, and its quotas on the events that other mods cause. */
export class CpuBudget {
  /** The total so far, for the profile. */
  spentMs = 0;
  /** The mod gets no `on_tick` or timers before this tick. */
  skipsUntil = 0;

  readonly #limits: ModLimits;
  #balance: number;
  #refilledAt: number;
  #strikes: number[] = [];
  #callsSinceStart = 0;
  #throttledAt = 0;
  /** The most events that each flooding mod may cause between two calls. */
  readonly #quotas = new Map<number, number>();
  /** The tick until which each of these mods may cause no events. */
  readonly #mutedUntil = new Map<number, number>();

  constructor(limits: ModLimits, tick: number) {
    this.#limits = limits;
    this.#balance = limits.burstMs;
    this.#refilledAt = tick;
  }

  get startTimeoutMs(): number {
    return this.#limits.callMs * START_FACTOR;
  }

  nextTimeoutMs(): number {
    return this.#limits.callMs * (this.#callsSinceStart++ < COLD_CALLS && this.#strikes.length === 0 ? COLD_FACTOR : 1);
  }

  started(): void {
    this.#callsSinceStart = 0;
  }

  /** Half of the bucket is used. This is when to look for a flood, well before the mod would get a strike. */
  get isLow(): boolean {
    return this.#balance < this.#limits.burstMs / 2;
  }

  get isEmpty(): boolean {
    return this.#balance < 0;
  }

  charge(ms: number, tick: number): void {
    const { cpuMs, burstMs } = this.#limits;
    this.#balance = Math.min(burstMs, this.#balance + (tick - this.#refilledAt) * cpuMs) - ms;
    this.#refilledAt = tick;
    this.spentMs += ms;
  }

  /** Gives back time that turned out to be caused by another mod's flood. */
  refund(ms: number): void {
    this.#balance += ms;
  }

  /** Adds a strike, and returns whether the mod must now be disabled. */
  strike(tick: number): boolean {
    this.#strikes = [...this.#strikes.filter((at) => tick - at < STRIKE_SECONDS * TICKS_PER_SECOND), tick];
    this.#balance = Math.max(this.#balance, this.#limits.callMs);
    return this.#strikes.length >= STRIKES_TO_DISABLE;
  }

  /** Instead of a strike, the mod skips ticks until its debt is paid. False if the debt is too large for that. */
  skipUntilPaid(tick: number): boolean {
    const { cpuMs, burstMs, callMs } = this.#limits;
    this.skipsUntil = tick + Math.ceil(-this.#balance / cpuMs);
    return -this.#balance <= Math.max(burstMs, callMs);
  }

  readonly quotaOf = (cause: number): number =>
    this.#quotas.size === 0 ? Infinity : (this.#quotas.get(cause) ?? Infinity);

  /** `count` events from `cause` took `times` the allowed time. Sets a quota that fits in half the allowed time. */
  throttle(cause: number, count: number, times: number, tick: number): number {
    this.#throttledAt = tick;
    const quota = Math.max(FLOOD_FLOOR, Math.floor(count / 2 / Math.max(1, times)));
    this.#quotas.set(cause, quota);
    return quota;
  }

  mute(cause: number, tick: number): void {
    this.#mutedUntil.set(cause, tick + STRIKE_SECONDS * TICKS_PER_SECOND);
  }

  isMuted(cause: number, tick: number): boolean {
    return this.#mutedUntil.size > 0 && tick < (this.#mutedUntil.get(cause) ?? 0);
  }

  /** Once the bucket has filled again, raises each quota a little. */
  relax(tick: number): void {
    if (tick - this.#throttledAt < THROTTLE_SECONDS * TICKS_PER_SECOND) return;
    if (this.#quotas.size === 0 || this.#balance < this.#limits.burstMs * 0.9) return;
    for (const [cause, quota] of this.#quotas) {
      if (quota > 1e6) this.#quotas.delete(cause);
      else this.#quotas.set(cause, Math.ceil(quota * 1.1));
    }
  }
}
