import type { GuestEvent } from "../../sdk/abi.ts";
import type { OwnerId } from "../physics/owner-id.ts";
import { TRANSFORM_CHANGES } from "../world/changes.ts";
import { HOST } from "../world/entity-table.ts";
import type { WorldListener } from "../world/listener.ts";
import type { WorldPlayer } from "../world/player.ts";
import { refOf } from "./answer-query.ts";
import type { EntityDataIndex } from "./entity-data.ts";
import type { HostedMod, Sandbox } from "./hosted-mod.ts";
import { endOfPair } from "./inbox.ts";

/** Passed as `by` to despawn an entity without telling any mod, as when a saved world is restored. */
export const UNSEEN = -2;

/** Turns what happens in the world into events for the mods that it concerns. */
export class EventRouter implements WorldListener {
  readonly #host: Sandbox;
  readonly #entityData: EntityDataIndex;
  /** By archetype. */
  #declarers: readonly (HostedMod | undefined)[] | undefined;
  /** Entities whose `on_spawn` was dropped in a flood, so that their `on_despawn` is dropped too. */
  readonly unannounced = new Set<number>();

  constructor(host: Sandbox, entityData: EntityDataIndex) {
    this.#host = host;
    this.#entityData = entityData;
  }

  joined(player: WorldPlayer): void {
    for (const mod of this.#host.mods) mod.receive(["join", player.number], HOST);
  }

  left(player: WorldPlayer): void {
    for (const mod of this.#host.mods) {
      if (mod.definition.actions.length > 0) {
        for (const event of mod.inbox.open.byName.values()) {
          if (event[0] === "action" && event[1] === player.number) mod.receive(endOfPair(event), HOST);
        }
      }
      mod.receive(["leave", player.number], HOST);
    }
  }

  /** Sends an event to the mod that declares the entity's archetype, and to its owner if that is another mod. */
  sendToOwnerAndDeclarer(slot: number, event: GuestEvent): void {
    const declarer = this.declarerOf(slot);
    const owner = this.#host.mods[this.#host.world.table.owner(slot)];
    declarer?.receive(event, HOST);
    if (owner !== declarer) owner?.receive(event, HOST);
  }

  /** Call when `mod`'s script has spawned the entity. */
  sendSpawnEvent(slot: number, mod: HostedMod, cause = mod.index): void {
    const declarer = this.declarerOf(slot);
    if (declarer && declarer !== mod) this.#announce(slot, declarer, mod.id, cause);
  }

  /** Call when the host has spawned the entity. `mods` get `on_spawn`, unless `cause` is a mod that floods them. */
  sendHostSpawnEvent(slot: number, mods: readonly (HostedMod | undefined)[], cause = HOST): void {
    for (const mod of new Set(mods)) if (mod) this.#announce(slot, mod, null, cause);
  }

  spawned(slot: number): void {
    this.#host.mods[this.#host.world.table.owner(slot)]?.setAlive(slot, true);
  }

  despawned(slot: number, by: number): void {
    const { table } = this.#host.world;
    const uid = table.uid(slot);
    const owner = this.#host.mods[table.owner(slot)];
    owner?.setAlive(slot, false);
    owner?.isolate?.rows.unbind(slot);
    // Updates pile up until the mod's next call, and a mod that has only spawners may never be called.
    const unaware = owner?.hostSpawned.delete(slot) && !owner.memory.entityData.has(slot) ? owner : undefined;
    if (by === UNSEEN) return;
    for (const mod of this.#entityData.modsOf(slot)) {
      const unheard = mod.isolate?.updates.named.get(uid);
      if (unheard) unheard[2] = false;
      else if (mod.index !== by && mod !== unaware) mod.isolate?.updates.gone.push(uid);
    }
    const event = ["despawn", uid, this.#host.mods[by]?.id ?? null] as const;
    const declarer = this.declarerOf(slot);
    if (declarer && declarer.index !== by && !this.unannounced.has(slot)) declarer.receive(event, table.payer(slot));
    if (owner && owner !== declarer && owner.index !== by) owner.receive(event, by);
  }

  released(slot: number): void {
    const uid = this.#host.world.table.uid(slot);
    for (const { isolate } of this.#entityData.modsOf(slot)) {
      isolate?.updates.stale.delete(uid);
      isolate?.updates.named.delete(uid);
    }
    this.#entityData.release(slot);
    this.unannounced.delete(slot);
  }

  changedByOther(slot: number, changes: number): void {
    const { table } = this.#host.world;
    const isolate = this.#host.mods[table.owner(slot)]?.isolate;
    if (changes & TRANSFORM_CHANGES) isolate?.rows.refill(slot);
    else isolate?.updates.stale.add(table.uid(slot));
  }

  touched(touch: number, started: boolean, slot: number, other: OwnerId): void {
    const { table } = this.#host.world;
    const ref = refOf(this.#host.world, other);
    const event = ["contact", touch, started ? 1 : 0, table.uid(slot), ref[0], ref[1]] as const;
    const declarer = this.declarerOf(slot);
    const owner = this.#host.mods[table.owner(slot)];
    const payer = table.payer(slot);
    // A touch is blamed on the entity's payer. If that is the receiver itself, it is blamed on the other side's.
    const otherPayer = other >= 0 ? table.payer(other) : payer;
    declarer?.receive(event, declarer.index === payer ? otherPayer : payer);
    if (owner !== declarer) owner?.receive(event, owner.index === payer ? otherPayer : payer);
  }

  fell(player: WorldPlayer, yaw: number | null): void {
    this.#host.context.notifier.notify(player, { type: "teleported", yaw });
  }

  warn(mod: number, topic: string, message: string): void {
    this.#host.mods[mod]?.log.warn(topic, message);
  }

  /** The mod that declares its archetype. */
  declarerOf(slot: number): HostedMod | undefined {
    this.#declarers ??= this.#host.world.archetypes.map(({ mod }) => this.#host.named(mod));
    return this.#declarers[this.#host.world.table.archetypes[slot] as number];
  }

  #announce(slot: number, mod: HostedMod, by: string | null, cause: number): void {
    if (!mod.receive(["spawn", this.#host.world.table.uid(slot), by], cause)) this.unannounced.add(slot);
  }
}
