import { ROTATION } from "../../../sdk/abi.ts";
import { type Quat, readQuat, readVec3, type Vec3 } from "../../../sdk/vectors.ts";
import type { Bounds } from "../../formats/vectors.ts";
import type { PhysicsInstance } from "../collider-world.ts";
import { radiusOfBounds } from "../extent.ts";
import { cubeKeyAt } from "../grid.ts";
import { grown } from "../grown.ts";
import { type Berth, Tier } from "./tier.ts";

/** So many passive instances always have their colliders: for a small world, the reserve is not worth its upkeep. */
export const ALWAYS_IN_RAPIER = 256;

/** In metres. A larger instance always has its colliders. */
const TIER_RADII = [1, 4, 16];
/** What is left alone keeps its colliders for so many steps, so that pacing to and fro builds nothing. */
const LINGER_STEPS = 20;
/** So that no watcher's leaps can make others pay for more than this in a step. */
const MOST_SHELVED_A_STEP = 128;
/**
 * Position; rotation; the key of the cube that it was last found in; while it is shelved, the size of that cube; and the key
 * of the district in which `move` last gave it another cube, or -1.
 */
const POSE_SIZE = 10;
const CUBE = 7;
const SHELVED_IN = 8;
const DISTRICT = 9;
const CUBES_A_DISTRICT = 4;

/** Something that can touch passive instances in the next step. */
export interface Watcher {
  /** All that it can reach in that step. */
  reach(): Bounds;
}

export interface ReserveListener {
  /** Following this watcher took a look at so many cubes, and made so many colliders. */
  watched(watcher: Watcher, cubes: number, colliders: number): void;
  /** It has its colliders again. It may be removed from here. */
  unshelved(instance: PhysicsInstance): void;
}

/**
 * Keeps passive instances out of Rapier while nothing is near them. Rapier's step grows with the colliders that exist and
 * move, yet one that has no body and reports no touches matters only to watchers (characters, dynamic bodies, and those
 * that report touches) and to queries, which look here too.
 */
export class Reserve {
  readonly tiers = TIER_RADII.map((radius) => new Tier(radius));
  /** By the instance's key, which must be small. */
  #poses = new Float64Array(256 * POSE_SIZE);
  readonly #berths: (Berth | null)[] = [];
  #plainRoom: number;
  #step = 0;
  #isInUse = false;
  readonly #watchers = new Set<Watcher>();
  /** Watchers that have come, moved or gone since the last step. */
  readonly #stirred = new Set<Watcher>();
  #unfiled: Berth[] = [];
  /** In the order of `reviewAt`, from `#reviewed` on. */
  #reviews: Berth[] = [];
  #reviewed = 0;

  constructor(alwaysInRapier: number) {
    this.#plainRoom = alwaysInRapier;
  }

