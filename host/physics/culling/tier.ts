import type { Bounds } from "../../formats/vectors.ts";
import { type CubeRange, countCubes, cubeIndex, cubesOf, isSameRange, rangeHas } from "../grid.ts";
import { ActiveSpace } from "./active-space.ts";
import { Cubes, LISTED_WATCHERS } from "./cubes.ts";

/** An activator that reaches more cubes than this watches none, and activates all that is in them. */
const MOST_WATCHED_CUBES = 64;
/** In a watched cube with more of either, everything is active. That bounds the tests, and puts a pile under its limit. */
const CROWDED = { watchers: LISTED_WATCHERS, instances: 32 } as const;

type CubeListener = (tier: Tier, cube: number, isEnteredWhole: boolean) => void;

/** A grid of the instances up to one radius, by the cube of their origin, and the cubes that activators can reach. */
export class Tier {
  readonly radius: number;
  readonly cubeSize: number;
  readonly cubes = new Cubes();
  /** False until its first instance. Activators are not tracked before then. */
  isInUse = false;
  /** By the activator's number: the cubes that it may reach. */
  readonly #ranges: (CubeRange | null)[] = [];
  readonly #active = new ActiveSpace();

  constructor(radius: number) {
    this.radius = radius;
    this.cubeSize = radius * 4;
  }

  get isEmpty(): boolean {
    return this.cubes.size === 0;
  }

  /** Puts the instance in the cube of its position, and returns that cube. `positions` is by key. */
  place(key: number, positions: Float64Array): number {
    const { cubes, cubeSize } = this;
    const x = cubeIndex(positions[key * 3] as number, cubeSize);
    const y = cubeIndex(positions[key * 3 + 1] as number, cubeSize);
    const cube = cubes.at(x, y, cubeIndex(positions[key * 3 + 2] as number, cubeSize));
    cubes.insert(key, cube);
    return cube;
  }

  isCrowded(cube: number): boolean {
    const watchers = this.cubes.watchersOf(cube);
    return watchers > CROWDED.watchers || (watchers > 0 && this.cubes.instancesIn(cube) > CROWDED.instances);
  }

  isInLargeReach(cube: number): boolean {
    return !this.#active.isEmpty && this.#active.holds(...this.cubes.placeOf(cube));
  }

  /** The cubes that the activator watches: none if it is large. */
  watchedBy(activator: number): CubeRange | null {
    const range = this.#ranges[activator];
    return range && countCubes(range) <= MOST_WATCHED_CUBES ? range : null;
  }

  /**
   * Sets an activator's reach to `bounds`, or removes it with null. If that changes its cubes, `changed` hears of each that it
   * has left or entered, and whether as a large activator. Returns how many cubes it read.
   */
  track(activator: number, bounds: Bounds | null, changed: CubeListener): number {
    const { cubes } = this;
    const before = this.#ranges[activator] ?? null;
    const range = bounds && cubesOf(bounds, this.radius, this.cubeSize);
    if (before && range ? isSameRange(before, range) : !before && !range) return 0;
    const oldWatched = this.watchedBy(activator);
    this.#ranges[activator] = range;
    const watched = this.watchedBy(activator);
    let read = watched ? this.#watch(activator, watched, oldWatched, changed) : 0;
    if (oldWatched) {
      read += cubes.visit(oldWatched, watched, (cube) => {
        cubes.unwatch(cube, activator);
        changed(this, cube, false);
      });
    }
    const oldLarge = oldWatched ? null : before;
    const newLarge = watched ? null : range;
    if (oldLarge) this.#active.delete(oldLarge);
    if (newLarge) this.#active.add(newLarge);
    if (oldLarge) read += cubes.visit(oldLarge, newLarge, (cube) => changed(this, cube, false));
    if (newLarge) read += cubes.visit(newLarge, oldLarge, (cube) => changed(this, cube, true));
    return read;
  }

  /** Visits the instances that may overlap the bounds, except in the cubes of `except`. Returns the bounds' cubes. */
  visit(bounds: Bounds, except: CubeRange | null, visit: (key: number) => void): CubeRange {
    const { cubes } = this;
    const range = cubesOf(bounds, this.radius, this.cubeSize);
    cubes.visit(range, except, (cube) => {
      for (let key = cubes.first(cube); key >= 0; key = cubes.next(key)) visit(key);
    });
    return range;
  }

  #watch(activator: number, range: CubeRange, except: CubeRange | null, changed: CubeListener): number {
    for (let x = range[0]; x <= range[3]; x++) {
      for (let y = range[1]; y <= range[4]; y++) {
        for (let z = range[2]; z <= range[5]; z++) {
          if (rangeHas(except, x, y, z)) continue;
          const cube = this.cubes.at(x, y, z);
          this.cubes.watch(cube, activator);
          changed(this, cube, false);
        }
      }
    }
    return countCubes(range);
  }
}
