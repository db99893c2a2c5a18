import { ROTATION } from "../../../sdk/abi.ts";
import { type Quat, readQuat, readVec3, type Vec3 } from "../../../sdk/vectors.ts";
import type { Bounds } from "../../formats/vectors.ts";
import type { PhysicsInstance } from "../collider-world.ts";
import { radiusOfBounds } from "../extent.ts";
import { cubeKeyAt } from "../grid.ts";
import { grown } from "../grown.ts";
import { type CullEntry, Tier } from "./tier.ts";

/** This many passive instances are never culled, because in a small world culling costs more than it saves. */
export const ALWAYS_IN_RAPIER = 256;

/** In metres. An instance that is larger than the last is never culled. */
const TIER_RADII = [1, 4, 16];
/** An instance is culled only after this many steps out of reach, so that walking to and fro rebuilds nothing. */
const LINGER_STEPS = 20;
/** In colliders. It bounds the work that one activator's teleport can cause in a step. */
const MAX_CULLED_PER_STEP = 128;
/**
 * A pose is: position; rotation; the key of the instance's cube; that cube's size while the instance is culled, else 0;
 * and the key of the region (a larger cube) in which `move` last changed its cube, or -1.
 */
const POSE_SIZE = 10;
const CUBE = 7;
const CULLED_CUBE_SIZE = 8;
const REGION = 9;
const CUBES_PER_REGION = 4;

/** Something that passive instances need colliders for: a character, a dynamic body, or one that reports touches. */
export interface Activator {
  /** The bounds of all that it can touch in the next step. */
  reach(): Bounds;
}

export interface CullerListener {
  /** Reports the cost of tracking an activator: the cubes that were read, and the colliders that were made. */
  tracked(activator: Activator, cubes: number, colliders: number): void;
  /** The instance has its colliders again. The listener may remove it. */
  restored(instance: PhysicsInstance): void;
}

/**
 * Keeps passive instances out of Rapier while nothing is near them, because Rapier's step grows with the number of
 * colliders. A passive instance has no body and reports no touches. So it matters only to activators, and to queries,
 * which also search the culled instances (search.ts).
 */
export class Culler {
  readonly tiers = TIER_RADII.map((radius) => new Tier(radius));
  /** Indexed by the instance's key, which must be small. */
  #poses = new Float64Array(256 * POSE_SIZE);
  readonly #entries: (CullEntry | null)[] = [];
  #exemptLeft: number;
  #step = 0;
  #isInUse = false;
  readonly #activators = new Set<Activator>();
  /** The activators that were added, moved or removed since the last step. */
  readonly #dirty = new Set<Activator>();
  #toInsert: CullEntry[] = [];
  /** The instances to consider for culling, in the order of `reviewAt`, from index `#reviewed` on. */
  #reviews: CullEntry[] = [];
  #reviewed = 0;

  constructor(alwaysInRapier: number) {
    this.#exemptLeft = alwaysInRapier;
  }

  /** Registers a new passive instance. Returns null if it is one of those that are never culled. */
  admit(instance: PhysicsInstance): CullEntry | null {
    if (this.#exemptLeft > 0) {
      this.#exemptLeft--;
      return null;
    }
    return this.#register(instance);
  }

