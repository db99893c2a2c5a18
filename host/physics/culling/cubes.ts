import { getOrCreate } from "../../formats/multimap.ts";
import { type CubeRange, countCubes, rangeHas } from "../grid.ts";
import { grown } from "../grown.ts";

export const NONE = -1;
/** A cube lists this many of its watchers in its own row. */
export const LISTED_WATCHERS = 8;

/** A cube's row fills one cache line. It begins with the cube's x, y and z. */
const ROW = 16;
/** The next cube of the same hash. */
const CHAIN = 3;
const FIRST = 4;
const INSTANCES = 5;
const WATCHERS = 6;
/** Its index in `#order`. */
const ORDER = 7;
const LISTED = ROW - LISTED_WATCHERS;
/** An instance's row: its cube plus one, or 0, and its neighbours in that cube's list. */
const LINKS = 3;
const NEXT = 1;
const PREVIOUS = 2;

/**
 * The cubes of a grid that hold an instance or have a watcher. Each has a small number, which is reused. Hundreds come and go
 * in a tick, when little of them is in the CPU's caches, so they are kept in typed arrays and not as objects.
 */
export class Cubes {
  size = 0;

  #rows = new Int32Array(64 * ROW);
  #buckets = new Int32Array(64).fill(NONE);
  #links = new Int32Array(64 * LINKS);
  /** The numbers of all rows: the first `size` are in use, and the others are free. */
  #order = Int32Array.from(this.#buckets.keys());
  readonly #moreWatchers = new Map<number, Set<number>>();
  /** So that nobody can choose places with equal hashes. No order depends on it. */
  readonly #seed = (Math.random() * 2 ** 30) | 0;

  find(x: number, y: number, z: number): number {
    const rows = this.#rows;
    let cube = this.#buckets[this.#hash(x, y, z)] as number;
    while (cube !== NONE && (rows[cube * ROW] !== x || rows[cube * ROW + 1] !== y || rows[cube * ROW + 2] !== z))
      cube = rows[cube * ROW + CHAIN] as number;
    return cube;
  }

