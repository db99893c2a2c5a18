import {
  type Command,
  type GuestEvent,
  HOOK_NAMES,
  type HookName,
  hookOf,
  type Queries,
  type ReplyError,
  type Signal,
} from "../../sdk/abi.ts";
import type { Json } from "../../sdk/json.ts";
import type { Grant, ModLimits } from "../content/config.ts";
import type { Mod } from "../content/content.ts";
import type { Notice } from "../wire/packet.ts";
import { HOST } from "../world/entity-table.ts";
import type { WorldPlayer } from "../world/player.ts";
import type { World } from "../world/world.ts";
import { CpuBudget, STRIKE_SECONDS, STRIKES_TO_DISABLE } from "./budgets/cpu-budget.ts";
import { HookBudget } from "./budgets/hook-budget.ts";
import type { LogBudget } from "./budgets/log-budget.ts";
import { QueryQuota } from "./budgets/query-quota.ts";
import { SpawnCaps } from "./budgets/spawn-caps.ts";
import { TickShare } from "./budgets/tick-share.ts";
import type { SandboxContext } from "./context.ts";
import { endsPair, Inbox, isEnding, type QueuedEvent } from "./inbox.ts";
import type { ModIsolate } from "./mod-isolate.ts";
import { ModLog } from "./mod-log.ts";
import { type ModEntityData, ModMemory } from "./mod-memory.ts";
import { type TickRate, tickRate } from "./rate.ts";
import type { Registry } from "./registry.ts";
import type { Tally } from "./tally.ts";

/** The rate limit for what a mod says and plays to one player. */
const NOTICES = { perSecond: 60, burst: 300 } as const;

export const TOO_OFTEN = `it overran ${STRIKES_TO_DISABLE} times within ${STRIKE_SECONDS} s`;

/** What a mod's calls may use of the host that runs them. */
export interface Sandbox {
  readonly context: SandboxContext;
  readonly world: World;
  readonly registry: Registry;
  /** In load order. */
  readonly mods: readonly HostedMod[];
  readonly logBudget: LogBudget;
  readonly tickBudget: { readonly isLate: boolean; charge(mod: HostedMod, ms: number): void };
  readonly messages: {
    send(to: string | null, signal: Signal): void;
    answer(from: string, request: Signal, value: Json, error: ReplyError | null): void;
  };
  readonly tally: Tally;
  readonly nestedCalls: CallNesting;
  readonly entityData: { set(mod: HostedMod, slot: number, change: Partial<ModEntityData>): void };
  readonly events: {
    readonly unannounced: Map<number, HostedMod[]>;
    declarersOf(slot: number): readonly HostedMod[];
    sendSpawnEvent(slot: number, mod: HostedMod): void;
  };
  /** By name: the engine's, and every system's. */
  readonly commands: ReadonlyMap<string, CommandHandler>;
  readonly queries: ReadonlyMap<string, QueryHandler>;
  at(index: number): HostedMod;
  named(id: string): HostedMod | undefined;
  disable(mod: HostedMod, reason: string): void;
}

/** A mod whose call is running. */
export interface Caller {
  readonly mod: HostedMod;
  readonly isolate: ModIsolate;
  /** For the watchdog. */
  readonly allowedMs: number;
  /** In a replay of a call that was cut off: the number of proposals after which it is ended. Otherwise Infinity. */
  readonly stopsAfter: number;
}

/** Calls of `on_before`, which are made in the middle of a mod's call, or of the host's handling of inputs. */
export interface CallNesting {
  /** The caller is null for the host. Returns totals that stay up to date: the nested calls' time, and the proposals. */
  begin(caller: Caller | null): { readonly ms: number; readonly proposals: number };
  /** `run` makes the calls for one proposal. Throws inside another. */
  propose<Result>(run: () => Result): Result;
  /**
   * `before` is `BeforeInput.before` as JSON. `read` gets the unchecked commands as JSON, if there are any, on the mod's
   * time. Returns false if the call could not be made, or did not return.
   */
  call(mod: HostedMod, before: string, read: (report: string) => void): boolean;
  /** Takes time that a query has spent on others' behalf out of the caller's call: its deadline, and its charge. */
  excuse(ms: number): void;
  /** `work` is done at the end, unless the caller's call is undone. */
  onCommit(work: () => void): void;
  end(isCommitted: boolean): void;
}

/** The arguments come from the isolate, so each is `unknown` until it has been checked. To refuse them, throw. */
export type CommandHandler = (commit: Commit, ...args: unknown[]) => void;
export type QueryHandler<Answer = unknown> = (mod: HostedMod, ...args: unknown[]) => Answer;

export type Commands<Name extends Command[0]> = Readonly<Record<Name, CommandHandler>>;
export type QueryHandlers<Name extends keyof Queries> = { readonly [N in Name]: QueryHandler<ReturnType<Queries[N]>> };

/** One call's commands being applied. */
export interface Commit {
  readonly mod: HostedMod;
  readonly isolate: ModIsolate;
  readonly queued: readonly QueuedEvent[];
  /** The numbers of the players that the mod may move, as of the start of the call. */
  readonly movable: ReadonlySet<number>;
  /** By the event's index in `queued`. */
  readonly replies: Map<number, Json>;
  readonly threwAt: Set<number>;
  readonly sent: { count: number; size: number };
  /** The teleported players, with their last yaw. Each is notified once, however often they were moved. */
  readonly teleported: Map<WorldPlayer, number | null>;
  nextUid: number;
  spawns: number;
}

