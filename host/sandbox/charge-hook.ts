import { FLOOD_FLOOR } from "./budgets/cpu-budget.ts";
import { retriesWithFewer, wasStalled } from "./call-mod.ts";
import { type Cutoff, measured } from "./context.ts";
import type { HostedMod } from "./hosted-mod.ts";
import { describeFault, startMod } from "./start-mod.ts";

/** What one mod's `on_before` did during one call of another mod, or one tick's inputs. */
export interface HookUsage {
  ms: number;
  calls: number;
  /** The calls that took longer than `QUICK_CALL_MS`. */
  slowCalls: number;
  /** The calls that were not made, because the mod had no time left for them. */
  skipped: number;
  /** Set if the last call was cut off. */
  cut: Cutoff | null;
}

/** If most calls take no longer than this, a hook that cannot keep up is flooded, and not slow. */
export const QUICK_CALL_MS = 0.25;
/** A proposer is named for a flood only if its events alone take this share of the hook's `cpu_ms`. */
const FLOOD_SHARE = 1 / 8;

/** Charges a mod for its `on_before`, and restarts it if that was cut off. `proposer` is null for the host. */
export function chargeHook(mod: HostedMod, proposer: HostedMod | null, usage: HookUsage): void {
  const { budget, hookBudget, limits, shares, world } = mod;
  const { ms, calls, skipped, cut } = usage;
  if (!mod.running) return;
  mod.charge(ms);
  if (cut) {
    restart(mod, cut, ms);
    return;
  }
  mod.queryQuota.endCall(ms);
  const tickMs = hookBudget.spend(ms, world.tick);
  // As for other events, a flood is looked for well before this mod would get a strike or be held back.
  const allowedMs = Math.min(shares.script.allowance, limits.cpuMs);
  const isShort = budget.isLow || shares.script.isLimited || (skipped > 0 && ms >= limits.callMs);
  const isOver = isShort && tickMs > allowedMs / 2;
  if (isOver && proposer && calls > FLOOD_FLOOR) {
    hookBudget.throttle(proposer.index, calls, Math.max(1, tickMs / allowedMs), world.tick);
    blame(mod, proposer, usage);
  } else if (isOver && ms > allowedMs && mod.queryQuota.lower(ms, allowedMs)) mod.charge(-ms);
  // Proposers are never throttled below the floor, so enough of them could otherwise have any hook disabled.
  else if (budget.isLow && ms <= calls * QUICK_CALL_MS) budget.refund(ms);
  else if (budget.isEmpty)
    mod.strike(
      `it keeps using more than its ${limits.cpuMs} ms of CPU a tick, with on_before; do less there, or raise cpu_ms under [limits] in server.toml`,
    );
  else if (proposer && !budget.isLow) hookBudget.relax(proposer.index, world.tick);
}

/** Says why the hook now misses some of the proposer's events, and moves the cost of a flood to the proposer. */
function blame(mod: HostedMod, proposer: HostedMod, { ms, calls, slowCalls }: HookUsage): void {
  const effect = "so that hook is passed over for some of them, or denies them if it is required";
  const isSlow = measured(mod.host.context.measurements, `${mod.id} slow calls`, slowCalls) > calls / 2;
  if (!isSlow) mod.budget.refund(ms);
  if (isSlow || ms < mod.limits.cpuMs * FLOOD_SHARE) {
    const problem = `its on_before cannot keep up with the events that ${proposer.id} proposes, ${effect}; do less there`;
    mod.log.remind(`slow hook ${proposer.id}`, problem);
    return;
  }
  // The flood counts toward holding the proposer back, but never toward a strike, or a hook could have it disabled.
  for (const [payer, amount] of [
    [mod, -ms],
    [proposer, ms],
  ] as const) {
    mod.host.tickBudget.charge(payer, amount);
    payer.budget.spentMs += amount;
  }
  mod.shares.script.limit(Infinity);
  proposer.log.remind(
    `floods hook ${mod.id}`,
    `floods ${mod.id} with more events than its on_before can take, ${effect}; propose fewer in a tick`,
  );
}

function restart(mod: HostedMod, outcome: Cutoff, ms: number): void {
  const { isolate, limits, hookBudget } = mod;
  const result = { outcome, ms };
  // Another mod's restart may have led to this one's already.
  if (!isolate?.isStale) return;
  if (!wasStalled(result, limits.callMs, hookBudget.countCutoff(mod.world.tick)) && !retriesWithFewer(mod, result))
    mod.strike(`${describeFault(mod, isolate.script, result, limits.callMs, "on_before")}. That hook was passed over`);
  const problem = mod.running ? startMod(mod, mod.definition, "restart") : null;
  if (problem !== null) mod.host.disable(mod, problem);
}