  /**
   * Call when one of those has moved. Once culling has begun, its move would cost more in Rapier than out of it, so it gets
   * an entry like any other.
   */
  admitMover(instance: PhysicsInstance): CullEntry | null {
    if (!this.#isInUse) return null;
    const entry = this.#register(instance);
    this.measure(entry);
    return entry;
  }

  #register(instance: PhysicsInstance): CullEntry {
    const needed = (instance.key + 1) * POSE_SIZE;
    if (needed > this.#poses.length) this.#poses = grown(this.#poses, needed);
    const entry = { instance, tier: null, cube: -1, place: 0, reviewAt: -1 };
    while (this.#entries.length < instance.key) this.#entries.push(null);
    this.#entries[instance.key] = entry;
    return entry;
  }

  /** Call when an instance is removed, with what `admit` returned for it. */
  release(entry: CullEntry | null): void {
    if (!entry) {
      this.#exemptLeft++;
      return;
    }
    entry.tier?.remove(entry);
    this.#entries[entry.instance.key] = null;
    this.#poses[entry.instance.key * POSE_SIZE + CULLED_CUBE_SIZE] = 0;
  }

  /** Call when an instance is new or has a new shape, and then call `move`. */
  measure(entry: CullEntry): void {
    const radius = radiusOfBounds(entry.instance.bounds);
    const tier = this.tiers.find((each) => radius <= each.radius) ?? null;
    if (tier !== entry.tier) entry.tier?.remove(entry);
    entry.tier = tier;
    this.#poses[entry.instance.key * POSE_SIZE + CUBE] = -1;
    this.#poses[entry.instance.key * POSE_SIZE + CULLED_CUBE_SIZE] = 0;
    if (!tier) this.#toInsert.push(entry);
    if (!tier || tier.isInUse) return;
    tier.isInUse = true;
    this.#isInUse = true;
    for (const activator of this.#activators) this.#dirty.add(activator);
  }

  move(entry: CullEntry, transform: ArrayLike<number>, at: number, turned: boolean): void {
    const to = entry.instance.key * POSE_SIZE;
    this.#keepPose(to, transform, at, turned);
    const cube = entry.tier ? cubeKeyAt(transform, at, entry.tier.cubeSize) : -1;
    const before = this.#poses[to + CUBE];
    if (cube === before) return;
    this.#poses[to + REGION] =
      entry.tier && before !== -1 ? cubeKeyAt(transform, at, entry.tier.cubeSize * CUBES_PER_REGION) : -1;
    this.#poses[to + CUBE] = cube;
    this.#toInsert.push(entry);
  }

  /**
   * The fast path for moving a culled instance within its region. The caller has nothing more to do until the instance is
   * restored. For any other instance, or a move of more than `longest` metres, it does nothing and returns false.
   */
  moveCulled(key: number, transform: Float64Array, at: number, turned: boolean, longest: number): boolean {
    const poses = this.#poses;
    const to = key * POSE_SIZE;
    const size = to < poses.length ? (poses[to + CULLED_CUBE_SIZE] as number) : 0;
    if (size === 0) return false;
    if (longest !== Infinity) {
      const x = (transform[at] as number) - (poses[to] as number);
      const y = (transform[at + 1] as number) - (poses[to + 1] as number);
      const z = (transform[at + 2] as number) - (poses[to + 2] as number);
      if (x * x + y * y + z * z > longest * longest) return false;
    }
    const cube = cubeKeyAt(transform, at, size);
    if (cube !== poses[to + CUBE]) {
      if (cubeKeyAt(transform, at, size * CUBES_PER_REGION) !== poses[to + REGION]) return false;
      poses[to + CUBE] = cube;
      this.#toInsert.push(this.#entries[key] as CullEntry);
    }
    this.#keepPose(to, transform, at, turned);
    return true;
  }

  positionOf({ key }: PhysicsInstance): Vec3 {
    return readVec3(this.#poses, key * POSE_SIZE);
  }

  rotationOf({ key }: PhysicsInstance): Quat {
    return readQuat(this.#poses, key * POSE_SIZE + ROTATION);
  }

  addActivator(activator: Activator): void {
    this.#activators.add(activator);
    this.markDirty(activator);
  }

  removeActivator(activator: Activator): void {
    this.#activators.delete(activator);
    this.markDirty(activator);
  }

  /** Call when an activator's reach has changed. */
  markDirty(activator: Activator): void {
    if (this.#isInUse) this.#dirty.add(activator);
  }

  /** Call before each step, after all moves. */
  settle(listener: CullerListener): void {
    this.#step++;
    // Moved instances change cubes first, so that an activator does not restore one at its old place.
    const toInsert = this.#toInsert;
    if (toInsert.length > 0) this.#toInsert = [];
    for (const entry of toInsert) {
      const { instance, tier } = entry;
      if (!instance.removed) tier?.insert(entry, this.#poses[instance.key * POSE_SIZE + CUBE] as number);
    }
    const restored: PhysicsInstance[] = [];
    if (this.#dirty.size > 0) this.#followActivators(listener, restored);
    for (const entry of toInsert) {
      if (entry.instance.removed) continue;
      if (entry.tier && !entry.instance.isCulled) this.#reviewLater(entry);
      else if (!entry.tier || entry.tier.isActive(entry)) this.#restore(entry, restored);
      else this.#noteCulled(entry);
    }
    this.#review();
    for (const instance of restored) listener.restored(instance);
  }

  #followActivators(listener: CullerListener, restored: PhysicsInstance[]): void {
    let colliders = 0;
    const entered = (entries: readonly CullEntry[]): void => {
      for (const entry of entries) colliders += this.#restore(entry, restored);
    };
    const left = (entries: readonly CullEntry[]): void => {
      for (const entry of entries) if (!entry.instance.isCulled) this.#reviewLater(entry);
    };
    for (const activator of this.#dirty) {
      const reach = this.#activators.has(activator) ? activator.reach() : null;
      let cubes = 0;
      colliders = 0;
      for (const tier of this.tiers) if (tier.isInUse) cubes += tier.track(activator, reach, entered, left);
      if (cubes > 0 && reach) listener.tracked(activator, cubes, colliders);
    }
    this.#dirty.clear();
  }

  /** Returns how many colliders it made. */
  #restore({ instance }: CullEntry, restored: PhysicsInstance[]): number {
    if (!instance.isCulled) return 0;
    this.#poses[instance.key * POSE_SIZE + CULLED_CUBE_SIZE] = 0;
    restored.push(instance);
    return instance.restore();
  }

  #noteCulled({ instance, tier }: CullEntry): void {
    this.#poses[instance.key * POSE_SIZE + CULLED_CUBE_SIZE] = tier?.cubeSize ?? 0;
  }

  #keepPose(to: number, transform: ArrayLike<number>, at: number, turned: boolean): void {
    const poses = this.#poses;
    poses[to] = transform[at] as number;
    poses[to + 1] = transform[at + 1] as number;
    poses[to + 2] = transform[at + 2] as number;
    if (turned)
      for (let part = ROTATION; part < ROTATION + 4; part++) poses[to + part] = transform[at + part] as number;
  }

  #reviewLater(entry: CullEntry): void {
    if (entry.reviewAt >= 0) return;
    entry.reviewAt = this.#step + LINGER_STEPS;
    this.#reviews.push(entry);
  }

  #review(): void {
    const reviews = this.#reviews;
    for (let culled = 0; culled < MAX_CULLED_PER_STEP; this.#reviewed++) {
      const entry = reviews[this.#reviewed];
      if (!entry || entry.reviewAt > this.#step) break;
      entry.reviewAt = -1;
      const { instance, tier } = entry;
      if (instance.removed || instance.isCulled || !tier || tier.isActive(entry)) continue;
      culled += instance.cull();
      this.#noteCulled(entry);
    }
    if (this.#reviewed <= reviews.length / 2) return;
    this.#reviews = reviews.slice(this.#reviewed);
    this.#reviewed = 0;
  }
}
