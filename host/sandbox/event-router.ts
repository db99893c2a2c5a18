import type { GuestEvent } from "../../sdk/abi.ts";
import type { Archetype } from "../content/content.ts";
import { addTo } from "../formats/multimap.ts";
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

/**
 * A mod whose patch makes an archetype costlier pays for all that its dependencies spawn, and for this many of each other
 * mod's. Otherwise any mod could have the patching mod blamed, by spawning very many.
 */
const PATCHER_PAYS_FOR = 1000;

/** Turns what happens in the world into events for the mods that it concerns. */
export class EventRouter implements WorldListener {
  readonly #host: Sandbox;
  readonly #entityData: EntityDataIndex;
  /** By archetype. */
  readonly #declarers: (readonly HostedMod[])[] = [];
  /** By slot: the mods whose `on_spawn` was dropped in a flood, so that their `on_despawn` is dropped too. */
  readonly unannounced = new Map<number, HostedMod[]>();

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

  /** The mods that declare the entity's archetype or one that it extends, and then its owner. */
  modsConcernedBy(slot: number): readonly HostedMod[] {
    const declarers = this.declarersOf(slot);
    const owner = this.#host.mods[this.#host.world.table.owner(slot)];
    return !owner || declarers.includes(owner) ? declarers : [...declarers, owner];
  }

  sendToOwnerAndDeclarer(slot: number, event: GuestEvent): void {
    for (const mod of this.modsConcernedBy(slot)) mod.receive(event, HOST);
  }

  /** Call when `mod`'s script has spawned the entity. */
  sendSpawnEvent(slot: number, mod: HostedMod, cause = mod.index): void {
    for (const declarer of this.declarersOf(slot)) if (declarer !== mod) this.#announce(slot, declarer, mod.id, cause);
  }

  /** Call when the host has spawned the entity. `mods` get `on_spawn`, unless `cause` is a mod that floods them. */
  sendHostSpawnEvent(slot: number, mods: readonly HostedMod[], cause = HOST): void {
    for (const mod of new Set(mods)) this.#announce(slot, mod, null, cause);
  }

  payerOf(archetype: number, owner: number): number {
    const { archetypes } = this.#host.world;
    const { payer } = archetypes[archetype] as Archetype;
    const [spawner, patcher] = [this.#host.mods[owner], payer === undefined ? undefined : this.#host.named(payer)];
    if (!spawner || !patcher) return owner;
    const isChosen = patcher.definition.dependencies.includes(spawner.id);
    return isChosen || spawner.paidByOthers < PATCHER_PAYS_FOR ? patcher.index : owner;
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
    const declarers = this.declarersOf(slot);
    for (const mod of declarers)
      if (mod.index !== by && !this.unannounced.get(slot)?.includes(mod)) mod.receive(event, table.payer(slot));
    if (owner && !declarers.includes(owner) && owner.index !== by) owner.receive(event, by);
  }

  released(slot: number): void {
    const uid = this.#host.world.table.uid(slot);
    for (const { isolate } of this.#entityData.modsOf(slot)) {
      isolate?.updates.stale.delete(uid);
      isolate?.updates.rewritten.delete(uid);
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
    const payer = table.payer(slot);
    // A touch is blamed on the entity's payer. If that is the receiver itself, it is blamed on the other side's.
    const otherPayer = other >= 0 ? table.payer(other) : payer;
    for (const mod of this.modsConcernedBy(slot)) mod.receive(event, mod.index === payer ? otherPayer : payer);
  }

  fell(player: WorldPlayer, yaw: number | null): void {
    this.#host.context.notifier.notify(player, { type: "teleported", yaw });
  }

  warn(mod: number, topic: string, message: string): void {
    this.#host.mods[mod]?.log.warn(topic, message);
  }

  /** The mods that declare the entity's archetype, or one that it extends. */
  declarersOf(slot: number): readonly HostedMod[] {
    const { archetypes, table } = this.#host.world;
    const index = table.archetypes[slot] as number;
    this.#declarers[index] ??= [
      ...new Set(
        [index, ...(archetypes[index]?.bases ?? [])].flatMap(
          (each) => this.#host.named(archetypes[each]?.mod ?? "") ?? [],
        ),
      ),
    ];
    return this.#declarers[index];
  }

  #announce(slot: number, mod: HostedMod, by: string | null, cause: number): void {
    if (!mod.receive(["spawn", this.#host.world.table.uid(slot), by], cause)) addTo(this.unannounced, slot, mod);
  }
}
