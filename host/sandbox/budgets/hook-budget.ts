import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import { FLOOD_FLOOR, STRIKE_SECONDS, THROTTLE_SECONDS } from "./cpu-budget.ts";

/** One mod's use of `on_before`, and how many of each other mod's proposals it is called for. */
export class HookBudget {
  #tick = 0;
  /** The time used in the tick `#tick`, and in the one before it. */
  #ms = { now: 0, before: 0 };
  #cutoffs: number[] = [];
  /** By the proposer's index: the most calls during one call of that mod, and when that was last lowered. */
  readonly #quotas = new Map<number, { calls: number; readonly since: number }>();

  /** Adds time, and returns about what all proposers together cost in a tick. */
  spend(ms: number, tick: number): number {
    if (tick !== this.#tick) this.#ms = { now: 0, before: tick === this.#tick + 1 ? this.#ms.now : 0 };
    this.#tick = tick;
    this.#ms.now += ms;
    return Math.max(this.#ms.now, this.#ms.before);
  }

  quotaOf(proposer: number): number {
    return this.#quotas.get(proposer)?.calls ?? Infinity;
  }

  /** `calls` were made, in a tick that took `times` the allowed time. Sets a quota that fits in half the allowed time. */
  throttle(proposer: number, calls: number, times: number, tick: number): void {
    this.#quotas.set(proposer, { calls: Math.max(FLOOD_FLOOR, Math.floor(calls / 2 / times)), since: tick });
  }

  /** Raises an old quota a little. */
  relax(proposer: number, tick: number): void {
    const quota = this.#quotas.get(proposer);
    if (quota && tick - quota.since >= THROTTLE_SECONDS * TICKS_PER_SECOND) quota.calls = Math.ceil(quota.calls * 1.1);
  }

  /** Call when `on_before` is cut off. Returns how often that has happened before, within the time that a strike lasts. */
  countCutoff(tick: number): number {
    this.#cutoffs = [...this.#cutoffs.filter((at) => tick - at < STRIKE_SECONDS * TICKS_PER_SECOND), tick];
    return this.#cutoffs.length - 1;
  }
}
