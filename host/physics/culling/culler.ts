import { TRANSFORM_SIZE, Wrote } from "../../../sdk/abi.ts";
import { type Quat, type Vec3, vec } from "../../../sdk/vectors.ts";
import type { Bounds } from "../../formats/vectors.ts";
import type { PhysicsInstance } from "../collider-world.ts";
import { cubeKeyAt } from "../grid.ts";
import { grown } from "../grown.ts";
import { MAX_SUDDEN_STEP } from "../sweep.ts";
import { type Cubes, NONE } from "./cubes.ts";
import { BOX_SIZE, CULLED_CUBE_SIZE, Poses, WATCHER } from "./poses.ts";
import { Tier } from "./tier.ts";

/** This many passive instances are never culled, because in a small world culling costs more than it saves. */
export const ALWAYS_IN_RAPIER = 256;

/** In metres. An instance that is larger than the last is never culled. */
const TIER_RADII = [1, 4, 16];
/** An instance is culled only after this many steps out of reach, so that walking to and fro rebuilds nothing. */
const LINGER_STEPS = 10;
/** In colliders. It bounds the work that one activator's teleport can cause in a step. */
const MAX_CULLED_PER_STEP = 128;
const CUBES_PER_REGION = 4;
/** In place of the number of a cube's only watcher. */
const UNWATCHED = -1;
const MANY = -2;

/** What the culler keeps for one instance. */
export interface CullEntry {
  readonly instance: PhysicsInstance;
  /** Null when the instance is too large for any tier, and so is never culled. */
  tier: Tier | null;
  /** The step at which it is culled if no activator is near, or -1. */
  reviewAt: number;
}

/** Something that passive instances need colliders for: a character, a dynamic body, or one that reports touches. */
export interface Activator {
  /** The bounds of all that it can touch in the next step. */
  reach(): Bounds;
}

export interface CullerListener {
  /** Reports the cost of tracking an activator: the cubes and instances that were read, and the colliders that were made. */
  tracked(activator: Activator, cubes: number, colliders: number): void;
  /** The instance has its colliders again. The listener may remove it. */
  restored(instance: PhysicsInstance): void;
}

/**
 * Keeps passive instances out of Rapier while nothing is near them, because Rapier's step grows with the number of
 * colliders. A passive instance has no body and reports no touches. So it matters only to activators, and to queries,
 * which also search the culled instances (search.ts).
 *
 * Activators watch the cubes that they may reach. Whichever of an instance and a watcher of its cube moves, tests their boxes.
 */
export class Culler {
  readonly tiers = TIER_RADII.map((radius) => new Tier(radius));
  readonly poses = new Poses();
  /** This and the next are by the instance's key, which must be small. */
  readonly entries: (CullEntry | null)[] = [];
  /** The key of the region (a larger cube) in which `move` last changed its cube, or -1. */
  #regions = new Float64Array(256);
  #exemptLeft: number;
  #step = 0;
  #isInUse = false;
  /** With their numbers. */
  readonly #activators = new Map<Activator, number>();
  readonly #freeNumbers: number[] = [];
  /** The activators that were added or moved since the last step. */
  readonly #dirty = new Set<Activator>();
  /** The instances that `settle` must put in their cubes, or that have come within reach. */
  #toPlace: CullEntry[] = [];
  /** The instances to consider for culling, in the order of `reviewAt`, from index `#reviewed` on. */
  #reviews: CullEntry[] = [];
  #reviewed = 0;
  /** In this step. */
  #restored: PhysicsInstance[] = [];
  #newColliders = 0;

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
    const { key } = instance;
    this.poses.makeRoomFor(key);
    if (key >= this.#regions.length) this.#regions = grown(this.#regions, key + 1);
    const entry = { instance, tier: null, reviewAt: -1 };
    while (this.entries.length < key) this.entries.push(null);
    this.entries[key] = entry;
    return entry;
  }

  /** Call when an instance is removed, with what `admit` returned for it. */
  release(entry: CullEntry | null): void {
    if (!entry) {
      this.#exemptLeft++;
      return;
    }
    entry.tier?.cubes.remove(entry.instance.key);
    this.entries[entry.instance.key] = null;
    this.#noteCulled(entry, false);
  }

  /** Call when an instance is new or has a new shape, and then call `move` with `turned`. */
  measure(entry: CullEntry): void {
    const { key, bounds, safeStep } = entry.instance;
    // A thin instance can step over another thin one. Its moves are swept only once it has colliders, so it gets them early.
    const margin = safeStep < MAX_SUDDEN_STEP ? 2 * MAX_SUDDEN_STEP : 0;
    const extent = (axis: 0 | 1 | 2): number => Math.max(bounds.max[axis], -bounds.min[axis]) + margin;
    const half: Vec3 = [extent(0), extent(1), extent(2)];
    const tier = this.tiers.find(({ radius }) => vec.length(half) <= radius) ?? null;
    if (tier !== entry.tier) entry.tier?.cubes.remove(key);
    entry.tier = tier;
    this.poses.setHalf(key, half);
    this.poses.boxes[key * BOX_SIZE] = Number.NaN;
    this.#noteCulled(entry, false);
    if (!tier) this.#toPlace.push(entry);
    if (!tier || tier.isInUse) return;
    tier.isInUse = true;
    this.#isInUse = true;
    for (const [activator, number] of this.#activators) {
      this.poses.forgetReach(number);
      this.#dirty.add(activator);
    }
  }

