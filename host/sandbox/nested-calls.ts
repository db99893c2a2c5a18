import { HOST } from "../world/entity-table.ts";
import { beginCall, REPLAY_TIMEOUT_FACTOR } from "./call-mod.ts";
import { chargeHook, type HookUsage, QUICK_CALL_MS } from "./charge-hook.ts";
import { commitRandom } from "./commands/commit.ts";
import { HOST_MS, type SandboxContext, type Timing } from "./context.ts";
import type { Caller, CallNesting, HostedMod } from "./hosted-mod.ts";
import { startStopwatch } from "./stopwatch.ts";

/** An `on_before` has a few log lines to report at most, and reading more would hold up the call around it. */
const MAX_REPORT_LENGTH = 256 * 1024;
/** How many nested calls in one outer call are reported to the watchdog singly, and how long a shared report lasts. */
const NAMED_CALLS = 8;
const UNNAMED_MS = 20;

interface Usage extends HookUsage {
  /** The thread's time since the first call, which bounds `ms` if the machine has stalled. */
  readonly elapsed: () => number;
  /** In a replay: the recorded time, and the number of calls. If one was cut off, it was the last. */
  readonly recalled: (Timing & { readonly calls: number }) | undefined;
}

/**
 * Calls mods' `on_before` in the middle of another mod's call, or while the host handles players' inputs. Until that
 * ends, nothing is charged or restarted, since either can change the world under the caller.
 */
export class NestedCalls implements CallNesting {
  readonly #context: SandboxContext;
  readonly #usage = new Map<HostedMod, Usage>();
  #caller: Caller | null = null;
  #totals = { ms: 0, proposals: 0 };
  #onCommit: (() => void)[] = [];
  #isProposing = false;
  #calls = 0;
  /** The report to the watchdog that covers several calls, once there is one. */
  #unnamed: { readonly until: number; readonly allowedMs: number } | null = null;

  constructor(context: SandboxContext) {
    this.#context = context;
  }

  begin(caller: Caller | null): { readonly ms: number; readonly proposals: number } {
    this.#caller = caller;
    this.#calls = 0;
    this.#unnamed = null;
    this.#totals = { ms: 0, proposals: 0 };
    return this.#totals;
  }

  propose<Result>(run: () => Result): Result {
    if (this.#isProposing) throw new Error("on_before cannot propose an event");
    const [caller, totals] = [this.#caller, this.#totals];
    const before = totals.ms;
    this.#isProposing = true;
    try {
      return run();
    } finally {
      this.#isProposing = false;
      if (totals.ms > before) {
        caller?.isolate.extendDeadline(totals.ms - before);
        if (!this.#unnamed)
          this.#context.activity.enter(
            caller ? "call" : "host",
            caller?.mod.index ?? HOST,
            caller?.allowedMs ?? HOST_MS,
          );
      }
      if (++totals.proposals === caller?.stopsAfter) caller.isolate.dispose();
    }
  }

  call(mod: HostedMod, before: string, read: (report: string) => void): boolean {
    const { isolate, limits } = mod;
    if (!isolate || isolate.isStale) return false;
    const usage = this.#usage.get(mod) ?? this.#beginUsage(mod);
    const { recalled } = usage;
    const isOutOfTime = recalled
      ? usage.calls >= recalled.calls
      : usage.ms >= limits.callMs && usage.elapsed() >= limits.callMs;
    if (isOutOfTime || usage.calls >= mod.hookBudget.quotaOf(this.#caller?.mod.index ?? HOST)) {
      usage.skipped++;
      return false;
    }

    const began = performance.now();
    const timeoutMs = limits.callMs * (recalled ? REPLAY_TIMEOUT_FACTOR : 1);
    this.#report(mod, 2 * timeoutMs, began);
    beginCall(mod, isolate);
    const updates = isolate.takeInput([]);
    const input = `{"before":${before}${updates ? `,"updates":${updates}` : ""}}`;
    const outcome = (++usage.calls === recalled?.calls && recalled.cut) || isolate.call(input, timeoutMs);
    const report = outcome.kind === "done" ? outcome.report : undefined;
    const hasReturned = outcome.kind === "done" && !outcome.rejection && (report?.length ?? 0) <= MAX_REPORT_LENGTH;
    if (outcome.kind === "cut") {
      isolate.isStale = true;
      usage.cut = outcome;
    } else if (hasReturned) {
      // Otherwise each call would draw the same numbers.
      commitRandom(mod, isolate);
      if (report !== undefined) read(report);
    }
    const thrown = outcome.kind === "done" ? outcome.rejection : outcome.kind === "failed" ? outcome.thrown : null;
    if (thrown) mod.log.threw(isolate.script, "on_before", thrown.message, thrown.stack);
    const ms = performance.now() - began;
    usage.ms += ms;
    if (ms > QUICK_CALL_MS) usage.slowCalls++;
    this.#totals.ms += ms;
    return hasReturned;
  }

  excuse(ms: number): void {
    const caller = this.#caller;
    if (!caller) return;
    this.#totals.ms += ms;
    caller.isolate.extendDeadline(ms);
    this.#unnamed = null;
    this.#context.activity.enter("call", caller.mod.index, caller.allowedMs);
  }

  onCommit(work: () => void): void {
    this.#onCommit.push(work);
  }

  end(isCommitted: boolean): void {
    const [proposer, work] = [this.#caller?.mod ?? null, this.#onCommit];
    this.#caller = null;
    if (work.length + this.#usage.size === 0) return;
    this.#onCommit = [];
    if (isCommitted) for (const each of work) each();
    const { measurements } = this.#context;
    const usages = [...this.#usage];
    this.#usage.clear();
    for (const [{ id }, usage] of usages) {
      measurements.record(`${id} hook calls`, usage.calls, null);
      usage.ms =
        usage.recalled?.ms ?? measurements.record(`${id} hook`, Math.min(usage.ms, usage.elapsed()), usage.cut);
    }
    for (const [mod, usage] of usages) chargeHook(mod, proposer, usage);
  }

  /**
   * Tells the watchdog of a nested call. That is a third of a call's cost, so after the first few, one report covers many
   * and names no mod. If the process fails then, the next one reports each call, and the mod is found when it fails again.
   */
  #report(mod: HostedMod, allowedMs: number, now: number): void {
    const { activity } = this.#context;
    if (++this.#calls <= NAMED_CALLS || !this.#caller || activity.needsDetail)
      activity.enter("call", mod.index, allowedMs);
    else if (!this.#unnamed || now > this.#unnamed.until || allowedMs > this.#unnamed.allowedMs) {
      this.#unnamed = { until: now + UNNAMED_MS, allowedMs };
      activity.enter("call", HOST, UNNAMED_MS + allowedMs + this.#caller.allowedMs);
    }
  }

  #beginUsage(mod: HostedMod): Usage {
    const { measurements } = this.#context;
    const [timing, calls] = [measurements.recall(`${mod.id} hook`), measurements.recall(`${mod.id} hook calls`)];
    const recalled = timing && calls && { ...timing, calls: calls.ms };
    const usage = { ms: 0, calls: 0, slowCalls: 0, skipped: 0, cut: null, elapsed: startStopwatch(), recalled };
    this.#usage.set(mod, usage);
    return usage;
  }
}
