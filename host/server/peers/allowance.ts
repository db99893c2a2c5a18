export interface Rate {
  /** The most that can be saved up, which is also what there is at first. */
  readonly burst: number;
  readonly perSecond: number;
  /** The harness runs far faster than real time, so what honest play spends is also earned by the tick. */
  readonly perTick?: number;
}

export interface Ticking {
  readonly tick: number;
}

/** A token bucket. */
export class Allowance {
  readonly #rate: Rate;
  readonly #clock: Ticking;
  #left: number;
  #at = performance.now();
  #tick: number;

  constructor(rate: Rate, clock: Ticking) {
    this.#rate = rate;
    this.#clock = clock;
    this.#left = rate.burst;
    this.#tick = clock.tick;
  }

  get left(): number {
    const { burst, perSecond, perTick = 0 } = this.#rate;
    const now = performance.now();
    // A restore sets the tick back.
    const earned = ((now - this.#at) / 1000) * perSecond + Math.max(0, this.#clock.tick - this.#tick) * perTick;
    this.#left = Math.min(burst, this.#left + earned);
    this.#at = now;
    this.#tick = this.#clock.tick;
    return this.#left;
  }

  /** False, and nothing is taken, when there is not that much. */
  take(cost = 1): boolean {
    if (this.left < cost) return false;
    this.#left -= cost;
    return true;
  }
}

const MAX_KEYS = 10_000;

/** An allowance for each key. Only the keys that were used last are remembered. */
export class Allowances {
  readonly #rate: Rate;
  readonly #clock: Ticking;
  readonly #byKey = new Map<string, Allowance>();

  constructor(rate: Rate, clock: Ticking) {
    this.#rate = rate;
    this.#clock = clock;
  }

  of(key: string): Allowance {
    const allowance = this.#byKey.get(key) ?? new Allowance(this.#rate, this.#clock);
    this.#byKey.delete(key);
    this.#byKey.set(key, allowance);
    if (this.#byKey.size > MAX_KEYS) this.#byKey.delete(this.#byKey.keys().next().value ?? "");
    return allowance;
  }
}
