import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import type { HostedMod, Sandbox } from "../hosted-mod.ts";
import { maxMinFairShare } from "./max-min-fair-share.ts";
import type { TickShare } from "./tick-share.ts";

const REVIEW_TICKS = 30;
/** A review is early if the ticks since the last have overrun by this much. `again` applies while mods are held back. */
const OVERRUN_MS = { first: 2000, again: 250 } as const;
/** After this long with no mod held back, it again takes two late reviews in a row to limit any mod. */
const CALM_TICKS = 10 * TICKS_PER_SECOND;
/** Limits aim at this share of `tick_ms`. Mods get at least `LEAST_FOR_MODS` of that, however busy the host is. */
const AIM = 0.8;
const LEAST_FOR_MODS = 0.5;
/** Mods are served in classes, lightest first. Each number is a class's highest demand, as a multiple of `cpu_ms`. */
const CLASSES = [1 / 8, 1, Infinity] as const;
/** The share of the remaining time that a class must leave for the heavier ones. */
const LEFT_FOR_HEAVIER = 0.25;
/** Mods are charged at most this many times their entities' estimate. Any more time has some other cause. */
const MAX_SCALE = 8;
/** A step that takes over this long, and this many times its estimate, has its bodies' triangles counted. */
const UNEXPECTED_STEP = { ms: 2, times: 3 } as const;
/** A limit, because events alone can keep a mod over its share, and its timers must still fire. */
const MOST_SKIPPED_TICKS = 2 * TICKS_PER_SECOND;
const WARNING_TICKS = 60 * TICKS_PER_SECOND;
const MOST_NAMED = 5;
const DO_LESS = "do less in each tick, and despawn what is no longer needed";
const HELD_BACK = "is held back, because the session is late";

/**
 * Keeps the session's pace. It charges each tick to the mods that caused it, and when ticks stay longer than `tick_ms`
 * it limits the heaviest to fair shares. A mod that is over its share waits its turn, or has bodies frozen.
 */
export class TickBudget {
  readonly #host: Sandbox;
  /** The mods that have used time since the last review, or are limited. */
  readonly #users = new Set<HostedMod>();
  /** For each mod, the estimated time that one of its frozen entities would take in a step. */
  readonly #frozenMs = new Map<HostedMod, number>();
  /** Since the last review. */
  #period = { ticks: 0, ms: 0, hostMs: 0 };
  #wasLate = false;
  #heldAt = -Infinity;
  #warnedAt = -Infinity;

  constructor(host: Sandbox) {
    this.#host = host;
  }

  /** Whether a mod has been held back lately. */
  get isLate(): boolean {
    return this.#host.world.tick - this.#heldAt < CALM_TICKS;
  }

  /** Whether it skips ticks, or has bodies frozen or spawns refused, for the session's sake or another mod's. */
  holdsBack(mod: HostedMod): boolean {
    return (isLimited(mod) && this.isLate) || mod.spawnCaps.any || this.#host.world.tick < mod.budget.skipsUntil;
  }

  /** Charges a mod for a call, or for anything else that its script causes outside the physics step. */
  charge(mod: HostedMod, ms: number): void {
    mod.shares.script.spend(ms);
    this.#users.add(mod);
  }

  /** Apart from mods' calls, the tick took `sendMs` for replication, which the host pays, and `stepMs` for the rest. */
  endTick(stepMs: number, sendMs: number): void {
    const { world, context } = this.#host;
    const period = this.#period;
    const hostMs = this.#chargeStep(stepMs) + sendMs;
    period.hostMs += hostMs;
    period.ms += hostMs;
    if (world.heldBack.size > 0) world.heldBack.clear();
    for (const mod of this.#users) period.ms += this.#settle(mod);
    const overrunMs = period.ms - ++period.ticks * context.rules.session.tickMs;
    const { isLate } = this;
    const isUrgent = overrunMs > (isLate ? OVERRUN_MS.again : OVERRUN_MS.first);
    if (period.ticks < REVIEW_TICKS && !isUrgent) return;
    this.#review(isLate || isUrgent || (overrunMs > 0 && this.#wasLate));
    this.#wasLate = overrunMs > 0;
    this.#period = { ticks: 0, ms: 0, hostMs: 0 };
  }

  /** Splits the step's time among mods by their estimated work. Returns the rest, which is the host's. */
  #chargeStep(stepMs: number): number {
    const { workload, freezer } = this.#host.world;
    if (stepMs > UNEXPECTED_STEP.ms && stepMs > workload.totalMs * UNEXPECTED_STEP.times) freezer.chargeTriangles();
    const scale = Math.min(MAX_SCALE, stepMs / workload.totalMs);
    let hostMs = stepMs;
    for (const { mod: index, bodiesMs, otherMs } of workload.loads()) {
      const mod = this.#host.at(index);
      this.charge(mod, otherMs * scale);
      mod.shares.bodies.spend(bodiesMs * scale);
      const ms = (otherMs + bodiesMs) * scale;
      hostMs -= ms;
      mod.budget.spentMs += ms;
      // Skipping ticks does not help when a single tick is a long pause for everyone.
      if (ms > mod.limits.callMs && mod.running && isLimited(mod))
        mod.strike(
          `its entities kept the host busy for ${Math.round(ms)} ms in one tick; have fewer of them moving, falling or overlapping at once, or raise call_ms under [limits] in server.toml`,
        );
    }
    return hostMs;
  }

