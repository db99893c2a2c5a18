import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import type { ModLimits } from "../../content/config.ts";
import type { World } from "../../world/world.ts";
import type { ModLog } from "../mod-log.ts";
import type { SpawnCaps } from "./spawn-caps.ts";

/** The lowest quota. A mod that cannot keep up with this many of another mod's entities is itself slow. */
const FLOOR = 16;
/** A mod that reads this many of another mod's entities in a call is not the only cause of its overrun. */
const MANY = 256;
/** A quota has helped when most of the next few calls take no more than this share of the time. */
const TRIAL = { calls: 5, share: 0.75 } as const;
/** A quota grows while calls take less than this share of their allowed time. */
const ROOM_TO_GROW = 0.75;
/** A quota that withholds nothing for this long is lifted, and one that did not help is not tried again sooner. */
const LIFT_TICKS = 10 * TICKS_PER_SECOND;
/** A call that is cut off is retried without a strike at most this often. */
const RETRY_TICKS = 60 * TICKS_PER_SECOND;

/** A query looks at the clock once in this many entities. */
const DEADLINE_EVERY = 256;

interface Deadline {
  isInTime(): boolean;
}

/** What the quota uses of a `HostedMod`. */
interface QuotaMod {
  readonly index: number;
  readonly id: string;
  readonly limits: ModLimits;
  readonly world: World;
  readonly spawnCaps: SpawnCaps;
  readonly log: ModLog;
  readonly host: {
    readonly tickBudget: { readonly isLate: boolean };
    readonly events: { declarersOf(slot: number): readonly QuotaMod[] };
    at(index: number): QuotaMod;
  };
}

/** Counts one other mod's entities in one call. */
interface Tally {
  /** The distinct entities in all queries and reads, whether or not they were returned. */
  seen: number;
  /** How many the query with the number `query` has found. */
  count: number;
  query: number;
  /** The archetypes of those entities that the asking mod declares. */
  readonly archetypes: Set<number>;
}

/** A test of a lower quota: the old quota, a call's time with it, and how many calls since were faster or not. */
interface Trial {
  readonly quota: number;
  readonly ms: number;
  faster: number;
  others: number;
}

/**
 * Keeps other mods' entities from making a mod's calls too slow. When they may be the reason, each query returns only a
 * quota of each other mod's entities. If calls then get much faster, the mods with the most entities are the cause.
 */
export class QueryQuota {
  readonly #mod: QuotaMod;
  #quota = Infinity;
  /** The average time of recent calls with large queries. A single call can be off by several times. */
  #averageMs = 0;
  /** Set until it is known whether the quota helps. */
  #trial: Trial | null = null;
  /** The time that a call was allowed when the quota was last lowered. */
  #allowedMs: number;
  #retryAt = 0;
  #cutRetryAt = 0;
  #withheldAt = 0;

  readonly #tallies = new Map<number, Tally>();
  /** The slots of other mods' entities that this call has seen. */
  readonly #seen = new Set<number>();
  #query = 0;
  #deadline: Deadline | undefined;
  #asked = 0;
  /** The most of one mod's entities that a query of this call has seen. */
  #largestResult = 0;

  constructor(mod: QuotaMod) {
    this.#mod = mod;
    this.#allowedMs = mod.limits.cpuMs;
  }

