import { type GuestEvent, type Obstacle, Other, type OtherRef, type StartReason } from "../../sdk/abi.ts";
import { Change, TRANSFORM_CHANGES } from "../world/changes.ts";
import { HOST } from "../world/entity-table.ts";
import { MAP, playerNumberOf, type Toucher, type WorldListener } from "../world/listener.ts";
import type { Player } from "../world/player.ts";
import { World } from "../world/world.ts";
import { LogBudget } from "./budgets/log-budget.ts";
import { MemoryBudget } from "./budgets/memory-budget.ts";
import { TickBudget } from "./budgets/tick-budget.ts";
import type { SandboxContext } from "./context.ts";
import { HostedMod } from "./hosted-mod.ts";
import { closerOf } from "./inbox.ts";
import type { Note } from "./mod-memory.ts";
import { PostOffice } from "./post-office.ts";
import { Registry } from "./registry.ts";
import { startMod } from "./start-mod.ts";
import { tickMod } from "./tick-mod.ts";

/** An entity's id, and the mod that gave it. */
export interface GivenId {
  readonly mod: string;
  readonly id: string;
}

/** A world and the mods that run in it. It hears what happens in the world, and tells each mod what concerns it. */
export class ModHost implements WorldListener {
  readonly context: SandboxContext;
  readonly world: World;
  readonly registry: Registry;
  readonly post = new PostOffice(this);
  readonly tickBudget = new TickBudget(this);
  readonly logBudget: LogBudget;
  /** In load order. */
  readonly mods: readonly HostedMod[];
  /** Called before a disabled mod's entities leave the world, so that they can be kept. */
  onDisable: (mod: HostedMod, reason: string) => void = () => {};
  /** True while a saved world is put back, which no mod needs to hear of. */
  restoring = false;

  readonly #memoryBudget: MemoryBudget;
  readonly #byId: ReadonlyMap<string, HostedMod>;
  /** The mod that declares each archetype. */
  readonly #declarers: readonly (HostedMod | undefined)[];
  /** The mods, besides its spawner, that have put an id or data on an entity. */
  readonly #noters = new Map<number, Set<HostedMod>>();
  /** Entities whose `on_spawn` was shed, so that their `on_despawn` is too. */
  readonly unannounced = new Set<number>();
  #changedIds: Map<number, GivenId> | undefined;

  constructor(context: SandboxContext, tick: number) {
    this.context = context;
    this.world = new World(context.content, this, (mod) => this.mods[mod]?.limits ?? context.rules.limits);
    this.world.tick = tick;
    this.registry = new Registry(context.content, this.world.table);
    this.logBudget = new LogBudget(context.rules.session.logKbPerSecond);
    this.mods = context.content.mods.map((definition, index) => new HostedMod(this, index, definition));
    this.#memoryBudget = new MemoryBudget(this);
    this.#byId = new Map(this.mods.map((mod) => [mod.id, mod]));
    this.#declarers = this.world.archetypes.map(({ mod }) => this.#byId.get(mod));
  }

  at(index: number): HostedMod {
    return this.mods[index] as HostedMod;
  }

  named(id: string): HostedMod | undefined {
    return this.#byId.get(id);
  }

  start(reason: StartReason): void {
    for (const mod of this.mods) {
      const problem = mod.running ? startMod(mod, mod.definition, reason) : null;
      if (problem !== null) this.disable(mod, problem);
    }
  }

  tick(): void {
    this.post.deliver();
    for (const mod of this.mods) if (!mod.idle && mod.isolate) tickMod(mod);
    this.#memoryBudget.tick();
  }

  /** Its entities leave the world and what it set on players goes, but its data is kept. */
  disable(mod: HostedMod, reason: string): void {
    mod.log.fault(`${mod.id} is disabled: ${reason}. Its data is kept, and the session goes on`);
    this.stop(mod);
    this.onDisable(mod, reason);
    this.clearAway(mod);
  }

  /** It runs no more, and whoever has asked it something is told so. */
  stop(mod: HostedMod): void {
    mod.running = false;
    mod.adopt(null, 0);
    mod.failRequests(mod.inbox.letters, "failed");
    mod.inbox.letters = mod.inbox.letters.filter(({ event }) => event[0] !== "signal");
    mod.inbox.unsaved = true;
  }

  clearAway(mod: HostedMod): void {
    for (const player of this.world.players.present) {
      this.world.players.clearMod(player, mod.index);
      const views = player.views.get(mod.index);
      player.views.delete(mod.index);
      for (const id of views?.keys() ?? []) this.context.screens.viewChanged(player, mod.index, id);
    }
    for (const slot of [...mod.entities]) this.world.despawn(slot, HOST);
  }

  joined(player: Player): void {
    for (const mod of this.mods) mod.receive(["join", player.number], HOST);
  }

  left(player: Player): void {
    for (const mod of this.mods) {
      if (mod.definition.actions.length > 0) {
        for (const event of mod.inbox.open.ofPlayers.values()) {
          if (event[0] === "action" && event[1] === player.number) mod.receive(closerOf(event), HOST);
        }
      }
      mod.receive(["leave", player.number], HOST);
    }
  }

  /** To the mod that declared its archetype and, if another spawned it, to that one too. */
  tellConcerned(slot: number, event: GuestEvent): void {
    const declarer = this.#declarerOf(slot);
    const spawner = this.mods[this.world.table.owner(slot)];
    declarer?.receive(event, HOST);
    if (spawner !== declarer) spawner?.receive(event, HOST);
  }

