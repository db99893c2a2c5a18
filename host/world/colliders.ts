import { SCALE, TRANSFORM_SIZE } from "../../sdk/abi.ts";
import { COLLISION_GROUPS } from "../../sdk/fields.ts";
import { readVec3, type Vec3, ZERO } from "../../sdk/vectors.ts";
import { familyName } from "../content/props.ts";
import type { Scene } from "../formats/gltf/scene.ts";
import type { CullerListener } from "../physics/culling/culler.ts";
import { Instance } from "../physics/instance.ts";
import type { PieceLayout } from "../physics/layout.ts";
import { MAX_SUDDEN_STEP } from "../physics/sweep.ts";
import { hasColliders, isSameTraits, isTrigger, type Traits } from "../physics/traits.ts";
import { Change, ChangeList, MOVES } from "./changes.ts";
import { ColliderLimiter } from "./collider-limiter.ts";
import { type Capacity, type ColliderLimits, ColliderUsage } from "./collider-usage.ts";
import { type EntityTable, Flag } from "./entity-table.ts";
import { footprintOf } from "./footprint.ts";
import { Movers } from "./movers.ts";
import { COST } from "./workload.ts";
import type { WorldCore } from "./world-core.ts";

const RESHAPES = Change.scale | Change.parts;
/** The change bit for anything else that physics must know of. */
export const TRAITS = Change.private;

/** Several times the real time to build, as an allowance for the watchdog. */
const BUILD_MS = { collider: 0.1, triangle: 0.01 } as const;
const EVERY_GROUP = Array.from({ length: COLLISION_GROUPS }, (_, group) => group);
const NO_PIECES: readonly PieceLayout[] = [];

export type Motion = readonly [velocity: Vec3, angularVelocity: Vec3];

/**
 * The only layer between entities and Rapier: it decides which colliders exist, and batches their changes. An instance
 * that is over one of its payer's limits has no colliders, and waits until there is room.
 */
export class Colliders {
  /** An upper bound on the time that the next `sync` should take. */
  pendingMs = 0;
  readonly limiter: ColliderLimiter;
  readonly movers: Movers;

  readonly #world: WorldCore;
  readonly #table: EntityTable;
  readonly #limitsOf: (mod: number) => ColliderLimits;
  /** By archetype. */
  readonly #sizes: readonly { readonly pieces: number; readonly buildMs: number }[];
  readonly #usages = new Map<number, ColliderUsage>();
  readonly #instances: (Instance | undefined)[] = [];
  readonly #stale = new ChangeList();
  /** The slots that have only moved. Queries see the world as of the last step, so these wait for the next. */
  readonly #moved = new ChangeList();
  readonly #waiting = new Map<number, Capacity>();
  /** The motions of dynamic bodies that do not exist yet, are waiting or are frozen. */
  readonly #motions = new Map<number, Motion>();
  /** The slots whose colliders still have an older shape, oldest first. */
  readonly #lagging = new Map<ColliderUsage, Set<number>>();
  /** Instances come in runs of the same traits, which then share one object. */
  #lastTraits: Traits | undefined;

