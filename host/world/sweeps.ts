import type RAPIER from "@dimforge/rapier3d-compat";
import { vec, ZERO } from "../../sdk/vectors.ts";
import { getOrCreate } from "../formats/multimap.ts";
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
import { Meetings } from "./meetings.ts";
import type { Motions } from "./motions.ts";
import { COST } from "./workload.ts";
import type { WorldCore } from "./world-core.ts";

/** For one mod's movers against one mod's entities, in one step. It bounds the time that a careless mod can add to a tick. */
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

/** A mover, what is on its way, and which of the two pays for testing them. */
interface Meeting {
  readonly mover: Instance;
  readonly other: Instance;
  readonly payer: Instance;
}

/** Finds the touches that Rapier misses, because it looks only at where a fast mover is at the end of each step. */
export class Sweeps {
  readonly #world: WorldCore;
  readonly #motions: Motions;
  readonly #movers = new Set<Instance>();
  /** The touches that the last step's sweeps found. */
  #found: (readonly [slot: number, other: OwnerId])[] = [];
  readonly #meetings: Meetings;
  /** In this step: by the mover's mod, and then by the mod of what it meets. */
  readonly #casts = new Map<number, Map<number, number>>();

  constructor(world: WorldCore, motions: Motions) {
    this.#world = world;
    this.#motions = motions;
    this.#meetings = new Meetings(world, ({ archetype }) => archetype.contact);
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
    this.#meetings.endStep();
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
    const { physics, contacts } = this.#world;
    const { instance, bounds } = sweep;
    const { contact } = instance.archetype;
    const own = { mover: instance, other: instance, payer: instance };
    if (!this.#count(own, 1)) return;
    const volume = { center: vec.lerp(bounds.min, bounds.max, 0.5), size: vec.sub(bounds.max, bounds.min) };
    const { colliders, culled } = piecesIn(physics, volume, contact ? TOUCHABLE : CollisionLayer.contact);
    const others = new Set<Instance>();
    for (const collider of colliders) {
      const owner = physics.ownerOf(collider);
      if (owner.kind === "entity") others.add(owner.instance as Instance);
      else if (!instance.traits.solid) this.#test(sweep, own, ownerIdOf(owner), [standing(collider)]);
    }
    for (const { owner } of culled) if (owner.kind === "entity") others.add(owner.instance as Instance);
    if (contact && !sweep.isLate) for (const other of crossing.within(bounds)) others.add(other);
    others.delete(instance);
    // Sorted for replays, because Rapier's order depends on its other colliders.
    const sorted = [...others].sort((a, b) => a.key - b.key);
    const payers = this.#meetings.payersOf(instance, sorted);
    // The search takes longer the more it finds, so those that it finds share its cost.
    const searchMicros = COST.query / (sorted.length + 1);
    this.#meetings.charge(instance, instance, searchMicros);
    for (const [index, other] of sorted.entries()) {
      const meeting = { mover: instance, other, payer: payers[index] as Instance };
      this.#meetings.charge(meeting.payer, instance, searchMicros + COST.move);
      if (contacts.areTouching(instance.key, other.key) || !this.#canPass(instance, other)) continue;
      if (!this.#spend(meeting, 1)) continue;
      const shapes = this.#motions.of(other);
      const theirs = sweep.isLate ? shapes.map((shape) => ({ ...shape, from: shape.to })) : shapes;
      this.#test(sweep, meeting, other.key, theirs);
    }
  }

  /** Whether the two would report a touch, and physics would let one pass through the other. */
  #canPass(a: Instance, b: Instance): boolean {
    if (!doGroupsMeet(groupsOf(a.archetype, a.traits), groupsOf(b.archetype, b.traits))) return false;
    return !(a.traits.solid && b.traits.solid && (a.body || b.body || this.#world.exclusions.has(a.key, b.key)));
  }

  #test({ instance, shapes, isLate }: Sweep, meeting: Meeting, other: OwnerId, theirs: readonly MovingShape[]): void {
    for (const own of shapes) {
      for (const their of theirs) {
        const segments = Math.max(segmentsOf(own), segmentsOf(their));
        if (!this.#spend(meeting, segments)) return;
        const share = firstMeeting(own, their, segments);
        // A touch at the start of the last tick's move has been reported, and has ended since.
        if (share === null || (isLate && share === 0)) continue;
        this.#world.contacts.onColliders(instance.key, other, true);
        this.#found.push([instance.key, other]);
        return;
      }
    }
  }

  /** As `count`, and charges for the casts that are within the limit. */
  #spend(meeting: Meeting, casts: number): boolean {
    const isAllowed = this.#count(meeting, casts);
    if (isAllowed) this.#meetings.charge(meeting.payer, meeting.mover, casts * COST.query);
    return isAllowed;
  }

  /** Returns false once the two mods are over their limit for this step. */
  #count({ mover, other, payer }: Meeting, casts: number): boolean {
    const { table, listener } = this.#world;
    const [moverMod, otherMod] = [table.payer(mover.key), table.payer(other.key)];
    const totals = getOrCreate(this.#casts, moverMod, () => new Map());
    const total = (totals.get(otherMod) ?? 0) + casts;
    totals.set(otherMod, total);
    if (total > MAX_CASTS_PER_STEP && total - casts <= MAX_CASTS_PER_STEP) {
      const mod = table.payer(payer.key);
      const need = `need over ${MAX_CASTS_PER_STEP} tests for touches in a tick`;
      const message =
        mod === moverMod
          ? `its fast entities ${need}, so some pass through things unnoticed; have fewer, or make them slower or thicker`
          : `its entities in the way of another mod's fast ones ${need}, so some are passed unnoticed; have fewer, or make them smaller`;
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