  /** The host spawns it in play, and it counts toward this mod's limits. Its declarer hears of it, whoever that is. */
  spawnFor(mod: HostedMod, archetype: number, transform: readonly number[], payer = mod): number {
    this.restoring = true;
    const slot = this.world.spawn(archetype, mod.index, transform, 0);
    this.restoring = false;
    this.world.table.payers[slot] = payer.index;
    mod.spawnCaps.count(archetype, -1);
    payer.spawnCaps.count(archetype, 1);
    mod.rowless.add(slot);
    const event = ["spawn", this.world.table.uid(slot), null] as const;
    if (this.#declarerOf(slot)?.receive(event, payer.index) === false) this.unannounced.add(slot);
    return slot;
  }

  note(mod: HostedMod, slot: number, change: Partial<Note>): void {
    const { table } = this.world;
    mod.memory.setNote(slot, change);
    if (table.owner(slot) !== mod.index)
      this.#noters.set(slot, (this.#noters.get(slot) ?? new Set<HostedMod>()).add(mod));
    else if (change.id !== undefined) this.#changedIds?.set(table.uid(slot), { mod: mod.id, id: change.id });
    table.changes.mark(slot, Change.private);
  }

  /** For the harness. Nothing is collected until it first asks. */
  takeChangedIds(): [uid: number, id: GivenId][] {
    const { table } = this.world;
    const all = (): [number, GivenId][] =>
      this.mods.flatMap(({ id: mod, entities, memory }) =>
        [...memory.notes]
          .filter(([slot]) => entities.has(slot))
          .map(([slot, { id }]): [number, GivenId] => [table.uid(slot), { mod, id }]),
      );
    const changed = [...(this.#changedIds ?? all())];
    this.#changedIds = new Map();
    return changed;
  }

  /** The mods that may have a note on it. */
  notersOf(slot: number): HostedMod[] {
    const spawner = this.mods[this.world.table.owner(slot)];
    return [...(spawner ? [spawner] : []), ...(this.#noters.get(slot) ?? [])];
  }

  close(): void {
    for (const mod of this.mods) mod.isolate?.dispose();
    this.world.close();
  }

  spawned(slot: number, by: number): void {
    const spawner = this.mods[by];
    spawner?.setAlive(slot, true);
    const declarer = this.#declarerOf(slot);
    if (this.restoring || !declarer || declarer === spawner) return;
    if (!declarer.receive(["spawn", this.world.table.uid(slot), spawner?.id ?? null], by)) this.unannounced.add(slot);
  }

  despawned(slot: number, by: number): void {
    const { table } = this.world;
    const uid = table.uid(slot);
    const spawner = this.mods[table.owner(slot)];
    spawner?.setAlive(slot, false);
    spawner?.isolate?.rows.unbind(slot);
    // News waits for a call, which a mod that has only spawners may never get.
    const unaware = spawner?.rowless.delete(slot) && !spawner.memory.notes.has(slot) ? spawner : undefined;
    if (this.restoring) return;
    for (const mod of this.notersOf(slot)) {
      const unheard = mod.isolate?.news.named.get(uid);
      if (unheard) unheard[2] = false;
      else if (mod.index !== by && mod !== unaware) mod.isolate?.news.gone.push(uid);
    }
    const event = ["despawn", uid, this.mods[by]?.id ?? null] as const;
    const declarer = this.#declarerOf(slot);
    if (declarer && declarer.index !== by && !this.unannounced.has(slot)) declarer.receive(event, table.payer(slot));
    if (spawner && spawner !== declarer && spawner.index !== by) spawner.receive(event, by);
  }

  released(slot: number): void {
    for (const mod of this.notersOf(slot)) {
      if (mod.memory.notes.has(slot)) mod.memory.setNote(slot, { id: "", data: null });
      mod.isolate?.news.stale.delete(this.world.table.uid(slot));
      mod.isolate?.news.named.delete(this.world.table.uid(slot));
    }
    this.#noters.delete(slot);
    this.unannounced.delete(slot);
  }

  changedByOther(slot: number, changes: number): void {
    const { table } = this.world;
    const isolate = this.mods[table.owner(slot)]?.isolate;
    if (changes & TRANSFORM_CHANGES) isolate?.rows.refill(slot);
    else isolate?.news.stale.add(table.uid(slot));
  }

  touched(touch: number, started: boolean, slot: number, other: Toucher): void {
    const { table } = this.world;
    const ref = this.refOf(other);
    const event = ["contact", touch, started ? 1 : 0, table.uid(slot), ref[0], ref[1]] as const;
    const declarer = this.#declarerOf(slot);
    const spawner = this.mods[table.owner(slot)];
    const payer = table.payer(slot);
    // A touch is the doing of whoever put the entity there. If that is the receiver, it is the other side's.
    const toucher = other >= 0 ? table.payer(other) : payer;
    declarer?.receive(event, declarer.index === payer ? toucher : payer);
    if (spawner !== declarer) spawner?.receive(event, spawner.index === payer ? toucher : payer);
  }

  arrived(slot: number, blockedBy: Obstacle | null): void {
    const uid = this.world.table.uid(slot);
    this.tellConcerned(slot, blockedBy ? ["arrive", uid, blockedBy] : ["arrive", uid]);
  }

  fell(player: Player, yaw: number | null): void {
    this.context.screens.notify(player, { type: "teleported", yaw });
  }

  warn(mod: number, topic: string, message: string): void {
    this.mods[mod]?.log.warn(topic, message);
  }

  refOf(toucher: Toucher): OtherRef {
    if (toucher >= 0) return [Other.entity, this.world.table.uid(toucher)];
    return toucher === MAP ? [Other.map, 0] : [Other.player, playerNumberOf(toucher)];
  }

  #declarerOf(slot: number): HostedMod | undefined {
    return this.#declarers[this.world.table.archetypes[slot] as number];
  }
}
