interface Rate {
  /** The bucket's capacity. It starts full. */
  readonly burst: number;
  readonly perSecond: number;
  /** Tokens are also earned per tick, since the test harness runs far faster than real time. */
  readonly perTick?: number;
}

export interface Ticking {
  readonly tick: number;
}

export class TokenBucket {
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

  /** Returns false, and takes nothing, when there are too few tokens. */
  take(cost = 1): boolean {
    if (this.left < cost) return false;
    this.#left -= cost;
    return true;
  }
}

const MAX_KEYS = 10_000;

/** A token bucket for each key. Only the most recently used keys are kept. */
export function tokenBuckets(rate: Rate, clock: Ticking) {
  const byKey = new Map<string, TokenBucket>();
  return (key: string): TokenBucket => {
    const bucket = byKey.get(key) ?? new TokenBucket(rate, clock);
    byKey.delete(key);
    byKey.set(key, bucket);
    if (byKey.size > MAX_KEYS) byKey.delete(byKey.keys().next().value ?? "");
    return bucket;
  };
}
