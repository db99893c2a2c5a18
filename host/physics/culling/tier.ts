import type { Bounds } from "../../formats/vectors.ts";
import type { PhysicsInstance } from "../collider-world.ts";
import { type CubeRange, countCubes, cubeKey, cubeOfKey, cubesOf, isSameRange, visitCubes } from "../grid.ts";
import { ActiveSpace } from "./active-space.ts";

/** An activator that reaches more cubes than this watches none, and activates all that is in them. */
const MOST_WATCHED_CUBES = 64;

/** What the culler keeps for one instance. */
export interface CullEntry {
  readonly instance: PhysicsInstance;
  /** Null when the instance is too large for any tier, and so is never culled. */
  tier: Tier | null;
  /** Null until it is inserted; and its index in that cube's list. */
  cube: Cube | null;
  place: number;
  /** The step at which it is culled if no activator is near, or -1. */
  reviewAt: number;
}

export interface Cube {
  readonly key: number;
  /** The keys of the instances whose origin is in it. */
  readonly instances: number[];
  /** The numbers of the small activators that may reach those. */
  readonly watchers: number[];
}

/** The cubes that one activator may reach. `watched` is empty for a large one. */
export interface Watch {
  readonly range: CubeRange;
  readonly watched: readonly Cube[];
}

/** A grid of the instances up to one radius, by the cube of their origin, and the cubes that activators can reach. */
export class Tier {
  readonly radius: number;
  readonly cubeSize: number;
  /** False until its first instance. Activators are not tracked before then. */
  isInUse = false;
  /** By the activator's number. */
  readonly watches: (Watch | undefined)[] = [];
  readonly #cubes = new Map<number, Cube>();
  readonly #active = new ActiveSpace();

  constructor(radius: number) {
    this.radius = radius;
    this.cubeSize = radius * 4;
  }

  get isEmpty(): boolean {
    return this.#cubes.size === 0;
  }

  insert(entry: CullEntry, key: number): Cube {
    entry.cube = this.#cubeAt(key);
    entry.place = entry.cube.instances.push(entry.instance.key) - 1;
    return entry.cube;
  }

  /** Returns the key of the instance that has taken the entry's place, if any has. */
  remove(entry: CullEntry): number | undefined {
    const { cube, place } = entry;
    if (!cube) return undefined;
    entry.cube = null;
    const last = cube.instances.pop() as number;
    if (place < cube.instances.length) cube.instances[place] = last;
    else this.#dropIfUnused(cube);
    return cube.instances[place];
  }

  isInLargeReach({ key }: Cube): boolean {
    return !this.#active.isEmpty && this.#active.holds(...cubeOfKey(key));
  }

  /**
   * Sets an activator's reach to `bounds`, or removes it with null. If that changes its cubes, `changed` hears of each that it
   * has left or entered, and whether as a large activator. Returns how many cubes and watchers it read.
   */
  track(activator: number, bounds: Bounds | null, changed: (cube: Cube, isEnteredWhole: boolean) => void): number {
    const before = this.watches[activator];
    const range = bounds && cubesOf(bounds, this.radius, this.cubeSize);
    if (before && range ? isSameRange(before.range, range) : !before && !range) return 0;
    const isLarge = range !== null && countCubes(range) > MOST_WATCHED_CUBES;
    const [oldLarge, newLarge] = [before?.watched.length === 0 ? before.range : null, isLarge ? range : null];
    const watched = range && !isLarge ? this.#cubesIn(range) : [];
    this.watches[activator] = range ? { range, watched } : undefined;
    for (const cube of watched)
      if (!cube.watchers.includes(activator) && cube.watchers.push(activator)) changed(cube, false);
    for (const cube of before?.watched ?? []) {
      if (watched.includes(cube)) continue;
      cube.watchers.splice(cube.watchers.indexOf(activator), 1);
      changed(cube, false);
      this.#dropIfUnused(cube);
    }
    let read = watched.reduce((sum, { watchers }) => sum + watchers.length, 0);
    if (oldLarge) this.#active.delete(oldLarge);
    if (newLarge) this.#active.add(newLarge);
    if (oldLarge) read += visitCubes(this.#cubes, oldLarge, newLarge, (cube) => changed(cube, false));
    if (newLarge) read += visitCubes(this.#cubes, newLarge, oldLarge, (cube) => changed(cube, true));
    return read;
  }

  /** Visits the instances that may overlap the bounds, except in the cubes of `except`. Returns the bounds' cubes. */
  visit(bounds: Bounds, except: CubeRange | null, visit: (cube: Cube) => void): CubeRange {
    const range = cubesOf(bounds, this.radius, this.cubeSize);
    visitCubes(this.#cubes, range, except, visit);
    return range;
  }

  #cubesIn(range: CubeRange): Cube[] {
    const cubes: Cube[] = [];
    for (let x = range[0]; x <= range[3]; x++)
      for (let y = range[1]; y <= range[4]; y++)
        for (let z = range[2]; z <= range[5]; z++) cubes.push(this.#cubeAt(cubeKey(x, y, z)));
    return cubes;
  }

  #cubeAt(key: number): Cube {
    let cube = this.#cubes.get(key);
    if (!cube) {
      cube = { key, instances: [], watchers: [] };
      this.#cubes.set(key, cube);
    }
    return cube;
  }

  #dropIfUnused({ key, instances, watchers }: Cube): void {
    if (instances.length + watchers.length === 0) this.#cubes.delete(key);
  }
}