  move(entry: CullEntry, transform: ArrayLike<number>, at: number, turned: boolean): void {
    const { tier, instance } = entry;
    const { key } = instance;
    const isNew = Number.isNaN(this.poses.boxes[key * BOX_SIZE]);
    const isNewCube = this.poses.shift(key, transform, at, tier?.cubeSize ?? 1);
    if (turned) this.poses.turn(key, transform, at);
    if (!tier) return;
    if (isNewCube) this.#regions[key] = isNew ? -1 : cubeKeyAt(transform, at, tier.cubeSize * CUBES_PER_REGION);
    if (isNewCube || instance.isCulled) this.#toPlace.push(entry);
    else this.#reviewLater(entry);
  }

  /**
   * The fast path, for culled instances that stay in their region, and shift or swing by at most `longest` metres. The caller
   * has nothing more to do for those until they are restored. It takes `keys` from the index `first` on, and returns the index
   * of the first that is no such instance. `transforms` and `changes` are by key, and `changes` has `Wrote` bits.
   */
  moveCulled(keys: Int32Array, first: number, transforms: Float64Array, changes: Int32Array, longest: number): number {
    const { poses } = this;
    const { positions, boxes } = poses;
    const most = longest * longest;
    for (let place = first; place < keys.length; place++) {
      const key = keys[place] as number;
      const box = key * BOX_SIZE;
      const size = box < boxes.length ? (boxes[box + CULLED_CUBE_SIZE] as number) : 0;
      if (size === 0) return place;
      const at = key * TRANSFORM_SIZE;
      const x = transforms[at] as number;
      const y = transforms[at + 1] as number;
      const z = transforms[at + 2] as number;
      const dx = x - (positions[key * 3] as number);
      const dy = y - (positions[key * 3 + 1] as number);
      const dz = z - (positions[key * 3 + 2] as number);
      if (dx * dx + dy * dy + dz * dz > most) return place;
      const isTurned = (changes[key] as number) & Wrote.rotation;
      if (isTurned && most < Infinity && poses.squaredSwing(key, transforms, at) > most) return place;
      const across = x - (boxes[box] as number);
      const up = y - (boxes[box + 1] as number);
      const ahead = z - (boxes[box + 2] as number);
      const isInCube = across >= 0 && across < size && up >= 0 && up < size && ahead >= 0 && ahead < size;
      if (!isInCube && cubeKeyAt(transforms, at, size * CUBES_PER_REGION) !== this.#regions[key]) return place;
      positions[key * 3] = x;
      positions[key * 3 + 1] = y;
      positions[key * 3 + 2] = z;
      if (isTurned) poses.turn(key, transforms, at);
      if (isInCube ? boxes[box + WATCHER] !== UNWATCHED && this.#isReached(key, size) : this.#changeCube(key, size))
        this.#toPlace.push(this.entries[key] as CullEntry);
    }
    return keys.length;
  }

  /** Returns whether the instance is active in its new cube. */
  #changeCube(key: number, size: number): boolean {
    const tier = this.#tierOf(size);
    this.poses.shift(key, this.poses.positions, key * 3, size);
    this.#enterCube(key, tier);
    return this.#isActive(key, tier);
  }

  #tierOf(cubeSize: number): Tier {
    let index = 0;
    while ((this.tiers[index] as Tier).cubeSize !== cubeSize) index++;
    return this.tiers[index] as Tier;
  }

  /** Gives a culled instance its colliders for a while, though no activator reaches it. Call after `settle`. */
  restore({ key }: PhysicsInstance): void {
    this.#restore(this.entries[key] as CullEntry);
    this.#reviewLater(this.entries[key] as CullEntry);
  }

  positionOf({ key }: PhysicsInstance): Vec3 {
    return this.poses.positionOf(key);
  }

  rotationOf({ key }: PhysicsInstance): Quat {
    return this.poses.rotationOf(key);
  }

  addActivator(activator: Activator): void {
    const number = this.#freeNumbers.pop() ?? this.#activators.size;
    this.#activators.set(activator, number);
    this.poses.forgetReach(number);
    this.markDirty(activator);
  }

