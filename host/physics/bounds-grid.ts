import type { Bounds } from "../formats/vectors.ts";
import { type CubeRange, cubeKey, cubesOf, isSameRange, visitCubes } from "./grid.ts";

/** In metres. */
const CUBE_SIZE = 8;
/** An item that would be in more cubes than this is kept apart, and tested by every search. */
const MOST_CUBES = 64;
/** Testing this many is faster than reading cubes. */
const FEW_ITEMS = 32;

interface Entry<T> {
  readonly item: T;
  readonly range: CubeRange;
  bounds: Bounds;
}

/** Finds items by their bounds. */
export class BoundsGrid<T> {
  readonly #entries = new Map<T, Entry<T>>();
  readonly #cubes = new Map<number, Set<Entry<T>>>();
  readonly #large = new Set<Entry<T>>();

  set(item: T, bounds: Bounds): void {
    const range = cubesOf(bounds, 0, CUBE_SIZE);
    const known = this.#entries.get(item);
    if (known && isSameRange(known.range, range)) {
      known.bounds = bounds;
      return;
    }
    this.delete(item);
    const entry = { item, range, bounds };
    this.#entries.set(item, entry);
    const keys = keysOf(range);
    if (!keys) this.#large.add(entry);
    for (const key of keys ?? []) this.#cubes.set(key, (this.#cubes.get(key) ?? new Set<Entry<T>>()).add(entry));
  }

  delete(item: T): void {
    const entry = this.#entries.get(item);
    if (!entry) return;
    this.#entries.delete(item);
    this.#large.delete(entry);
    for (const key of keysOf(entry.range) ?? []) {
      const cube = this.#cubes.get(key);
      if (cube?.delete(entry) && cube.size === 0) this.#cubes.delete(key);
    }
  }

  within(bounds: Bounds): Set<T> {
    const found = new Set<T>();
    this.some(bounds, (item) => {
      found.add(item);
      return false;
    });
    return found;
  }

  /** Whether `accept` is true of any item that overlaps the bounds. It may be asked about an item more than once. */
  some(bounds: Bounds, accept: (item: T) => boolean): boolean {
    if (this.#entries.size <= FEW_ITEMS) {
      for (const entry of this.#entries.values()) if (overlaps(entry.bounds, bounds) && accept(entry.item)) return true;
      return false;
    }
    let isFound = false;
    const search = (entries: ReadonlySet<Entry<T>>): void => {
      for (const entry of entries) {
        isFound ||= overlaps(entry.bounds, bounds) && accept(entry.item);
        if (isFound) return;
      }
    };
    search(this.#large);
    visitCubes(this.#cubes, cubesOf(bounds, 0, CUBE_SIZE), search);
    return isFound;
  }
}

/** Null when there are too many. */
function keysOf([x0, y0, z0, x1, y1, z1]: CubeRange): number[] | null {
  if (!((x1 - x0 + 1) * (y1 - y0 + 1) * (z1 - z0 + 1) <= MOST_CUBES)) return null;
  const keys: number[] = [];
  for (let x = x0; x <= x1; x++)
    for (let y = y0; y <= y1; y++) for (let z = z0; z <= z1; z++) keys.push(cubeKey(x, y, z));
  return keys;
}

export function overlaps(a: Bounds, b: Bounds): boolean {
  return overlapsAlong(a, b, 0) && overlapsAlong(a, b, 2) && overlapsAlong(a, b, 1);
}

function overlapsAlong(a: Bounds, b: Bounds, axis: 0 | 1 | 2): boolean {
  return a.min[axis] <= b.max[axis] && b.min[axis] <= a.max[axis];
}