  /** For a new passive instance. Null means that it is one of those that always have their colliders. */
  admit(instance: PhysicsInstance): Berth | null {
    if (this.#plainRoom > 0) {
      this.#plainRoom--;
      return null;
    }
    const needed = (instance.key + 1) * POSE_SIZE;
    if (needed > this.#poses.length) this.#poses = grown(this.#poses, needed);
    const berth = { instance, tier: null, cube: -1, place: 0, reviewAt: -1 };
    while (this.#berths.length < instance.key) this.#berths.push(null);
    this.#berths[instance.key] = berth;
    return berth;
  }

  /** The instance that `admit` gave this for is gone. */
  release(berth: Berth | null): void {
    if (!berth) {
      this.#plainRoom++;
      return;
    }
    berth.tier?.unfile(berth);
    this.#berths[berth.instance.key] = null;
    this.#poses[berth.instance.key * POSE_SIZE + SHELVED_IN] = 0;
  }

  /** Call when it is new or has a new shape, and then `move`. */
  measure(berth: Berth): void {
    const radius = radiusOfBounds(berth.instance.bounds);
    const tier = this.tiers.find((each) => radius <= each.radius) ?? null;
    if (tier !== berth.tier) berth.tier?.unfile(berth);
    berth.tier = tier;
    this.#poses[berth.instance.key * POSE_SIZE + CUBE] = -1;
    this.#poses[berth.instance.key * POSE_SIZE + SHELVED_IN] = 0;
    if (!tier) this.#unfiled.push(berth);
    if (!tier || tier.isInUse) return;
    tier.isInUse = true;
    this.#isInUse = true;
    for (const watcher of this.#watchers) this.#stirred.add(watcher);
  }

  move(berth: Berth, transform: ArrayLike<number>, at: number, turned: boolean): void {
    const to = berth.instance.key * POSE_SIZE;
    this.#keepPose(to, transform, at, turned);
    const cube = berth.tier ? cubeKeyAt(transform, at, berth.tier.cubeSize) : -1;
    const before = this.#poses[to + CUBE];
    if (cube === before) return;
    this.#poses[to + DISTRICT] =
      berth.tier && before !== -1 ? cubeKeyAt(transform, at, berth.tier.cubeSize * CUBES_A_DISTRICT) : -1;
    this.#poses[to + CUBE] = cube;
    this.#unfiled.push(berth);
  }

  /**
   * The whole move of an instance that is shelved and has not gone far, for which the caller need do nothing more until it is
   * unshelved. Returns false, and does nothing, for any other.
   */
  slide(key: number, transform: Float64Array, at: number, turned: boolean): boolean {
    const poses = this.#poses;
    const to = key * POSE_SIZE;
    const size = to < poses.length ? (poses[to + SHELVED_IN] as number) : 0;
    if (size === 0) return false;
    const cube = cubeKeyAt(transform, at, size);
    if (cube !== poses[to + CUBE]) {
      if (cubeKeyAt(transform, at, size * CUBES_A_DISTRICT) !== poses[to + DISTRICT]) return false;
      poses[to + CUBE] = cube;
      this.#unfiled.push(this.#berths[key] as Berth);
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

  addWatcher(watcher: Watcher): void {
    this.#watchers.add(watcher);
    this.stir(watcher);
  }

  removeWatcher(watcher: Watcher): void {
    this.#watchers.delete(watcher);
    this.stir(watcher);
  }

  /** Its reach has changed. */
  stir(watcher: Watcher): void {
    if (this.#isInUse) this.#stirred.add(watcher);
  }

  /** Call before each step, once all has been moved. */
  settle(listener: ReserveListener): void {
    this.#step++;
    // First out of their old cubes, so that a watcher wakes nothing where it no longer is.
    const unfiled = this.#unfiled;
    if (unfiled.length > 0) this.#unfiled = [];
    for (const berth of unfiled) {
      const { instance, tier } = berth;
      if (!instance.removed) tier?.file(berth, this.#poses[instance.key * POSE_SIZE + CUBE] as number);
    }
    const woken: PhysicsInstance[] = [];
    if (this.#stirred.size > 0) this.#followWatchers(listener, woken);
    for (const berth of unfiled) {
      if (berth.instance.removed) continue;
      if (berth.tier && !berth.instance.isShelved) this.#reviewLater(berth);
      else if (!berth.tier || berth.tier.isWatched(berth)) this.#unshelve(berth, woken);
      else this.#noteShelved(berth);
    }
    this.#review();
    for (const instance of woken) listener.unshelved(instance);
  }

  #followWatchers(listener: ReserveListener, woken: PhysicsInstance[]): void {
    let colliders = 0;
    const entered = (berths: readonly Berth[]): void => {
      for (const berth of berths) colliders += this.#unshelve(berth, woken);
    };
    const left = (berths: readonly Berth[]): void => {
      for (const berth of berths) if (!berth.instance.isShelved) this.#reviewLater(berth);
    };
    for (const watcher of this.#stirred) {
      const reach = this.#watchers.has(watcher) ? watcher.reach() : null;
      let cubes = 0;
      colliders = 0;
      for (const tier of this.tiers) if (tier.isInUse) cubes += tier.watch(watcher, reach, entered, left);
      if (cubes > 0 && reach) listener.watched(watcher, cubes, colliders);
    }
    this.#stirred.clear();
  }

  /** Returns how many colliders that made. */
  #unshelve({ instance }: Berth, woken: PhysicsInstance[]): number {
    if (!instance.isShelved) return 0;
    this.#poses[instance.key * POSE_SIZE + SHELVED_IN] = 0;
    woken.push(instance);
    return instance.unshelve();
  }

  #noteShelved({ instance, tier }: Berth): void {
    this.#poses[instance.key * POSE_SIZE + SHELVED_IN] = tier?.cubeSize ?? 0;
  }

  #keepPose(to: number, transform: ArrayLike<number>, at: number, turned: boolean): void {
    const poses = this.#poses;
    poses[to] = transform[at] as number;
    poses[to + 1] = transform[at + 1] as number;
    poses[to + 2] = transform[at + 2] as number;
    if (turned)
      for (let part = ROTATION; part < ROTATION + 4; part++) poses[to + part] = transform[at + part] as number;
  }

  #reviewLater(berth: Berth): void {
    if (berth.reviewAt >= 0) return;
    berth.reviewAt = this.#step + LINGER_STEPS;
    this.#reviews.push(berth);
  }

  #review(): void {
    const reviews = this.#reviews;
    for (let shelved = 0; shelved < MOST_SHELVED_A_STEP; this.#reviewed++) {
      const berth = reviews[this.#reviewed];
      if (!berth || berth.reviewAt > this.#step) break;
      berth.reviewAt = -1;
      const { instance, tier } = berth;
      if (instance.removed || instance.isShelved || !tier || tier.isWatched(berth)) continue;
      shelved += instance.shelve();
      this.#noteShelved(berth);
    }
    if (this.#reviewed <= reviews.length / 2) return;
    this.#reviews = reviews.slice(this.#reviewed);
    this.#reviewed = 0;
  }
}