  removeActivator(activator: Activator): void {
    const number = this.#activators.get(activator) as number;
    for (const tier of this.tiers) tier.track(number, null, this.#cubeChanged);
    this.#activators.delete(activator);
    this.#dirty.delete(activator);
    this.#freeNumbers.push(number);
  }

  /** Call when an activator's reach has changed. */
  markDirty(activator: Activator): void {
    if (this.#isInUse) this.#dirty.add(activator);
  }

  /** Call before each step, after all moves. */
  settle(listener: CullerListener): void {
    this.#step++;
    // Moved instances change cubes first, so that an activator does not restore one at its old place.
    const toPlace = this.#toPlace;
    if (toPlace.length > 0) this.#toPlace = [];
    for (const { instance, tier } of toPlace) if (tier && !instance.removed) this.#enterCube(instance.key, tier);
    if (this.#dirty.size > 0) {
      for (const activator of this.#dirty) this.#follow(activator, listener);
      this.#dirty.clear();
    }
    for (const entry of toPlace) {
      if (entry.instance.removed) continue;
      if (entry.tier && !entry.instance.isCulled) this.#reviewLater(entry);
      else if (this.#isActive(entry.instance.key, entry.tier)) this.#restore(entry);
      else this.#noteCulled(entry, true);
    }
    this.#review();
    if (this.#restored.length > 0) for (const instance of this.#restored.splice(0)) listener.restored(instance);
  }

  #enterCube(key: number, tier: Tier): void {
    this.poses.boxes[key * BOX_SIZE + WATCHER] = watcherOf(tier.cubes, tier.place(key, this.poses.positions));
  }

  #follow(activator: Activator, listener: CullerListener): void {
    const number = this.#activators.get(activator);
    const { poses } = this;
    const reach = number === undefined ? null : poses.reach(number, activator.reach());
    if (number === undefined || !reach) return;
    let read = 0;
    this.#newColliders = 0;
    for (const tier of this.tiers) {
      if (!tier.isInUse) continue;
      read += tier.track(number, reach, this.#cubeChanged);
      const { cubes } = tier;
      const watched = tier.watchedBy(number);
      if (!watched) continue;
      cubes.visit(watched, null, (cube) => {
        const isWhole = tier.isCrowded(cube);
        read += cubes.instancesIn(cube);
        for (let key = cubes.first(cube); key !== NONE; key = cubes.next(key))
          this.#consider(key, isWhole || poses.isReachedBy(key, number));
      });
    }
    if (read > 0) listener.tracked(activator, read, this.#newColliders);
  }

  readonly #cubeChanged = ({ cubes }: Tier, cube: number, isEnteredWhole: boolean): void => {
    for (let key = cubes.first(cube); key !== NONE; key = cubes.next(key)) {
      this.poses.boxes[key * BOX_SIZE + WATCHER] = watcherOf(cubes, cube);
      this.#consider(key, isEnteredWhole);
    }
  };

  /** Call for an instance when an activator near it has moved. */
  #consider(key: number, isReached: boolean): void {
    if (isReached) this.#restore(this.entries[key] as CullEntry);
    else if (this.poses.boxes[key * BOX_SIZE + CULLED_CUBE_SIZE] === 0)
      this.#reviewLater(this.entries[key] as CullEntry);
  }

  /** Whether a watcher of the instance's cube reaches it. */
  #isReached(key: number, cubeSize: number): boolean {
    const watcher = this.poses.boxes[key * BOX_SIZE + WATCHER] as number;
    if (watcher !== MANY) return watcher !== UNWATCHED && this.poses.isReachedBy(key, watcher);
    const tier = this.#tierOf(cubeSize);
    const { cubes } = tier;
    const cube = cubes.cubeOf(key);
    if (tier.isCrowded(cube)) return true;
    for (let index = cubes.watchersOf(cube) - 1; index >= 0; index--)
      if (this.poses.isReachedBy(key, cubes.watcher(cube, index))) return true;
    return false;
  }

  #isActive(key: number, tier: Tier | null): boolean {
    const cube = tier ? tier.cubes.cubeOf(key) : NONE;
    if (!tier || cube === NONE) return true;
    return tier.isCrowded(cube) || this.#isReached(key, tier.cubeSize) || tier.isInLargeReach(cube);
  }

  #restore(entry: CullEntry): void {
    if (!entry.instance.isCulled) return;
    this.#noteCulled(entry, false);
    this.#restored.push(entry.instance);
    this.#newColliders += entry.instance.restore();
  }

  #noteCulled({ instance, tier }: CullEntry, isCulled: boolean): void {
    this.poses.boxes[instance.key * BOX_SIZE + CULLED_CUBE_SIZE] = isCulled && tier ? tier.cubeSize : 0;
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
      const { instance } = entry;
      if (instance.removed || instance.isCulled || this.#isActive(instance.key, entry.tier)) continue;
      culled += instance.cull();
      this.#noteCulled(entry, true);
    }
    if (this.#reviewed <= reviews.length / 2) return;
    this.#reviews = reviews.slice(this.#reviewed);
    this.#reviewed = 0;
  }
}

function watcherOf(cubes: Cubes, cube: number): number {
  const watchers = cubes.watchersOf(cube);
  return watchers > 1 ? MANY : watchers === 1 ? cubes.watcher(cube, 0) : UNWATCHED;
}
