import { TICKS_PER_SECOND } from "../../sdk/abi.ts";

/** A token bucket on the session's clock, so that what it lets through is the same in a replay. */
export class TickRate {
  readonly #perTick: number;
  readonly #burst: number;
  #tokens: number;
  #at = 0;

  constructor(perSecond: number, burst: number) {
    this.#perTick = perSecond / TICKS_PER_SECOND;
    this.#burst = burst;
    this.#tokens = burst;
  }

  take(tick: number, tokens = 1): boolean {
    this.#tokens = Math.min(this.#burst, this.#tokens + (tick - this.#at) * this.#perTick);
    this.#at = tick;
    if (this.#tokens < tokens) return false;
    this.#tokens -= tokens;
    return true;
  }
}
