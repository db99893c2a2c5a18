import type { Json } from "../../sdk/json.ts";

export interface Timer {
  readonly due: number;
  /** In whole ticks; 0 for one that fires once. */
  readonly every: number;
  readonly data: Json;
  /** For a period that is not a whole number of ticks: the rounding errors of `every` and `due`. */
  readonly remainder?: { readonly every: number; readonly due: number };
}

/** A smaller remainder is only the floating-point error of seconds times 60. */
const NEGLIGIBLE = 1e-6;

/** `ticks` is at least 1, and need not be whole. */
export function newTimer(now: number, ticks: number, repeat: boolean, data: Json): Timer {
  const whole = Math.round(ticks);
  const timer = { due: now + whole, every: repeat ? whole : 0, data };
  const rest = ticks - whole;
  return repeat && Math.abs(rest) > NEGLIGIBLE ? { ...timer, remainder: { every: rest, due: rest } } : timer;
}

/** The timer after it has fired on the tick `now`; null if that was its only time. */
export function repeatTimer(timer: Timer, now: number): Timer | null {
  const { every, remainder } = timer;
  if (every === 0) return null;
  if (!remainder) return { ...timer, due: now + every };
  const exact = every + remainder.every + remainder.due;
  const whole = Math.round(exact);
  return { ...timer, due: now + whole, remainder: { ...remainder, due: exact - whole } };
}
