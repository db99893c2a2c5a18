import type { Bounds } from "../../formats/vectors.ts";
import type { PhysicsInstance } from "../collider-world.ts";
import { type CubeRange, cubeOfKey, cubesOf, isSameRange, visitCubes } from "../grid.ts";
import { ActiveSpace } from "./active-space.ts";

/** What the culler keeps for one instance. */
export interface CullEntry {
  readonly instance: PhysicsInstance;
  /** Null when the instance is too large for any tier, and so is never culled. */
  tier: Tier | null;
  /** The key of its cube, or -1 until it is inserted; and its index in that cube's list. */
  cube: number;
  place: number;
  /** The step at which it is culled if no activator is near, or -1. */
  reviewAt: number;
}

/** A grid of the instances up to one radius, by the cube of their origin, and the cubes that activators can reach. */
export class Tier {
  readonly radius: number;
  readonly cubeSize: number;
  /** False until its first instance. Activators are not tracked before then. */
  isInUse = false;
  readonly #cubes = new Map<number, CullEntry[]>();
  readonly #active = new ActiveSpace();
  readonly #ranges = new Map<object, CubeRange>();

  constructor(radius: number) {
    this.radius = radius;
    this.cubeSize = radius * 4;
  }

  get isEmpty(): boolean {
    return this.#cubes.size === 0;
  }

  insert(entry: CullEntry, cube: number): void {
    this.remove(entry);
    const list = this.#cubes.get(cube);
    entry.cube = cube;
    entry.place = list ? list.push(entry) - 1 : 0;
    if (!list) this.#cubes.set(cube, [entry]);
  }

  remove(entry: CullEntry): void {
    const list = this.#cubes.get(entry.cube);
    const last = list?.pop();
    if (list && last && last !== entry) {
      list[entry.place] = last;
      last.place = entry.place;
    }
    if (list?.length === 0) this.#cubes.delete(entry.cube);
    entry.cube = -1;
  }

  isActive({ cube }: CullEntry): boolean {
    return this.#active.holds(...cubeOfKey(cube));
  }

  /**
   * Sets an activator's reach to `bounds`, or removes it with null. Visits the instances that have entered its reach and
   * those that have left it, and returns how many cubes it read.
   */
  track(activator: object, bounds: Bounds | null, entered: Visit, left: Visit): number {
    const before = this.#ranges.get(activator) ?? null;
    const now = bounds && cubesOf(bounds, this.radius, this.cubeSize);
    if (before && now ? isSameRange(before, now) : before === now) return 0;
    if (before) this.#active.delete(before);
    if (now) {
      this.#active.add(now);
      this.#ranges.set(activator, now);
    } else this.#ranges.delete(activator);
    return (
      (before ? visitCubes(this.#cubes, before, now, left) : 0) +
      (now ? visitCubes(this.#cubes, now, before, entered) : 0)
    );
  }

  /** Visits the instances that may overlap the bounds, except in the cubes of `except`. Returns the bounds' cubes. */
  visit(bounds: Bounds, except: CubeRange | null, visit: Visit): CubeRange {
    const range = cubesOf(bounds, this.radius, this.cubeSize);
    visitCubes(this.#cubes, range, except, visit);
    return range;
  }
}

type Visit = (entries: readonly CullEntry[]) => void;