  /** Finds or makes the cube. The caller then puts an instance or a watcher in it. */
  at(x: number, y: number, z: number): number {
    let cube = this.find(x, y, z);
    if (cube !== NONE) return cube;
    if (this.size === this.#order.length) this.#grow();
    const rows = this.#rows;
    cube = this.#order[this.size] as number;
    rows[cube * ROW + ORDER] = this.size++;
    rows[cube * ROW] = x;
    rows[cube * ROW + 1] = y;
    rows[cube * ROW + 2] = z;
    rows[cube * ROW + FIRST] = NONE;
    this.#addToBucket(cube);
    return cube;
  }

  placeOf(cube: number): [x: number, y: number, z: number] {
    return [this.#get(cube, 0), this.#get(cube, 1), this.#get(cube, 2)];
  }

  /** Visits the cubes in `range` but not in `except`. `visit` may free its cube. Returns how many it read: at most `size`. */
  visit(range: CubeRange, except: CubeRange | null, visit: (cube: number) => void): number {
    const count = countCubes(range);
    const { size } = this;
    if (count > size) {
      for (let index = size - 1; index >= 0; index--) {
        const cube = this.#order[index] as number;
        const [x, y, z] = this.placeOf(cube);
        if (rangeHas(range, x, y, z) && !rangeHas(except, x, y, z)) visit(cube);
      }
      return size;
    }
    for (let x = range[0]; x <= range[3]; x++) {
      for (let y = range[1]; y <= range[4]; y++) {
        for (let z = range[2]; z <= range[5]; z++) {
          const cube = rangeHas(except, x, y, z) ? NONE : this.find(x, y, z);
          if (cube !== NONE) visit(cube);
        }
      }
    }
    return count;
  }

  cubeOf(key: number): number {
    return (this.#links[key * LINKS] ?? 0) - 1;
  }

  /** The key of the cube's first instance, or `NONE`. `next` gives the others. */
  first(cube: number): number {
    return this.#get(cube, FIRST);
  }

  next(key: number): number {
    return this.#links[key * LINKS + NEXT] as number;
  }

  instancesIn(cube: number): number {
    return this.#get(cube, INSTANCES);
  }

  /** Puts the instance in this cube, and takes it out of any other. */
  insert(key: number, cube: number): void {
    if (this.cubeOf(key) === cube) return;
    this.remove(key);
    if (key * LINKS >= this.#links.length) this.#links = grown(this.#links, (key + 1) * LINKS);
    const links = this.#links;
    const first = this.first(cube);
    links[key * LINKS] = cube + 1;
    links[key * LINKS + NEXT] = first;
    links[key * LINKS + PREVIOUS] = NONE;
    if (first !== NONE) links[first * LINKS + PREVIOUS] = key;
    this.#rows[cube * ROW + FIRST] = key;
    this.#add(cube, INSTANCES, 1);
  }

  remove(key: number): void {
    const cube = this.cubeOf(key);
    if (cube === NONE) return;
    const links = this.#links;
    const next = this.next(key);
    const previous = links[key * LINKS + PREVIOUS] as number;
    links[key * LINKS] = 0;
    if (next !== NONE) links[next * LINKS + PREVIOUS] = previous;
    if (previous !== NONE) links[previous * LINKS + NEXT] = next;
    else this.#rows[cube * ROW + FIRST] = next;
    this.#add(cube, INSTANCES, -1);
  }

  watchersOf(cube: number): number {
    return this.#get(cube, WATCHERS);
  }

  /** `index` is below both `watchersOf` and `LISTED_WATCHERS`. */
  watcher(cube: number, index: number): number {
    return this.#get(cube, LISTED + index);
  }

  watch(cube: number, watcher: number): void {
    const count = this.watchersOf(cube);
    if (count < LISTED_WATCHERS) this.#rows[cube * ROW + LISTED + count] = watcher;
    else getOrCreate(this.#moreWatchers, cube, () => new Set()).add(watcher);
    this.#add(cube, WATCHERS, 1);
  }

  /** A cube that this frees reads as empty until the next `at`. */
  unwatch(cube: number, watcher: number): void {
    const left = this.watchersOf(cube) - 1;
    const more = left >= LISTED_WATCHERS ? this.#moreWatchers.get(cube) : undefined;
    if (!more?.delete(watcher)) {
      const last = more ? (more.values().next().value as number) : this.watcher(cube, left);
      more?.delete(last);
      this.#rows[this.#rows.indexOf(watcher, cube * ROW + LISTED)] = last;
    }
    if (more?.size === 0) this.#moreWatchers.delete(cube);
    this.#add(cube, WATCHERS, -1);
  }

  #get(cube: number, field: number): number {
    return this.#rows[cube * ROW + field] as number;
  }

  /** Changes one of the cube's two counts, and frees the cube when both are 0. */
  #add(cube: number, field: number, amount: number): void {
    const rows = this.#rows;
    rows[cube * ROW + field] = this.#get(cube, field) + amount;
    if (this.instancesIn(cube) + this.watchersOf(cube) > 0) return;
    const hash = this.#hashOf(cube);
    let before = this.#buckets[hash] as number;
    if (before === cube) this.#buckets[hash] = this.#get(cube, CHAIN);
    else {
      while (this.#get(before, CHAIN) !== cube) before = this.#get(before, CHAIN);
      rows[before * ROW + CHAIN] = this.#get(cube, CHAIN);
    }
    const last = this.#order[--this.size] as number;
    rows[last * ROW + ORDER] = this.#get(cube, ORDER);
    this.#order[this.#get(cube, ORDER)] = last;
    this.#order[this.size] = cube;
  }

  #grow(): void {
    this.#rows = grown(this.#rows, 0);
    this.#buckets = new Int32Array(this.#rows.length / ROW).fill(NONE);
    this.#order = grown(this.#order, 0);
    for (let cube = 0; cube < this.size; cube++) this.#addToBucket(cube);
    for (let cube = this.size; cube < this.#order.length; cube++) this.#order[cube] = cube;
  }

  #addToBucket(cube: number): void {
    const hash = this.#hashOf(cube);
    this.#rows[cube * ROW + CHAIN] = this.#buckets[hash] as number;
    this.#buckets[hash] = cube;
  }

  #hashOf(cube: number): number {
    return this.#hash(this.#get(cube, 0), this.#get(cube, 1), this.#get(cube, 2));
  }

  /** Cubes that are one above the other get neighbouring buckets, which share a cache line. */
  #hash(x: number, y: number, z: number): number {
    let hash = Math.imul(((x << 16) | z) ^ this.#seed, 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 15) ^ (y >> 3), 0xc2b2ae35);
    return ((hash ^ (hash >>> 16)) + y) & (this.#buckets.length - 1);
  }
}
