import type { EntityPages } from "../../../checkpoints/entity-pages.ts";
import { restoreDetails } from "../../../checkpoints/restore-entities.ts";
import { BakedLevel, type BakedObject } from "../../../content/ground/baked-level.ts";
import { rectContains } from "../../../content/ground/world-layout.ts";
import { familyName } from "../../../content/props.ts";
import type { HostedMod } from "../../../sandbox/hosted-mod.ts";
import type { ModHost } from "../../../sandbox/mod-host.ts";
import { Flag, HOST } from "../../../world/entity-table.ts";
import type { SavedResident } from "../saved-forms.ts";
import { LevelChanges } from "./level-changes.ts";
import { applyChange, findChange, type Original } from "./object-changes.ts";

/** The cost of each piece of work against a tick's budget, where one object costs 1. */
const COST = { strip: 4, cell: 1 / 2048, dataCharacter: 1 / 2048, colliderMs: 0.5, absent: 1 / 8 } as const;
/** In place of a uid: the object has no entity. */
const NONE = 0;

export interface LevelTools {
  readonly host: ModHost;
  /** The world's mod. */
  readonly owner: HostedMod;
  readonly pages: EntityPages;
}

/**
 * A level that is in the simulation, fully or in part. Its objects are placed in order and removed in reverse, one at a
 * time, so a load can be paused, reversed or saved at any point.
 */
export class ResidentLevel {
  readonly id: string;
  readonly hash: string;
  readonly baked: BakedLevel;
  readonly changes: LevelChanges;
  /** Mods have been told that it is loaded. */
  announced: boolean;
  /** The uids of the objects placed so far, in order. */
  readonly #uids: number[];
  readonly #tools: LevelTools;

  constructor(tools: LevelTools, bytes: Uint8Array, saved: SavedResident, changes: readonly string[]) {
    this.#tools = tools;
    this.baked = new BakedLevel(bytes);
    this.id = this.baked.header.id;
    this.hash = saved.hash;
    this.announced = saved.announced;
    this.#uids = [...saved.uids];
    this.changes = new LevelChanges(changes, saved.uids.length === 0);
  }

  get saved(): SavedResident {
    return { hash: this.hash, announced: this.announced, uids: this.#uids };
  }

  /** Whether the level is fully loaded. While the world's mod is disabled, a level has only its ground. */
  get isFullyLoaded(): boolean {
    return this.baked.isUnpacked && (this.#uids.length === this.baked.header.objects || !this.#tools.owner.running);
  }

  get isEmpty(): boolean {
    return this.#uids.length === 0;
  }

  /** Does the next piece of loading, and returns its cost. */
  loadNext(): number {
    const cost = this.baked.isUnpacked ? this.#placeNext() : COST.strip + this.baked.unpackStrip() * COST.cell;
    if (this.#uids.length === this.baked.header.objects) this.changes.dropUnclaimed();
    return cost;
  }

  /** Removes the last object, stores its changes, and returns the cost. */
  unloadNext(): number {
    const { owner, pages } = this.#tools;
    const { world } = owner;
    const uid = this.#uids.pop() as number;
    if (uid === NONE) return COST.absent;
    const object = this.baked.object(this.#uids.length);
    const slot = world.table.slotOf(uid);
    const isBody = slot !== undefined && world.table.archetype(slot).body === "dynamic";
    const change = findChange(this.#originalOf(object), pages.snapshotOf(uid), isBody);
    if (change) this.changes.set(object.id, change, this.baked.header);
    if (slot !== undefined) world.despawn(slot, HOST, true);
    pages.forget(uid);
    return costOf(object);
  }

  /** The positions of the objects that are outside the level. */
  *objectsOutside(): Generator<readonly [x: number, z: number]> {
    const { table } = this.#tools.owner.world;
    const { area } = this.baked.header;
    for (const uid of this.#uids) {
      const slot = table.liveSlotOf(uid);
      if (slot === undefined) continue;
      if (!table.has(slot, Flag.moved) && table.archetype(slot).body !== "dynamic") continue;
      const [x, , z] = table.position(slot);
      if (!rectContains(area, x, z)) yield [x, z];
    }
    yield* this.changes.objectsOutside(this.baked.header);
  }

  #placeNext(): number {
    const { colliders } = this.#tools.owner.world;
    const object = this.baked.object(this.#uids.length);
    const before = colliders.pendingMs;
    this.#uids.push(this.#place(object));
    return costOf(object) + (colliders.pendingMs - before) * COST.colliderMs;
  }

  /** Returns the uid of the object's entity, or `NONE`. */
  #place(object: BakedObject): number {
    const { host, owner, pages } = this.#tools;
    const { world } = host;
    const archetype = host.registry.indexOf(object.archetype);
    const kept = this.changes.claim(object.id);
    const change = kept?.kind === familyName(object.archetype) ? kept : undefined;
    if (archetype === undefined || change?.gone) return NONE;
    if (owner.entities.size >= owner.limits.entities) {
      const remedy = "lower load_radius in mod.toml, or raise entities under [limits] in server.toml";
      owner.log.warn(
        "level objects",
        `it has its limit of entities, so some objects of its levels are left out; ${remedy}`,
      );
      return NONE;
    }
    this.changes.delete(object.id);
    const { transform, details } = applyChange(this.#originalOf(object), change);
    const slot = world.spawn(archetype, owner.index, transform, 0);
    const uid = world.table.uid(slot);
    owner.hostSpawned.add(slot);
    world.table.setFlag(slot, Flag.moved, change?.position !== undefined);
    restoreDetails(host, pages, slot, { uid, ...details });
    for (const mod of host.entityData.modsOf(slot)) {
      const id = mod.memory.entityData.get(slot)?.id;
      if (id) mod.isolate?.updates.named.set(uid, [uid, id, true]);
    }
    host.events.sendHostSpawnEvent(slot, [...host.events.declarersOf(slot), owner]);
    return uid;
  }

  #originalOf(object: BakedObject): Original {
    const declarer = object.archetype.slice(0, object.archetype.indexOf("/"));
    return { object, level: this.baked.header, ownerAndDeclarer: [this.#tools.owner.id, declarer] };
  }
}

function costOf({ data }: BakedObject): number {
  return 1 + (data?.length ?? 0) * COST.dataCharacter;
}