  /** Holds the mod back in the next tick if it is over a share. Returns the time that it took in this tick. */
  #settle(mod: HostedMod): number {
    const { heldBack, freezer, tick } = this.#host.world;
    const { script, bodies } = mod.shares;
    const [scriptMs, bodiesMs] = [script.endTick(), bodies.endTick()];
    if (script.isInDebt && mod.skippedTicks < MOST_SKIPPED_TICKS) {
      heldBack.add(mod.index);
      const other = mod.queryQuota.heaviestOther;
      const remedy = other ? `it handles many entities of ${other.id}, which may be the cause` : DO_LESS;
      const effect = `so its on_tick, timers and journeys skip ticks; ${remedy}`;
      this.#warn(mod, script, `${HELD_BACK}: its script and the entities that it moves`, effect);
    }
    if (bodies.isInDebt && bodiesMs > bodies.allowance) {
      const share = 1 - (AIM * bodies.allowance) / bodiesMs;
      const count = freezer.freeze(mod.index, share);
      if (count > 0) {
        this.#frozenMs.set(mod, (bodiesMs * share) / count);
        const effect =
          "so some are frozen and it cannot spawn more bodies; have fewer of them, and give colliders fewer triangles";
        this.#warn(mod, bodies, `${HELD_BACK}: its bodies, meshes and triggers`, effect);
      } else if (freezer.countOf(mod.index) === 0)
        this.#warn(
          mod,
          bodies,
          "makes the session late: its large solids",
          "and players may be standing on them; have fewer of them",
        );
    } else if (bodies.isFull && freezer.countOf(mod.index) > 0) {
      const room = (bodies.allowance - bodiesMs) / (this.#frozenMs.get(mod) ?? 1);
      freezer.thaw(mod.index, Math.max(1, Math.floor(room / 2)));
      bodies.useUpCredit();
    }
    if (script.isInDebt || freezer.countOf(mod.index) > 0) this.#heldAt = tick;
    return scriptMs + bodiesMs;
  }

  #review(mayLimit: boolean): void {
    const { world } = this.#host;
    for (const mod of this.#users) {
      const { script, bodies } = mod.shares;
      script.review(this.#period.ticks);
      bodies.review(this.#period.ticks);
      const frozen = world.freezer.countOf(mod.index);
      if (frozen === 0) continue;
      bodies.demandMs = Math.min(bodies.demandMs, bodies.allowance) + frozen * (this.#frozenMs.get(mod) ?? 0);
      for (const archetype of mod.spawnCaps.archetypes)
        if (world.archetypes[archetype]?.body === "dynamic")
          mod.spawnCaps.set(archetype, "its bodies make the session late");
    }
    if (mayLimit) this.#limit();
    else divide([...this.#users], Infinity);
    for (const mod of this.#users) {
      if (!mod.shares.bodies.isLimited) world.freezer.thaw(mod.index, Infinity);
      if (!isLimited(mod)) this.#users.delete(mod);
    }
  }

  #limit(): void {
    const aimMs = AIM * this.#host.context.rules.session.tickMs;
    let leftMs = Math.max(aimMs * LEAST_FOR_MODS, aimMs - this.#period.hostMs / this.#period.ticks);
    let heavier = [...this.#users];
    const wanted = (mods: readonly HostedMod[]): number => mods.reduce((sum, mod) => sum + demandOf(mod), 0);
    for (const most of CLASSES) {
      const isInClass = (mod: HostedMod): boolean => demandOf(mod) <= most * mod.limits.cpuMs;
      const mods = heavier.filter(isInClass);
      heavier = heavier.filter((mod) => !isInClass(mod));
      const classMs = leftMs - Math.min(wanted(heavier), leftMs * LEFT_FOR_HEAVIER);
      divide(mods, classMs);
      leftMs -= Math.min(classMs, wanted(mods));
    }
  }

  #warn(mod: HostedMod, share: TickShare, what: string, effect: string): void {
    const { world, context } = this.#host;
    const topic = `late ${what}`;
    if (!mod.log.isDue(topic)) return;
    if (world.tick - this.#warnedAt >= WARNING_TICKS) {
      this.#warnedAt = world.tick;
      const heaviest = [...this.#users].sort((a, b) => demandOf(b) - demandOf(a)).slice(0, MOST_NAMED);
      const named = heaviest.filter((each) => isLimited(each)).map(describeLoad);
      const message = `The session is late: its ticks need more than ${show(context.rules.session.tickMs)}. The heaviest mods are held back: ${named.join(", ")}. Enable fewer, or raise tick_ms under [session] in server.toml to let the whole session slow down instead`;
      context.log({ mod: "", level: "warn", message, tick: world.tick });
    }
    mod.log.remind(
      topic,
      `${what} need ${show(share.demandMs)} a tick and have a share of ${show(share.allowance)}, ${effect}`,
    );
  }
}

/** Shares `totalMs` fairly, weighted by `cpu_ms`, so that raising a mod's `cpu_ms` gives it a larger share. */
function divide(mods: readonly HostedMod[], totalMs: number): void {
  const users = mods.flatMap(({ shares, limits }) =>
    [shares.script, shares.bodies].map((share) => ({ share, demand: share.demandMs, weight: limits.cpuMs })),
  );
  const level = maxMinFairShare(users, totalMs);
  for (const { share, demand, weight } of users) share.limit(demand > level * weight ? level * weight : Infinity);
}

function demandOf({ shares }: HostedMod): number {
  return shares.script.demandMs + shares.bodies.demandMs;
}

function isLimited({ shares }: HostedMod): boolean {
  return shares.script.isLimited || shares.bodies.isLimited;
}

function describeLoad(mod: HostedMod): string {
  const other = mod.queryQuota.heaviestOther;
  return `${mod.id} (${show(demandOf(mod))}${other ? `, with many entities of ${other.id} to handle` : ""})`;
}

function show(ms: number): string {
  return `${Number(ms.toPrecision(2))} ms`;
}
