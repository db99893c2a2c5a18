import type RAPIER from "@dimforge/rapier3d-compat";
import { vec, ZERO } from "../../sdk/vectors.ts";
import type { Bounds } from "../formats/vectors.ts";
import { BoundsGrid } from "../physics/bounds-grid.ts";
import { fromRotation, fromVector } from "../physics/convert.ts";
import { unite } from "../physics/extent.ts";
import { CollisionLayer, doGroupsMeet } from "../physics/groups.ts";
import type { Instance } from "../physics/instance.ts";
import { type OwnerId, ownerIdOf } from "../physics/owner-id.ts";
import { piecesIn } from "../physics/queries.ts";
import { firstMeeting, isFast, type MovingShape, segmentsOf, sweptBounds } from "../physics/sweep.ts";
import { groupsOf } from "../physics/traits.ts";
import type { Motions } from "./motions.ts";
import { COST } from "./workload.ts";
import type { WorldCore } from "./world-core.ts";

/** For one mod's movers in one step. It bounds the time that a careless mod can add to a tick. */
export const MAX_CASTS_PER_STEP = 10_000;
const TOUCHABLE = CollisionLayer.solid | CollisionLayer.contact | CollisionLayer.pickUp | CollisionLayer.player;

/** The fast pieces of one instance. */
interface Sweep {
  readonly instance: Instance;
  readonly shapes: readonly MovingShape[];
  readonly bounds: Bounds;
  /** It is the last tick's move, which was taken for a teleport then. */
  readonly isLate: boolean;
}

/** Finds the touches that Rapier misses, because it looks only at where a fast mover is at the end of each step. */
export class Sweeps {
  readonly #world: WorldCore;
  readonly #motions: Motions;
  readonly #movers = new Set<Instance>();
  /** The touches that the last step's sweeps found. */
  #found: (readonly [slot: number, other: OwnerId])[] = [];
  /** By mod, in this step. */
  readonly #casts = new Map<number, number>();

  constructor(world: WorldCore, motions: Motions) {
    this.#world = world;
    this.#motions = motions;
  }

  /** Call for an instance that may have moved fast in this step. */
  add(instance: Instance): void {
    if (this.#world.physics.counts.contact > 0) this.#movers.add(instance);
  }

  /**
   * Call after a step. What a sweep finds counts as touching until the end of the next step. So a touch that Rapier
   * finds too, a step earlier or later, is still one touch.
   */
  run(zeroTime: boolean): void {
    if (this.#movers.size + this.#found.length === 0) return;
    for (const [slot, other] of this.#found) this.#world.contacts.onColliders(slot, other, false);
    this.#found = [];
    const sweeps = zeroTime ? [] : [...this.#movers].flatMap((instance) => this.#sweepsOf(instance));
    this.#movers.clear();
    this.#casts.clear();
    // Two fast movers can cross with neither ending on the other's path.
    const crossing = new BoundsGrid<Instance>();
    if (sweeps.some(({ instance }) => instance.archetype.contact))
      for (const { instance, bounds, isLate } of sweeps) if (!isLate) crossing.set(instance, bounds);
    for (const sweep of sweeps) this.#search(sweep, crossing);
  }

  #sweepsOf(instance: Instance): Sweep[] {
    if (instance.removed) return [];
    this.#world.workload.add(this.#world.table.payer(instance.key), instance.pieces.length * COST.move);
    return [this.#motions.of(instance), this.#motions.missedBy(instance)].flatMap((all, index) => {
      const shapes = all.filter(isFast);
      if (shapes.length === 0) return [];
      return { instance, shapes, bounds: shapes.map(sweptBounds).reduce(unite), isLate: index > 0 };
    });
  }

  #search(sweep: Sweep, crossing: BoundsGrid<Instance>): void {
    const { physics } = this.#world;
    const { instance, bounds } = sweep;
    const { contact } = instance.archetype;
    if (!this.#spend(instance, 1)) return;
    const volume = { center: vec.lerp(bounds.min, bounds.max, 0.5), size: vec.sub(bounds.max, bounds.min) };
    const { colliders, culled } = piecesIn(physics, volume, contact ? TOUCHABLE : CollisionLayer.contact);
    const others = new Set<Instance>();
    for (const collider of colliders) {
      const owner = physics.ownerOf(collider);
      if (owner.kind === "entity") others.add(owner.instance as Instance);
      else if (!instance.traits.solid) this.#test(sweep, ownerIdOf(owner), [standing(collider)]);
    }
    for (const { owner } of culled) if (owner.kind === "entity") others.add(owner.instance as Instance);
    if (contact && !sweep.isLate) for (const other of crossing.within(bounds)) others.add(other);
    if (!this.#spend(instance, others.size)) return;
    // Sorted for replays, because Rapier's order depends on its other colliders.
    for (const other of [...others].sort((a, b) => a.key - b.key)) {
      if (!this.#canPass(instance, other)) continue;
      const shapes = this.#motions.of(other);
      this.#test(sweep, other.key, sweep.isLate ? shapes.map((shape) => ({ ...shape, from: shape.to })) : shapes);
    }
  }

  /** Whether the two would report a touch, and physics would let one pass through the other. */
  #canPass(a: Instance, b: Instance): boolean {
    if (a === b || !doGroupsMeet(groupsOf(a.archetype, a.traits), groupsOf(b.archetype, b.traits))) return false;
    return !(a.traits.solid && b.traits.solid && (a.body || b.body || this.#world.exclusions.has(a.key, b.key)));
  }

  #test({ instance, shapes, isLate }: Sweep, other: OwnerId, theirs: readonly MovingShape[]): void {
    for (const own of shapes) {
      for (const their of theirs) {
        const segments = Math.max(segmentsOf(own), segmentsOf(their));
        if (!this.#spend(instance, segments)) return;
        const share = firstMeeting(own, their, segments);
        // A touch at the start of the last tick's move has been reported, and has ended since.
        if (share === null || (isLate && share === 0)) continue;
        this.#world.contacts.onColliders(instance.key, other, true);
        this.#found.push([instance.key, other]);
        return;
      }
    }
  }

  /** Charges the mover's mod. Returns false once that is over its limit for this step. */
  #spend({ key: slot }: Instance, casts: number): boolean {
    const { table, workload, listener } = this.#world;
    const mod = table.payer(slot);
    const total = (this.#casts.get(mod) ?? 0) + casts;
    this.#casts.set(mod, total);
    if (total <= MAX_CASTS_PER_STEP) workload.add(mod, casts * COST.query);
    else if (total - casts <= MAX_CASTS_PER_STEP) {
      const message = `its fast entities need over ${MAX_CASTS_PER_STEP} tests for touches in a tick, so some pass through things unnoticed; have fewer, or make them slower or thicker`;
      listener.warn(mod, "sweeps", message);
    }
    return total <= MAX_CASTS_PER_STEP;
  }
}

/** A player's collider, as a shape that does not move. */
function standing(collider: RAPIER.Collider): MovingShape {
  const pose = { position: fromVector(collider.translation()), rotation: fromRotation(collider.rotation()) };
  return { shape: collider.shape, bounds: { min: ZERO, max: ZERO }, from: pose, to: pose };
}
