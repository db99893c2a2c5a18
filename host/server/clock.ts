import { TICKS_PER_SECOND } from "../../sdk/abi.ts";

const TICK_MS = 1000 / TICKS_PER_SECOND;
/** After a longer stall the lost time is dropped, so that the game does not fast-forward. */
const MAX_CATCH_UP_TICKS = 6;

/** Calls `step` with the ticks that have fallen due, until `signal` aborts. Rejects if a step does. */
export async function runClock(step: (ticks: number) => Promise<void>, signal: AbortSignal): Promise<void> {
  let due = performance.now() + TICK_MS;
  while (!signal.aborted) {
    const wait = due - performance.now();
    if (wait > 0) {
      await new Promise((resolve) => setTimeout(resolve, Math.ceil(wait)));
      continue;
    }
    const ticks = Math.floor(-wait / TICK_MS) + 1;
    due += ticks * TICK_MS;
    await step(Math.min(ticks, MAX_CATCH_UP_TICKS));
  }
}

/** Called after each step, with its ticks and the time that it took, and awaited before the next. */
export type Stepped = (ticks: number, ms: number) => Promise<void> | undefined;
