import type { GuestEvent } from "../../sdk/abi.ts";
import { HOOK_NAMES, type HookName, hookOf } from "../../sdk/hook-names.ts";
import type { Grant, ModLimits } from "../content/config.ts";
import type { Mod } from "../content/content.ts";
import type { Notice } from "../wire/packet.ts";
import { HOST } from "../world/entity-table.ts";
import type { Player } from "../world/player.ts";
import type { World } from "../world/world.ts";
import { Budget, STRIKE_SECONDS, STRIKES_TO_DISABLE } from "./budget.ts";
import { QueryQuota } from "./budgets/query-quota.ts";
import { SpawnCaps } from "./budgets/spawn-caps.ts";
import { TickShare } from "./budgets/tick-share.ts";
import { closes, Inbox, type Letter } from "./inbox.ts";
import type { ModHost } from "./mod-host.ts";
import type { ModIsolate } from "./mod-isolate.ts";
import { ModLog } from "./mod-log.ts";
import { ModMemory } from "./mod-memory.ts";
import { TickRate } from "./rate.ts";

/** For what a mod says and plays to one player. */
const NOTICES = { perSecond: 60, burst: 300 } as const;

export const TOO_OFTEN = `it overran ${STRIKES_TO_DISABLE} times within ${STRIKE_SECONDS} s`;

/** One enabled mod in a running world: what it owns, what it remembers and what it has yet to hear. */
export class HostedMod {
  readonly host: ModHost;
  readonly world: World;
  readonly index: number;
  readonly id: string;
  definition: Mod;
  readonly limits: ModLimits;
  readonly grants: readonly Grant[];
  readonly memory: ModMemory;
  readonly inbox = new Inbox();
  readonly budget: Budget;
  /** Its parts of the session's tick: for its dynamic bodies, and for its script and all else that it causes. */
  readonly shares = { script: new TickShare(), bodies: new TickShare() };
  readonly queryQuota: QueryQuota;
  readonly spawnCaps: SpawnCaps;
  readonly log: ModLog;
  /** The slots of the live entities that it spawned. */
  readonly entities = new Set<number>();
  /** Those among them that the host spawned on its account in play. Its isolate reads them as it does others' entities. */
  readonly rowless = new Set<number>();
  /** How many of its `entities` there are of each archetype. A prop counts for its family. */
  readonly entityCounts = new Map<number, number>();
  /** Null for a mod with no script, before its start, and once it is disabled. */
  isolate: ModIsolate | null = null;
  /** False once it is disabled. */
  running = true;
  /** It has no `on_tick`, timer or event, so a tick need not look at it. */
  idle = false;
  /** How many ticks in a row it has been held back. */
  skippedTicks = 0;

  /** Until its script has loaded, it may want anything. */
  #hooks: ReadonlySet<HookName>;
  readonly #noticeRates = new WeakMap<Player, TickRate>();

  constructor(host: ModHost, index: number, definition: Mod) {
    const { rules, seed, log } = host.context;
    this.host = host;
    this.world = host.world;
    this.index = index;
    this.id = definition.id;
    this.definition = definition;
    this.limits = rules.modLimits[this.id] ?? rules.limits;
    this.grants = rules.grants.filter(({ mod }) => mod === this.id);
    this.memory = new ModMemory(seed, this.id);
    this.budget = new Budget(this.limits, this.world.tick);
    this.queryQuota = new QueryQuota(this);
    this.spawnCaps = new SpawnCaps(this.world);
    this.log = new ModLog(definition, this.limits.logLinesPerSecond, host.logBudget, this.world, log);
    this.#hooks = new Set(definition.script ? HOOK_NAMES : []);
  }

  has(hook: HookName): boolean {
    return this.#hooks.has(hook);
  }

  /** CPU time, out of its own budget and the session's. A negative amount is a refund. */
  charge(ms: number): void {
    if (ms < 0) this.budget.refund(-ms);
    else this.budget.charge(ms, this.world.tick);
    this.host.tickBudget.charge(this, ms);
  }

  strike(fault: string): void {
    this.log.fault(fault);
    if (this.budget.strike(this.world.tick)) this.host.disable(this, TOO_OFTEN);
  }

  /** An entity that it spawned has come or gone. */
  setAlive(slot: number, alive: boolean): void {
    const family = this.world.table.family(slot);
    if (alive) this.entities.add(slot);
    else this.entities.delete(slot);
    this.entityCounts.set(family, (this.entityCounts.get(family) ?? 0) + (alive ? 1 : -1));
    this.host.at(this.world.table.payer(slot)).spawnCaps.count(family, alive ? 1 : -1);
  }

  /** `hooks` is the header's word of that name. */
  adopt(isolate: ModIsolate | null, hooks: number): void {
    this.isolate?.dispose();
    this.isolate = isolate;
    this.idle = false;
    this.#hooks = new Set(HOOK_NAMES.filter((_, bit) => hooks & (1 << bit)));
    this.budget.started();
  }

  /** Returns false when the event is shed, because `cause` is flooding this mod. */
  receive(event: GuestEvent, cause: number): boolean {
    if (!this.running) return true;
    const wanted = this.#hooks.has(hookOf(event[0]));
    if (!wanted && event[0] !== "join" && !closes(event)) return true;
    if (cause !== HOST && !closes(event) && event[0] !== "despawn") {
      const { inbox, budget } = this;
      const touchesTooMuch =
        event[0] === "contact" && inbox.touchesFrom(cause) >= this.host.at(cause).limits.touchesPerTick;
      if (touchesTooMuch || inbox.countFrom(cause) >= budget.quotaOf(cause) || budget.isMuted(cause, this.world.tick)) {
        this.blameFlood(cause);
        if (event[0] === "spawn") this.#capSpawns(cause, event[1]);
        return false;
      }
    }
    this.inbox.post(event, cause, wanted);
    this.idle = false;
    return true;
  }

  blameFlood(cause: number): void {
    const whom = cause === this.index ? "itself" : this.id;
    this.host
      .at(cause)
      .log.warn(
        `flood ${this.id}`,
        `floods ${whom} with more signals, touches or spawns than it can take, so some are shed; cause fewer in a tick`,
      );
  }

  /** Its `on_spawn` is shed, so more entities like this one would only pile up unattended. */
  #capSpawns(cause: number, uid: number): void {
    const { table } = this.world;
    this.host.at(cause).spawnCaps.set(table.family(table.slotOf(uid) as number), `${this.id} cannot keep up with them`);
  }

  /** Requests among these will not be handled, so their askers are told. */
  failRequests(letters: Iterable<Letter>, error: "failed" | "busy"): void {
    for (const { event } of letters) if (event[0] === "signal") this.host.post.answer(this.id, event, null, error);
  }

  /** For what it says and plays, which must not be able to fill a player's connection. */
  tell(player: Player, notice: Notice): void {
    const rate = this.#noticeRates.get(player) ?? new TickRate(NOTICES.perSecond, NOTICES.burst);
    this.#noticeRates.set(player, rate);
    if (rate.take(this.world.tick)) this.host.context.screens.notify(player, notice);
    else
      this.log.warn(
        "notices",
        `sends a player more than ${NOTICES.perSecond} messages and sounds a second, so some are dropped; for what keeps changing, use a HUD`,
      );
  }
}