/** One enabled mod in a running world: its entities, memory, budgets and queued events. */
export class HostedMod {
  readonly host: Sandbox;
  readonly world: World;
  readonly index: number;
  readonly id: string;
  definition: Mod;
  readonly limits: ModLimits;
  readonly grants: readonly Grant[];
  readonly memory: ModMemory;
  readonly inbox = new Inbox();
  readonly budget: CpuBudget;
  readonly hookBudget = new HookBudget();
  /** Its shares of the session's tick: one for its dynamic bodies, and one for its script and everything else. */
  readonly shares = { script: new TickShare(), bodies: new TickShare() };
  readonly queryQuota: QueryQuota;
  readonly spawnCaps: SpawnCaps;
  readonly log: ModLog;
  /** The slots of the live entities that it spawned. */
  readonly entities = new Set<number>();
  /** Those of `entities` that the host spawned for it in play. They have no shared row, so its isolate queries them. */
  readonly hostSpawned = new Set<number>();
  /** How many of its `entities` there are of each archetype. A prop counts for its family. */
  readonly entityCounts = new Map<number, number>();
  /** How many of its `entities` are charged to other mods, because of their patches. */
  paidByOthers = 0;
  /** Null for a mod with no script, before its start, and once it is disabled. */
  isolate: ModIsolate | null = null;
  /** False once it is disabled. */
  running = true;
  /** True while its `init` or `on_start` runs. */
  isStarting = false;
  /** True while it has no `on_tick`, timer or event, so that a tick can skip it. */
  idle = false;
  /** How many ticks in a row it has been held back. */
  skippedTicks = 0;

  /** All hooks until its script has loaded, since it may export any of them. */
  #hooks: ReadonlySet<HookName>;
  readonly #noticeRates = new WeakMap<WorldPlayer, TickRate>();

  constructor(host: Sandbox, index: number, definition: Mod) {
    const { rules, seed } = host.context;
    this.host = host;
    this.world = host.world;
    this.index = index;
    this.id = definition.id;
    this.definition = definition;
    this.limits = rules.modLimits[this.id] ?? rules.limits;
    this.grants = rules.grants.filter(({ mod }) => mod === this.id);
    this.memory = new ModMemory(seed, this.id);
    this.budget = new CpuBudget(this.limits, this.world.tick);
    this.queryQuota = new QueryQuota(this);
    this.spawnCaps = new SpawnCaps(this.world);
    this.log = new ModLog(definition, this.limits.logLinesPerSecond, host);
    this.#hooks = new Set(definition.script ? HOOK_NAMES : []);
  }

  has(hook: HookName): boolean {
    return this.#hooks.has(hook);
  }

  /** Charges CPU time to the mod's budget and to the session's. A negative amount is a refund. */
  charge(ms: number): void {
    if (ms < 0) this.budget.refund(-ms);
    else this.budget.charge(ms, this.world.tick);
    this.host.tickBudget.charge(this, ms);
  }

  strike(fault: string): void {
    this.log.fault(fault);
    if (this.budget.strike(this.world.tick)) this.host.disable(this, TOO_OFTEN);
  }

  /** Call when one of the mod's entities is spawned or despawned. */
  setAlive(slot: number, alive: boolean): void {
    const family = this.world.table.family(slot);
    if (alive) this.entities.add(slot);
    else this.entities.delete(slot);
    if (this.world.table.payer(slot) !== this.index) this.paidByOthers += alive ? 1 : -1;
    this.entityCounts.set(family, (this.entityCounts.get(family) ?? 0) + (alive ? 1 : -1));
    this.host.at(this.world.table.payer(slot)).spawnCaps.count(family, alive ? 1 : -1);
  }

  /** Replaces the mod's isolate. `hooks` is the value of `Header.hooks`. */
  adopt(isolate: ModIsolate | null, hooks: number): void {
    this.isolate?.dispose();
    this.isolate = isolate;
    this.idle = false;
    this.#hooks = new Set(HOOK_NAMES.filter((_, bit) => hooks & (1 << bit)));
    this.budget.started();
  }

  /** Queues an event. Returns false when it is dropped because `cause` is flooding this mod. */
  receive(event: GuestEvent, cause: number): boolean {
    if (!this.running) return true;
    const wanted = this.#hooks.has(hookOf(event[0]));
    if (!wanted && event[0] !== "join" && !endsPair(event)) return true;
    if (cause !== HOST && !isEnding(event)) {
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
        `floods ${whom} with more signals, events, touches or spawns than it can take, so some are shed; cause fewer in a tick`,
      );
  }

  /** The entity's `on_spawn` is dropped, so more like it would only pile up without this mod knowing. */
  #capSpawns(cause: number, uid: number): void {
    const { table } = this.world;
    this.host.at(cause).spawnCaps.set(table.family(table.slotOf(uid) as number), `${this.id} cannot keep up with them`);
  }

  /** Answers the requests among these events with an error, because they will not be handled. */
  failRequests(queued: Iterable<QueuedEvent>, error: "failed" | "busy"): void {
    for (const { event } of queued) if (event[0] === "signal") this.host.messages.answer(this.id, event, null, error);
  }

  /** Sends a message or a sound, with a rate limit so that a mod cannot fill a player's connection. */
  notify(player: WorldPlayer, notice: Notice): void {
    const rate = this.#noticeRates.get(player) ?? tickRate(NOTICES.perSecond, NOTICES.burst);
    this.#noticeRates.set(player, rate);
    if (rate(this.world.tick)) this.host.context.notifier.notify(player, notice);
    else
      this.log.warn(
        "notices",
        `sends a player more than ${NOTICES.perSecond} messages and sounds a second, so some are dropped; for what keeps changing, use a HUD`,
      );
  }
}
