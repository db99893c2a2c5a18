import { TRANSFORM_SIZE } from "../../sdk/abi.ts";
import { ONE, type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import { boundsAround, halfAround } from "../physics/extent.ts";
import { cubeKeyAt, cubesOf, visitCubes } from "../physics/grid.ts";
import { axesOf } from "../physics/layout.ts";
import { isTrigger } from "../physics/traits.ts";
import { type Capacity, type ColliderUsage, type CrowdCube, WIDEST } from "./collider-usage.ts";
import type { EntityTable } from "./entity-table.ts";
import { type ColliderBox, CUBE_CAPACITY, type Footprint } from "./footprint.ts";
import { COST, type Workload } from "./workload.ts";

/** The side of a block, in metres. Colliders are counted by block, and one that is wider than a block is large. */
const BLOCK = 16;
/** Large colliders' overlaps are counted again once about this many others have come or gone. */
const RECOUNT_AFTER = 256;
/** A plain solid's overlaps count for less, because Rapier only notes that it might overlap something. */
const PLAIN_OVERLAP = 1 / 8;
/** In triangles a square metre: a mesh this dense is charged for the bodies that move against it. */
const DENSE = 1000;

/** The capacity that one instance holds. `cubes` and `blocks` have an entry for each box of its footprint. */
interface Allocation {
  readonly slot: number;
  readonly usage: ColliderUsage;
  readonly footprint: Footprint;
  cubes: CrowdCube[];
  blocks: number[];
  overlaps: number;
  /** Where a large instance was when its overlaps were counted. */
  countedAt: Vec3;
}

/**
 * Decides which instances may have colliders. Rapier's time grows with the pairs that overlap, and is spent outside any
 * mod's call. A grid for each size and mod bounds the pairs of similar size. A count of all colliders by block bounds the
 * pairs that a large collider makes with smaller ones.
 */
export class ColliderLimiter {
  /** The capacities that have waiting instances, and more room than when those were last tried. */
  readonly freed = new Set<Capacity>();
  /** The slots of the instances with a mesh that is too fine for bodies to rest on. */
  readonly fineMeshes = new Set<number>();

  readonly #table: EntityTable;
  readonly #workload: Workload;
  /** How many colliders, of all mods, have their centre in each block. */
  readonly #perBlock = new Map<number, number>();
  readonly #allocations: (Allocation | undefined)[] = [];
  /** Oldest first. */
  readonly #large = new Set<Allocation>();
  readonly #withLarge = new Set<ColliderUsage>();
  #total = 0;
  /** How many colliders have entered or left a block since the last recount. */
  #blockChanges = 0;
  #moves = 0;

  constructor(table: EntityTable, workload: Workload) {
    this.#table = table;
    this.#workload = workload;
  }

  /** Replaces the slot's allocation. Returns null, or the capacity that is exceeded: then the slot holds nothing. */
  allocate(slot: number, usage: ColliderUsage, footprint: Footprint): Capacity | null {
    const before = this.#allocations[slot];
    const { overlaps = 0, countedAt = ZERO } = before ?? {};
    this.release(slot);
    const { capacities, limits } = usage;
    const widest = this.#table.archetype(slot).body === "dynamic" ? WIDEST.dynamic : WIDEST.other;
    if (!(footprint.cubeSize <= widest)) return capacities.size;
    if (usage.colliders + footprint.boxes.length > limits.colliders) return capacities.colliders;
    if (!usage.hasTrianglesFor(footprint)) return capacities.triangles;
    const allocation: Allocation = { slot, usage, footprint, cubes: [], blocks: [], overlaps, countedAt };
    this.#allocations[slot] = allocation;
    if (footprint.boxes.some(({ isTooFine }) => isTooFine)) this.fineMeshes.add(slot);
    this.#workload.add(usage.mod, usage.newTriangles(footprint) * COST.newTriangle);
    usage.count(footprint, 1);
    usage.overlaps += overlaps;
    if (!before) this.#workload.add(usage.mod, footprint.boxes.length * COST.newCollider);
    return this.#enter(allocation) ?? this.#charge(allocation, false);
  }

  /** Call when the position or rotation has changed, with `awake` if physics did that. Returns as `allocate` does. */
  move(slot: number, awake = false): Capacity | null {
    const allocation = this.#allocations[slot];
    if (!allocation) return null;
    if (allocation.footprint.cubeSize > BLOCK || !this.#moveFast(allocation)) {
      this.#leaveCubes(allocation);
      const exceeded = this.#enter(allocation);
      if (exceeded) return exceeded;
    }
    return this.#charge(allocation, awake);
  }

  release(slot: number): void {
    const allocation = this.#allocations[slot];
    if (!allocation) return;
    const { usage, footprint, blocks } = allocation;
    this.#allocations[slot] = undefined;
    this.fineMeshes.delete(slot);
    this.#leaveCubes(allocation);
    this.#register(allocation, []);
    this.#large.delete(allocation);
    usage.count(footprint, -1);
    usage.overlaps -= allocation.overlaps;
    // An allocation that failed has freed nothing.
    if (blocks.length === 0) return;
    this.#free(usage.capacities.colliders);
    if (footprint.triangles.size > 0) this.#free(usage.capacities.triangles);
    if (allocation.overlaps > 0) this.#free(usage.capacities.overlaps);
  }

  /** Call before each step. Evicts large colliders, newest first, from a mod that is now over its limit of overlaps. */
  review(evict: (slot: number, exceeded: Capacity) => void): void {
    if (this.#blockChanges >= RECOUNT_AFTER + this.#large.size / 2) {
      this.#blockChanges = 0;
      for (const usage of this.#withLarge) this.#free(usage.capacities.overlaps);
      for (const allocation of this.#large) this.#recount(allocation);
      for (const allocation of [...this.#large].reverse()) {
        const { usage, slot } = allocation;
        if (usage.overlaps <= usage.limits.overlaps) continue;
        this.release(slot);
        evict(slot, usage.capacities.overlaps);
      }
    }
    const moving = Math.min(1, this.#moves / (this.#total || 1));
    this.#moves = 0;
    if (moving > 0)
      for (const { mod, overlaps } of this.#withLarge) this.#workload.addBodies(mod, overlaps * moving * COST.overlap);
  }

  isLarge(slot: number): boolean {
    return (this.#allocations[slot]?.footprint.cubeSize ?? 0) > BLOCK;
  }

  /** The slots of the large triggers that other colliders lie in. */
  busyTriggers(): number[] {
    return [...this.#large]
      .filter(({ slot, overlaps }) => overlaps > 0 && isTrigger(this.#table.archetype(slot)))
      .map(({ slot }) => slot);
  }

  /** Call when the last instance has stopped waiting for this capacity. */
  abandon(usage: ColliderUsage, capacity: Capacity): void {
    capacity.waiting = null;
    if (capacity.limit === "crowd") this.#dropIfEmpty(usage, capacity as CrowdCube);
  }

  /** The common case, which allocates almost no memory. Returns false when the allocation must be entered again. */
  #moveFast({ slot, usage, footprint: { boxes }, cubes, blocks }: Allocation): boolean {
    for (let index = 0; index < boxes.length; index++) {
      const box = boxes[index] as ColliderBox;
      const from = cubes[index] as CrowdCube;
      const point = box.center === ZERO ? this.#table.transforms : this.#centerOf(slot, box);
      const at = box.center === ZERO ? slot * TRANSFORM_SIZE : 0;
      const key = hashCube(box.cubeSize, point, at);
      if (key === from.key) continue;
      const load = box.weight + box.triangleWeight;
      const known = usage.cubes.get(key);
      if (box.density >= DENSE || (known && known.load + box.weight > CUBE_CAPACITY)) return false;
      const to = known ?? { limit: "crowd", waiting: null, key, load: 0 };
      if (!known) usage.cubes.set(key, to);
      to.load += load;
      from.load -= load;
      cubes[index] = to;
      this.#free(from);
      this.#dropIfEmpty(usage, from);
      const block = cubeKeyAt(point, at, BLOCK);
      if (block === blocks[index]) continue;
      this.#countInBlock(blocks[index] as number, -1);
      this.#countInBlock(block, 1);
      blocks[index] = block;
    }
    return true;
  }

  #enter(allocation: Allocation): Capacity | null {
    const { slot, usage } = allocation;
    const { boxes, cubeSize: widest } = allocation.footprint;
    const centers = boxes.map((box) => this.#centerOf(slot, box));
    let full: CrowdCube | null = null;
    const cubes = boxes.map((box, index) => {
      const key = hashCube(box.cubeSize, centers[index] as Vec3, 0);
      const cube = usage.cubes.get(key) ?? { limit: "crowd", waiting: null, key, load: 0 };
      if (cube.load === 0) usage.cubes.set(key, cube);
      cube.load += box.weight;
      if (cube.load > CUBE_CAPACITY) full ??= cube;
      return cube;
    });
    if (!full && widest > BLOCK) this.#recount(allocation);
    const exceeded =
      full ?? (usage.overlaps > usage.limits.overlaps && widest > BLOCK ? usage.capacities.overlaps : null);
    for (const [index, cube] of cubes.entries()) {
      const { weight, triangleWeight } = boxes[index] as ColliderBox;
      cube.load += exceeded ? -weight : triangleWeight;
      if (exceeded && cube !== exceeded) this.#dropIfEmpty(usage, cube);
    }
    if (exceeded) {
      this.release(slot);
      return exceeded;
    }
    allocation.cubes = cubes;
    const blocks = centers.map((center) => cubeKeyAt(center, 0, BLOCK));
    this.#register(allocation, blocks);
    if (widest > BLOCK) this.#large.add(allocation);
    return null;
  }

  #leaveCubes(allocation: Allocation): void {
    for (const [index, cube] of allocation.cubes.entries()) {
      const { weight, triangleWeight } = allocation.footprint.boxes[index] as ColliderBox;
      cube.load -= weight + triangleWeight;
      this.#free(cube);
      this.#dropIfEmpty(allocation.usage, cube);
    }
    allocation.cubes = [];
  }

  #register(allocation: Allocation, blocks: number[]): void {
    const { dense } = allocation.usage;
    const count = (block: number | undefined, density: number, sign: 1 | -1): void => {
      if (block === undefined) return;
      this.#countInBlock(block, sign);
      if (density >= DENSE) addTo(dense, block, sign * density);
    };
    for (const [index, { density }] of allocation.footprint.boxes.entries()) {
      if (blocks[index] === allocation.blocks[index]) continue;
      count(allocation.blocks[index], density, -1);
      count(blocks[index], density, 1);
    }
    allocation.blocks = blocks;
  }

  #countInBlock(block: number, sign: 1 | -1): void {
    addTo(this.#perBlock, block, sign);
    this.#total += sign;
    this.#blockChanges++;
  }

  #recount(allocation: Allocation): void {
    const { slot, usage, footprint } = allocation;
    const position = this.#table.position(slot);
    const axes = axesOf(this.#table.rotation(slot), ONE);
    let overlaps = 0;
    for (const box of footprint.boxes) {
      if (box.cubeSize <= BLOCK) continue;
      const bounds = boundsAround(this.#centerOf(slot, box), halfAround(axes, box.half));
      visitCubes(this.#perBlock, cubesOf(bounds, 0, BLOCK), (count) => {
        overlaps += count;
      });
    }
    if (!footprint.active) overlaps = Math.floor(overlaps * PLAIN_OVERLAP);
    usage.overlaps += overlaps - allocation.overlaps;
    this.#withLarge.add(usage);
    if (usage.overlaps <= usage.limits.overlaps) {
      const kept =
        allocation.overlaps * Math.max(0, 1 - (2 * vec.distance(position, allocation.countedAt)) / footprint.cubeSize);
      this.#workload.add(usage.mod, Math.max(0, overlaps - kept) * COST.newOverlap);
    }
    allocation.overlaps = overlaps;
    allocation.countedAt = position;
  }

  #charge({ usage, footprint: { boxes, active }, cubes, blocks, overlaps }: Allocation, awake: boolean): null {
    let micros = overlaps * COST.overlap + (awake ? COST.awake : 0);
    for (let index = 0; index < boxes.length; index++) {
      const { weight, triangleWeight, density } = boxes[index] as ColliderBox;
      const own = weight + triangleWeight;
      micros += COST.move + own * ((cubes[index] as CrowdCube).load - own) * COST.crowd;
      if (active && usage.dense.size > 0)
        micros += Math.max(0, (usage.dense.get(blocks[index] as number) ?? 0) - density) * COST.triangle;
    }
    this.#moves += boxes.length;
    if (awake) this.#workload.addAhead(usage.mod, micros);
    else this.#workload.add(usage.mod, micros);
    return null;
  }

  #centerOf(slot: number, { center }: ColliderBox): Vec3 {
    const position = this.#table.position(slot);
    return center === ZERO ? position : vec.add(position, vec.rotate(center, this.#table.rotation(slot)));
  }

  #free(capacity: Capacity): void {
    if (capacity.waiting) this.freed.add(capacity);
  }

  #dropIfEmpty(usage: ColliderUsage, cube: CrowdCube): void {
    if (cube.load === 0 && !cube.waiting) usage.cubes.delete(cube.key);
  }
}

/** A cube's key as a hash, which V8 keeps unboxed, unlike `cubeKeyAt`. Two cubes in a billion share their capacity. */
function hashCube(size: number, point: ArrayLike<number>, at: number): number {
  let hash = size * 16;
  for (let axis = at; axis < at + 3; axis++) {
    hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) + Math.floor((point[axis] as number) / size);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  }
  return hash >> 2;
}

function addTo(counts: Map<number, number>, key: number, amount: number): void {
  const sum = (counts.get(key) ?? 0) + amount;
  if (sum > 0) counts.set(key, sum);
  else counts.delete(key);
}