  constructor(world: WorldCore, scenes: readonly Scene[], limitsOf: (mod: number) => ColliderLimits) {
    this.#world = world;
    this.#table = world.table;
    this.#limitsOf = limitsOf;
    this.limiter = new ColliderLimiter(world.table, world.workload);
    this.movers = new Movers(world);
    const sizes = scenes.map(({ nodes, meshes }) => {
      const used = nodes.flatMap(({ mesh }) => meshes[mesh] ?? []);
      const triangles = used.reduce((sum, { indices }) => sum + indices.length / 3, 0);
      return { pieces: used.length, buildMs: nodes.length * BUILD_MS.collider + triangles * BUILD_MS.triangle };
    });
    const shape = { pieces: 1, buildMs: BUILD_MS.collider * 4 };
    this.#sizes = world.archetypes.map(({ form }) => {
      if (form.kind === "compound") return { pieces: form.pieces.length, buildMs: form.pieces.length * shape.buildMs };
      return (form.kind === "scene" ? sizes[form.scene] : null) ?? shape;
    });
  }

  note(slot: number, changes: number): void {
    if (!(changes & ~MOVES)) {
      if (this.#table.has(slot, Flag.physical)) this.#moved.mark(slot, changes);
    } else if (this.#instances[slot] || this.#waiting.has(slot) || this.#wantsInstance(slot)) {
      if (this.#stale.of(slot) === 0) this.pendingMs += this.#sizeOf(slot).buildMs;
      this.#stale.mark(slot, changes);
    }
  }

  /** As `note`, for physical entities whose position alone has changed. */
  noteShifts(slots: Int32Array): void {
    this.#moved.markAll(slots, Change.position);
  }

  /** Applies all noted changes to Rapier, except plain moves. */
  sync(): void {
    for (const slot of this.#stale.slots) this.#update(slot, this.#stale.of(slot));
    this.#stale.clear();
    this.pendingMs = 0;
  }

  /** Call before each step. It runs `sync`, applies moves, and adds or removes colliders as the limits allow. */
  settle(zeroTime = false): void {
    const { freed } = this.limiter;
    this.sync();
    this.#applyMoves();
    this.limiter.review((slot, capacity) => this.#suspend(slot, capacity));
    if (freed.size > 0) {
      const capacities = [...freed];
      freed.clear();
      for (const capacity of capacities) this.#admitWaiters(capacity);
    }
    for (const [usage, slots] of this.#lagging) {
      for (const slot of slots) {
        if (!usage.mayRebuild(this.#world.tick)) break;
        this.#update(slot, RESHAPES);
      }
      if (slots.size === 0) this.#lagging.delete(usage);
    }
    this.#world.physics.culler.settle(this.#cullerListener);
    this.movers.beforeStep(this.#instances, zeroTime);
  }

  /** Call when physics has moved the entity and the table has its new transform. */
  followed(slot: number): void {
    const exceeded = this.limiter.move(slot, true);
    if (exceeded) this.#suspend(slot, exceeded);
  }

  /** As of the last `sync`. */
  instanceOf(slot: number): Instance | undefined {
    return this.#instances[slot];
  }

  motionOf(slot: number): Motion {
    const instance = this.#instances[slot];
    return instance?.body ? [instance.velocity, instance.angularVelocity] : (this.#motions.get(slot) ?? [ZERO, ZERO]);
  }

  /** Does nothing unless the entity is dynamic. A waiting or frozen body gets the motion when it is back. */
  setMotion(slot: number, motion: Motion): void {
    const instance = this.#instances[slot];
    if (instance?.body) {
      instance.setMotion(...motion);
      this.movers.bodyChanged(instance);
    } else if (this.#isDynamic(slot)) this.#motions.set(slot, motion);
  }

  remove(slot: number): void {
    this.#takeOut(slot);
    this.limiter.release(slot);
    this.#stopWaiting(slot);
    this.#motions.delete(slot);
  }

  #applyMoves(): void {
    const moved = this.#moved;
    const { slots } = moved;
    const { physics } = this.#world;
    const { transforms } = this.#table;
    if (slots.length === 0) return;
    physics.changed();
    // A fast mover can pass a body or a zone without ever stopping near enough to get its colliders.
    const longest = this.movers.isWatching ? MAX_SUDDEN_STEP : Infinity;
    for (let place = 0; ; place++) {
      place = physics.culler.moveCulled(slots, place, transforms, moved.bits, longest);
      const slot = slots[place];
      if (slot === undefined) break;
      if (this.#instances[slot] || this.#waiting.has(slot)) this.#update(slot, moved.of(slot));
    }
    moved.clear();
  }

  readonly #cullerListener: CullerListener = {
    tracked: (activator, cubes, colliders) => {
      if (activator instanceof Instance)
        this.#world.workload.add(this.#table.payer(activator.key), cubes * COST.cube + colliders * COST.newCollider);
    },
    // A culled instance's allocation does not follow its moves, so it must catch up now.
    restored: ({ key: slot }) => {
      const exceeded = this.limiter.move(slot);
      if (exceeded) this.#suspend(slot, exceeded);
    },
  };

  #update(slot: number, changes: number): void {
    const instance = this.#instances[slot];
    if (!instance || changes & TRAITS) {
      if (!this.#wantsInstance(slot)) {
        this.remove(slot);
        return;
      }
      if (!instance?.setTraits(this.#traitsOf(slot))) {
        this.#build(slot);
        return;
      }
    }
    if (changes & RESHAPES && this.#reshape(slot, instance)) return;
    if (!(changes & MOVES)) return;
    if (changes & Change.rotation || !this.movers.isPlainShift(instance)) this.movers.moving(instance, false);
    const exceeded = this.limiter.move(slot);
    if (exceeded) this.#suspend(slot, exceeded);
    else instance.move(this.#table.transforms, slot * TRANSFORM_SIZE, (changes & Change.rotation) !== 0);
  }

  #build(slot: number): void {
    const table = this.#table;
    const archetype = table.archetype(slot);
    const usage = this.#usageOf(slot);
    this.#takeOut(slot);
    this.limiter.release(slot);
    // Check the count before the layout, which is most of the work for a large scene.
    const pieces = hasColliders(archetype) ? this.#sizeOf(slot).pieces : 0;
    if (usage.colliders + pieces > usage.limits.colliders) {
      this.#suspend(slot, usage.capacities.colliders);
      return;
    }
    const layouts = this.#layOut(slot);
    const exceeded = this.limiter.allocate(slot, usage, footprintOf(archetype, layouts));
    if (exceeded) {
      this.#suspend(slot, exceeded);
      return;
    }
    this.#stopWaiting(slot);
    const { physics } = this.#world;
    const at = slot * TRANSFORM_SIZE;
    const traits = this.#traitsOf(slot);
    const instance = new Instance(physics, slot, archetype, traits, table.transforms, at, undefined, layouts);
    this.#instances[slot] = instance;
    if (instance.body) this.#bodyChanged(instance);
    const motion = this.#motions.get(slot);
    if (motion && this.#motions.delete(slot)) this.setMotion(slot, motion);
  }

  /** Returns false when the instance must keep its old shape for now. */
  #reshape(slot: number, instance: Instance): boolean {
    const usage = this.#usageOf(slot);
    const layouts = this.#layOut(slot);
    const footprint = footprintOf(instance.archetype, layouts);
    const triangles = usage.newTriangles(footprint);
    if (triangles > 0 && !usage.mayRebuild(this.#world.tick)) {
      this.#lagging.set(usage, (this.#lagging.get(usage) ?? new Set<number>()).add(slot));
      this.#world.listener.warn(
        usage.mod,
        "rebuilds",
        `it rescales instances of ${instance.archetype.name} faster than their colliders can be rebuilt, so those follow late; rescale less often, or use collider = "box"`,
      );
      return false;
    }
    this.#lagging.get(usage)?.delete(slot);
    usage.rebuilt(triangles);
    this.movers.moving(instance, true);
    const exceeded = this.limiter.allocate(slot, usage, footprint);
    if (exceeded) this.#suspend(slot, exceeded);
    else instance.reshape(this.#table.transforms, slot * TRANSFORM_SIZE, undefined, layouts);
    return true;
  }

  #suspend(slot: number, capacity: Capacity): void {
    this.#takeOut(slot);
    if (this.#waiting.get(slot) === capacity) return;
    this.#stopWaiting(slot);
    this.#waiting.set(slot, capacity);
    for (const observer of this.#world.observers) observer.waitChanged?.(slot);
    capacity.waiting = (capacity.waiting ?? new Set<number>()).add(slot);
    const usage = this.#usageOf(slot);
    if (!usage.isFirstTime(capacity)) return;
    this.#world.listener.warn(
      usage.mod,
      `no room ${capacity.limit}`,
      `some instances of ${familyName(this.#table.archetype(slot).name)} have no collider until there is room: ${usage.explain(capacity)}`,
    );
  }

  #admitWaiters(capacity: Capacity): void {
    for (const slot of capacity.waiting ?? []) {
      // A frozen trigger has given up its capacity, and another trigger in its place would cost as much.
      if (isTrigger(this.#table.archetype(slot)) && this.#world.freezer.countOf(this.#table.payer(slot)) > 0) {
        this.limiter.freed.add(capacity);
        return;
      }
      this.#build(slot);
      if (this.#waiting.get(slot) === capacity) return;
    }
  }

  #stopWaiting(slot: number): void {
    const capacity = this.#waiting.get(slot);
    if (!capacity) return;
    this.#waiting.delete(slot);
    for (const observer of this.#world.observers) observer.waitChanged?.(slot);
    if (capacity.waiting?.delete(slot) && capacity.waiting.size === 0)
      this.limiter.abandon(this.#usageOf(slot), capacity);
  }

  /** Removes the instance from Rapier, and keeps its motion. */
  #takeOut(slot: number): void {
    const instance = this.#instances[slot];
    if (!instance) return;
    if (instance.body) {
      this.#motions.set(slot, this.motionOf(slot));
      this.#bodyChanged(instance);
    }
    this.movers.removed(instance);
    instance.remove();
    this.#instances[slot] = undefined;
    this.#lagging.get(this.#usageOf(slot))?.delete(slot);
  }

  #bodyChanged(instance: Instance): void {
    this.movers.bodyChanged(instance);
    for (const observer of this.#world.observers) observer.bodyReplaced?.(instance.key);
  }

  #layOut(slot: number): readonly PieceLayout[] {
    const table = this.#table;
    const archetype = table.archetype(slot);
    if (!hasColliders(archetype)) return NO_PIECES;
    const scale = readVec3(table.transforms, slot * TRANSFORM_SIZE + SCALE);
    const layouts = this.#world.physics.layOut(archetype, scale, table.parts[slot]);
    this.#world.workload.add(table.payer(slot), layouts.length * COST.move);
    return layouts;
  }

  #usageOf(slot: number): ColliderUsage {
    const mod = this.#table.payer(slot);
    let usage = this.#usages.get(mod);
    if (!usage) {
      usage = new ColliderUsage(mod, this.#limitsOf(mod));
      this.#usages.set(mod, usage);
    }
    return usage;
  }

  #sizeOf(slot: number): { readonly pieces: number; readonly buildMs: number } {
    return this.#sizes[this.#table.archetypes[slot] as number] ?? { pieces: 0, buildMs: 0 };
  }

  #wantsInstance(slot: number): boolean {
    const table = this.#table;
    if (table.has(slot, Flag.frozen) && isTrigger(table.archetype(slot))) return false;
    return table.has(slot, Flag.physical) && table.isAlive(slot) && !table.has(slot, Flag.worn);
  }

  #isDynamic(slot: number): boolean {
    return this.#table.archetype(slot).body === "dynamic" && !this.#table.read(slot).attachment;
  }

  #traitsOf(slot: number): Traits {
    const archetype = this.#table.archetype(slot);
    const { attachment, gravityScale, continuous, group, ignoreGroups: ignored } = this.#table.read(slot);
    const frozen = this.#table.has(slot, Flag.frozen);
    const dynamic = this.#isDynamic(slot) && !frozen;
    const ignoreGroups = frozen && archetype.body !== "dynamic" ? EVERY_GROUP : ignored;
    // A solid that a player carries would push that player for ever.
    const solid = archetype.solid && typeof attachment?.to !== "string";
    const meetsMap = dynamic || this.#table.has(slot, Flag.moved);
    const hasExclusions = solid && this.#world.exclusions.concerns(slot);
    const traits = { dynamic, solid, meetsMap, hasExclusions, gravityScale, continuous, group, ignoreGroups };
    if (!this.#lastTraits || !isSameTraits(traits, this.#lastTraits)) this.#lastTraits = traits;
    return this.#lastTraits;
  }
}
