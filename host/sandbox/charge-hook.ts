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

/** Charges a mod for its `on_before`, and restarts it if that was cut off. `proposer` is null for the host. */
export function chargeHook(mod: HostedMod, proposer: HostedMod | null, usage: HookUsage): void {
  const { budget, limits, shares, world } = mod;
  const { ms, calls, skipped, cut } = usage;
  if (!mod.running) return;
  mod.charge(ms);
  if (cut) {
    restart(mod, cut, ms);
    return;
  }
  mod.queryQuota.endCall(ms);
  // As for other events, a flood is looked for well before this mod would get a strike or be held back.
  const allowedMs = Math.min(shares.script.allowance, budget.isLow ? limits.cpuMs : Infinity);
  const isOver = ms > allowedMs || (skipped > 0 && ms >= limits.callMs);
  if (isOver && proposer && calls > FLOOD_FLOOR) throttle(mod, proposer, usage, Math.min(allowedMs, limits.cpuMs));
  else if (isOver && mod.queryQuota.lower(ms, Math.min(allowedMs, limits.cpuMs))) mod.charge(-ms);
  else if (budget.isEmpty)
    mod.strike(
      `it keeps using more than its ${limits.cpuMs} ms of CPU a tick, with on_before; do less there, or raise cpu_ms under [limits] in server.toml`,
    );
  else if (ms < limits.cpuMs) budget.relax(world.tick);
}

/** Limits how many of the proposer's events the hook gets in a tick. The hook is passed over for the others. */
function throttle(mod: HostedMod, proposer: HostedMod, { ms, calls, slowCalls }: HookUsage, allowedMs: number): void {
  mod.budget.throttle(proposer.index, calls, ms / allowedMs, mod.world.tick);
  const effect = "so that hook is passed over for some of them, or denies them if it is required";
  if (measured(mod.host.context.measurements, `${mod.id} slow calls`, slowCalls) > calls / 2) {
    const problem = `its on_before is too slow for the events that ${proposer.id} proposes, ${effect}; do less there`;
    mod.log.remind(`slow hook ${proposer.id}`, problem);
    return;
  }
  mod.charge(-ms);
  mod.budget.spentMs -= ms;
  mod.shares.script.limit(Infinity);
  // The flood counts toward holding the proposer back, but never toward a strike, or a hook could have it disabled.
  mod.host.tickBudget.charge(proposer, ms);
  proposer.budget.spentMs += ms;
  proposer.log.remind(
    `floods hook ${mod.id}`,
    `floods ${mod.id} with more events than its on_before can take, ${effect}; propose fewer in a tick`,
  );
}

function restart(mod: HostedMod, outcome: Cutoff, ms: number): void {
  const { isolate, limits, budget } = mod;
  const result = { outcome, ms };
  // Another mod's restart may have led to this one's already.
  if (!isolate?.isStale) return;
  if (!wasStalled(result, limits.callMs, budget.countHookCutoff(mod.world.tick)) && !retriesWithFewer(mod, result))
    mod.strike(`${describeFault(mod, isolate.script, result, limits.callMs, "on_before")}. That hook was passed over`);
  const problem = mod.running ? startMod(mod, mod.definition, "restart") : null;
  if (problem !== null) mod.host.disable(mod, problem);
}