  /** Whether a query of the last call returned enough of another mod's entities to matter. */
  get hasLargeQueries(): boolean {
    return Math.min(this.#largestResult, this.#quota) > FLOOR;
  }

  beginCall(deadline: Deadline): void {
    this.#deadline = deadline;
    if (this.#seen.size > 0) for (const known of [this.#seen, this.#tallies]) known.clear();
    this.#largestResult = 0;
  }

  beginQuery(): void {
    this.#query++;
  }

  /** Throws when the call is out of time. A long query must ask now and then. */
  checkTime(): void {
    if (this.#deadline?.isInTime() === false) throw new Error("out of time");
  }

  /**
   * Whether the current query may return this entity. Ask once for each entity that it finds. Throws when the call is out of
   * time: otherwise one query among very many entities would look like a hang.
   */
  mayReturn(slot: number): boolean {
    if (++this.#asked % DEADLINE_EVERY === 0) this.checkTime();
    const tally = this.count(slot);
    if (!tally) return true;
    tally.count = tally.query === this.#query ? tally.count + 1 : 1;
    tally.query = this.#query;
    this.#largestResult = Math.max(this.#largestResult, tally.count);
    return tally.count <= this.#quota;
  }

  /** Whether the current query has reached its quota for this entity's mod, so that the exact test can be skipped. */
  skips(slot: number): boolean {
    const tally = this.#tallies.get(this.#mod.world.table.payer(slot));
    if (tally?.query !== this.#query || tally.count < this.#quota) return false;
    this.#largestResult = Math.max(this.#largestResult, ++tally.count);
    tally.seen = Math.max(tally.seen, tally.count);
    return true;
  }

  /**
   * Counts an entity that the mod reads or finds, against its payer or else against the mod that is the `cause` of the read.
   * Returns that mod's tally, unless it is this mod.
   */
  count(slot: number, cause?: number): Tally | undefined {
    const { index, host, world } = this.#mod;
    const payer = cause ?? world.table.payer(slot);
    if (payer === index || payer < 0) return undefined;
    let tally = this.#tallies.get(payer);
    if (!tally) {
      tally = { seen: 0, count: 0, query: -1, archetypes: new Set() };
      this.#tallies.set(payer, tally);
    }
    if (this.#seen.has(slot)) return tally;
    this.#seen.add(slot);
    tally.seen++;
    if (cause === undefined && host.events.declarersOf(slot).includes(this.#mod))
      tally.archetypes.add(world.table.family(slot));
    return tally;
  }

  /** After a call that returned in `ms`. */
  endCall(ms: number): void {
    const { host, world, limits } = this.#mod;
    if (this.hasLargeQueries) this.#averageMs += (ms - this.#averageMs) / 4;
    if (this.#quota === Infinity) return;
    if (this.#largestResult <= this.#quota) {
      if (world.tick - this.#withheldAt < LIFT_TICKS) return;
      this.#quota = Infinity;
      this.#trial = null;
      return;
    }
    this.#withheldAt = world.tick;
    if (this.#trial) this.#evaluateTrial(this.#trial, ms);
    if (this.#trial || this.#quota === Infinity) return;
    this.#holdBack(this.#quota, "that mod's queries return only some of them");
    if (ms < (host.tickBudget.isLate ? this.#allowedMs : limits.cpuMs) * ROOM_TO_GROW)
      this.#quota = Math.ceil(this.#quota * 1.1);
  }

  /** After a call that took longer than `allowedMs`. Returns whether a lower quota is being tried. */
  lower(ms: number, allowedMs: number): boolean {
    const { world } = this.#mod;
    if (this.#trial) return this.#largestResult > this.#quota;
    if (!this.hasLargeQueries || world.tick < this.#retryAt) return false;
    const share = allowedMs / 2 / ms;
    this.#allowedMs = allowedMs;
    this.#try(Math.floor(Math.min(this.#largestResult, this.#quota) * share), Math.min(ms, this.#averageMs));
    return true;
  }

  /** After a call that was cut off with large queries. Returns whether it deserves another try. */
  lowerToFloor(ms: number): boolean {
    const { tick } = this.#mod.world;
    if (tick < this.#cutRetryAt) return false;
    this.#cutRetryAt = tick + RETRY_TICKS;
    this.#try(FLOOR, ms);
    return true;
  }

  /**
   * For a mod that is out of time: blames and returns `heaviestOther`. An instance of this mod's archetype counts for all
   * those that the same mod has spawned.
   */
  blameHeaviestOther(): QuotaMod | undefined {
    const { host } = this.#mod;
    for (const [payer, tally] of this.#tallies) {
      const counts = [...tally.archetypes].map((archetype) => host.at(payer).spawnCaps.countOf(archetype));
      tally.seen = Math.max(tally.seen, ...counts);
    }
    this.#holdBack(MANY, null);
    return this.heaviestOther;
  }

  /** The other mod of whose entities its last call saw the most, if many. */
  get heaviestOther(): QuotaMod | undefined {
    return this.#heaviest(MANY)[0]?.[0];
  }

  #try(quota: number, ms: number): void {
    this.#trial = { quota: this.#quota, ms, faster: 0, others: 0 };
    this.#quota = Math.max(FLOOR, quota);
    this.#withheldAt = this.#mod.world.tick;
  }

  #evaluateTrial(trial: Trial, ms: number): void {
    if (ms <= trial.ms * TRIAL.share) trial.faster++;
    else trial.others++;
    if (trial.faster > TRIAL.calls / 2) this.#trial = null;
    if (trial.others < TRIAL.calls / 2) return;
    this.#quota = trial.quota;
    this.#trial = null;
    this.#retryAt = this.#mod.world.tick + LIFT_TICKS;
  }

  /**
   * Stops the heaviest other mods from spawning more of this mod's archetypes and their extensions, which this mod could
   * despawn anyway. Other archetypes are never capped, or any mod could stop another's spawns by being slow to handle them.
   */
  #holdBack(least: number, effect: string | null): void {
    const { id } = this.#mod;
    for (const [cause, { archetypes }] of this.#heaviest(least)) {
      for (const archetype of archetypes) cause.spawnCaps.set(archetype, `${id} cannot keep up with them`);
      const effects = [effect, archetypes.size > 0 && "it gets no more of that mod's archetypes"].filter(Boolean);
      if (effects.length === 0) continue;
      cause.log.remind(
        `swells ${id}`,
        `is held back: it has spawned, or its patches have brought about, more entities than ${id} can keep up with, so ${effects.join(", and ")}; have fewer of them, and despawn what is no longer needed`,
      );
    }
  }

  /** The mods with more than `least` entities seen, and more than half as many as the top one. Largest first. */
  #heaviest(least: number): [QuotaMod, Tally][] {
    const sorted = [...this.#tallies].sort((a, b) => b[1].seen - a[1].seen);
    const bar = Math.max(least, (sorted[0]?.[1].seen ?? 0) / 2);
    return sorted.filter(([, { seen }]) => seen > bar).map(([index, tally]) => [this.#mod.host.at(index), tally]);
  }
}
