import { TICKS_PER_SECOND } from "../../sdk/abi.ts";

/** Takes tokens, one by default, and returns whether there were enough. */
export type TickRate = (tick: number, count?: number) => boolean;

/** A token bucket on the session's clock, so that what it lets through is the same in a replay. */
export function tickRate(perSecond: number, burst: number): TickRate {
  const bucket = { tokens: burst, at: 0 };
  return (tick, count = 1) => {
    bucket.tokens = Math.min(burst, bucket.tokens + (tick - bucket.at) * (perSecond / TICKS_PER_SECOND));
    bucket.at = tick;
    if (bucket.tokens < count) return false;
    bucket.tokens -= count;
    return true;
  };
}
