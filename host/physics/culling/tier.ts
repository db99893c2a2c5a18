import type { Bounds } from "../../formats/vectors.ts";
import type { PhysicsInstance } from "../collider-world.ts";
import { type CubeRange, cubeOfKey, cubesOf, isSameRange, visitCubes } from "../grid.ts";
import { ActiveSpace } from "./active-space.ts";

/** An instance's place in the reserve. */
export interface CullEntry {
  readonly instance: PhysicsInstance;
  /** Null when it is too large for any: it then keeps its colliders. */
  tier: Tier | null;
  /** The key of its cube, or -1 until it has been filed; and its place in that cube's list. */
  cube: number;
  place: number;
  /** The step at which it is looked at for being alone, or -1. */
  reviewAt: number;
}

/** The instances up to some radius, filed by the cube that their origin is in, and the space that is watched for them. */
export class Tier {
  readonly radius: number;
  readonly cubeSize: number;
  /** Watchers are followed only from its first instance on. */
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
   * The watcher can now touch what is within `bounds`; with null, it is gone. Tells of the instances that have come into
   * its reach and of those that have left it, and returns how many cubes that took a look at.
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

  /** Visits all that can reach into the bounds, but for those in the cubes of `except`. Returns the cubes of these bounds. */
  visit(bounds: Bounds, except: CubeRange | null, visit: Visit): CubeRange {
    const range = cubesOf(bounds, this.radius, this.cubeSize);
    visitCubes(this.#cubes, range, except, visit);
    return range;
  }
}

type Visit = (entries: readonly CullEntry[]) => void;
