import { setTimeout as sleep } from "node:timers/promises";
import { TICKS_PER_SECOND } from "../../sdk/abi.ts";
import { SEND_GROUP_PEERS, TICKS_PER_SEND } from "../wire/packet.ts";
import type { HostSession } from "./session.ts";

const TICK_MS = 1000 / TICKS_PER_SECOND;
/** After a longer stall the lost time is dropped, so that the game does not fast-forward. */
const MAX_CATCH_UP_TICKS = 6;
/** Slower ticks are not batched, because a send would wait for all of its batch. */
const MAX_BATCHED_TICK_MS = 5;
/** The weight of the latest tick in the mean time of a tick. */
const SMOOTHING = 0.02;

/** Called after each step, with its ticks and the time that it took, and awaited before the next. */
export type Stepped = (ticks: number, ms: number) => Promise<void> | undefined;

/**
 * Steps the session in real time, until `signal` aborts. Rejects if a step does.
 *
 * Waking two processes costs more than a light tick does. So the ticks up to the next send run as one step, and a session
 * with nothing to do sleeps. Either way every tick runs, and gets the inputs that came in its time.
 */
export async function runClock(session: HostSession, stepped: Stepped | undefined, signal: AbortSignal): Promise<void> {
  /** When the next tick is due. */
  let due = performance.now();
  const firstTick = session.tick;
  let meanTickMs = 0;
  /** The last epoch with more than one send group. Those send in different ticks, until the world restarts. */
  let crowdedEpoch = -1;
  const ticksDue = (): number => Math.floor((performance.now() - due) / TICK_MS) + 1;
  const msUntil = (ticks: number): number => Math.max(0, Math.ceil(due + (ticks - 1) * TICK_MS - performance.now()));
  signal.addEventListener("abort", () => session.wake());

  while (!signal.aborted) {
    if (session.seats.size > SEND_GROUP_PEERS) crowdedEpoch = session.epoch;
    const isBatched = meanTickMs < MAX_BATCHED_TICK_MS && crowdedEpoch !== session.epoch && session.tick !== firstTick;
    const batch = isBatched ? TICKS_PER_SEND - (session.tick % TICKS_PER_SEND) : 1;
    const { quietTicks } = session;
    if (quietTicks >= TICKS_PER_SEND) {
      let began = 0;
      const slept = await session.sleep(async (woken) => {
        await sleep(msUntil(quietTicks), null, { signal: woken }).catch(() => {});
        began = performance.now();
        return Math.max(0, Math.min(quietTicks, ticksDue()));
      });
      due = Math.max(due + slept * TICK_MS, began - MAX_CATCH_UP_TICKS * TICK_MS);
      await stepped?.(slept, performance.now() - began);
      continue;
    }
    while (ticksDue() < batch) await sleep(msUntil(batch));
    if (signal.aborted) return;
    const began = performance.now();
    const late = ticksDue();
    const ticks = Math.min(late, MAX_CATCH_UP_TICKS);
    const starts = Array.from({ length: ticks === batch ? ticks - 1 : 0 }, (_, tick) => due + tick * TICK_MS);
    due += late * TICK_MS;
    await session.step(ticks, false, starts);
    const ms = performance.now() - began;
    meanTickMs += (ms - meanTickMs * ticks) * SMOOTHING;
    await stepped?.(ticks, ms);
  }
}
