import { hookOf } from "../../sdk/hook-names.ts";
import { HOST } from "../world/entity-table.ts";
import { FLOOD_FLOOR, STRIKE_SECONDS, STRIKES_TO_DISABLE } from "./budget.ts";
import { callMod, wasStalled } from "./call-mod.ts";
import type { HostedMod } from "./hosted-mod.ts";
import { closes, type Letter } from "./inbox.ts";
import { describeFault, startMod } from "./start-mod.ts";

const TOO_OFTEN = `it overran ${STRIKES_TO_DISABLE} times within ${STRIKE_SECONDS} s`;

/**
 * Gives a mod its one call of this tick, if it has work. A call that does not return has applied nothing: the mod is
 * restarted and gets the same events once more, less the one that it was at.
 */
export function tickMod(mod: HostedMod): void {
  const { world, inbox, budget } = mod;
  if (mod.memory.hasTimersDue(world.tick)) postTimers(mod);
  let runTick = mod.has("on_tick");
  if (!runTick && inbox.letters.length === 0) return;
  let letters = inbox.take();
  let careful = false;
  let stalls = 0;

  while (mod.isolate && (runTick || letters.length > 0)) {
    const { isolate } = mod;
    const limitMs = budget.nextTimeoutMs();
    const result = callMod(mod, isolate, {
      letters,
      runTick,
      careful,
      timeoutMs: limitMs * 2 ** stalls,
      phase: "call",
    });
    const { outcome, ms } = result;
    if (outcome.kind === "done") {
      settleAccount(mod, letters, ms);
      return;
    }

    const flood = outcome.kind === "cut" && outcome.event < letters.length ? findFlood(mod, letters) : null;
    let problem: string | null = null;
    if (wasStalled(result, limitMs, stalls)) stalls++;
    else if (flood) letters = shed(mod, letters, flood, ms);
    else if (outcome.kind === "failed" && outcome.event < 0 && !careful) careful = true;
    else {
      const offender = letters[outcome.event];
      const hook = offender ? hookOf(offender.event[0]) : outcome.event === letters.length ? "on_tick" : "a promise";
      mod.log.fault(`${describeFault(mod, isolate.script, result, limitMs, `in ${hook}`)}. That call was undone`);
      budget.charge(ms, world.tick);
      if (hook === "on_tick") runTick = false;
      if (offender) {
        mod.failRequests([offender], "failed");
        letters = inbox.without(letters, new Set([offender]));
      }
      if (budget.strike(world.tick)) problem = TOO_OFTEN;
    }
    problem ??= startMod(mod, mod.definition, "restart");
    if (problem !== null) {
      inbox.letters = [...letters, ...inbox.letters];
      mod.host.disable(mod, problem);
    }
  }
}

function postTimers(mod: HostedMod): void {
  for (const [name, { every, data }] of mod.memory.takeDueTimers(mod.world.tick)) {
    if (every === 0) mod.isolate?.news.expired.push(name);
    mod.receive(["timer", name, data], HOST);
  }
}

function settleAccount(mod: HostedMod, letters: readonly Letter[], ms: number): void {
  const { budget, world, limits } = mod;
  budget.charge(ms, world.tick);
  if (!budget.isLow) {
    budget.relax();
    return;
  }
  const flood = ms > limits.cpuMs ? findFlood(mod, letters) : null;
  if (flood) {
    budget.refund(ms);
    budget.throttle(flood.cause, flood.letters.length, ms);
  } else if (budget.isEmpty) {
    mod.log.fault(
      `it keeps using more than its ${limits.cpuMs} ms of CPU a tick; do less in each tick, or raise cpu_ms under [limits] in server.toml`,
    );
    if (budget.strike(world.tick)) mod.host.disable(mod, TOO_OFTEN);
  }
}

interface Flood {
  readonly cause: number;
  readonly letters: readonly Letter[];
}

/** The other mod that caused the most of these events, if it caused enough to be the likelier culprit. */
function findFlood(mod: HostedMod, letters: readonly Letter[]): Flood | null {
  const byCause = new Map<number, Letter[]>();
  for (const letter of letters) {
    if (letter.cause === HOST || letter.cause === mod.index || closes(letter.event)) continue;
    if (!byCause.get(letter.cause)?.push(letter)) byCause.set(letter.cause, [letter]);
  }
  const [cause, most] = [...byCause].sort((a, b) => b[1].length - a[1].length)[0] ?? [HOST, []];
  return most.length > FLOOD_FLOOR ? { cause, letters: most } : null;
}

function shed(mod: HostedMod, letters: readonly Letter[], flood: Flood, ms: number): Letter[] {
  // The call never finished, so what the flood really costs is unknown, and at least this.
  const surplus = flood.letters.slice(mod.budget.throttle(flood.cause, flood.letters.length, ms * 4));
  mod.blameFlood(flood.cause);
  mod.failRequests(surplus, "busy");
  return mod.inbox.without(letters, new Set(surplus));
}
