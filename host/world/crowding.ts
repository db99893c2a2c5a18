import { TRANSFORM_SIZE } from "../../sdk/abi.ts";
import { ONE, type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import { boundsAround, halfAround } from "../physics/extent.ts";
import { cubeKeyAt, cubesOf, visitCubes } from "../physics/grid.ts";
import { axesOf } from "../physics/layout.ts";
import { isTrigger } from "../physics/traits.ts";
import type { EntityTable } from "./entity-table.ts";
import { CAPACITY, type Footprint, type Patch } from "./footprint.ts";
import { type Cell, type Ledger, type Room, WIDEST } from "./ledger.ts";
import { COST, type Workload } from "./workload.ts";

/** The side of a block, in metres. Colliders are counted by block, and one that is wider than a block is large. */
const BLOCK = 16;
/** Large colliders' overlaps are counted again once about this many others have come or gone. */
const RECOUNT_AFTER = 256;
/** Rapier only notes that a plain solid might overlap something. */
const PLAIN_OVERLAP = 1 / 8;
/** In triangles a square metre. */
const DENSE = 1000;

/** The room that one instance holds. `cells` and `blocks` go with its patches. */
interface Claim {
  readonly slot: number;
  readonly ledger: Ledger;
  readonly footprint: Footprint;
  cells: Cell[];
  blocks: number[];
  overlaps: number;
  /** Where a large one was when they were counted. */
  countedAt: Vec3;
}

/**
 * Decides which instances have room for their colliders. Rapier's time grows with the pairs that overlap, and is spent
 * outside any mod's call. Pairs of one size are bounded by a grid for each size and mod; the pairs that a large collider
 * makes with everything smaller, by a census of the whole world.
 */
export class Crowding {
  /** Those that have waiters, and more room than when they were last tried. */
  readonly freed = new Set<Room>();
  /** The slots of the instances with a mesh that is too fine for bodies to rest on. */
  readonly fineMeshes = new Set<number>();

  readonly #table: EntityTable;
  readonly #workload: Workload;
  /** How many colliders, of all mods, have their centre in each block. */
  readonly #perBlock = new Map<number, number>();
  readonly #claims: (Claim | undefined)[] = [];
  /** Oldest first. */
  readonly #large = new Set<Claim>();
  readonly #withLarge = new Set<Ledger>();
  #total = 0;
  /** How many colliders have entered or left a block since the last recount. */
  #blockChanges = 0;
  #moves = 0;

  constructor(table: EntityTable, workload: Workload) {
    this.#table = table;
    this.#workload = workload;
  }

  /** Gives up what the slot held before. Returns null, or what it is short of: then it holds nothing. */
  claim(slot: number, ledger: Ledger, footprint: Footprint): Room | null {
    const before = this.#claims[slot];
    const { overlaps = 0, countedAt = ZERO } = before ?? {};
    this.release(slot);
    const { rooms, limits } = ledger;
    const widest = this.#table.archetype(slot).body === "dynamic" ? WIDEST.dynamic : WIDEST.other;
    if (!(footprint.cell <= widest)) return rooms.size;
    if (ledger.colliders + footprint.patches.length > limits.colliders) return rooms.colliders;
    if (!ledger.hasTrianglesFor(footprint)) return rooms.triangles;
    const claim: Claim = { slot, ledger, footprint, cells: [], blocks: [], overlaps, countedAt };
    this.#claims[slot] = claim;
    if (footprint.patches.some(({ isTooFine }) => isTooFine)) this.fineMeshes.add(slot);
    this.#workload.add(ledger.mod, ledger.newTriangles(footprint) * COST.newTriangle);
    ledger.count(footprint, 1);
    ledger.overlaps += overlaps;
    if (!before) this.#workload.add(ledger.mod, footprint.patches.length * COST.newCollider);
    return this.#enter(claim) ?? this.#charge(claim, false);
  }

  /** After its position or rotation has changed; `awake` when physics did that. Returns as `claim` does. */
  move(slot: number, awake = false): Room | null {
    const claim = this.#claims[slot];
    if (!claim) return null;
    if (claim.footprint.cell > BLOCK || !this.#hop(claim)) {
      this.#leaveCells(claim);
      const short = this.#enter(claim);
      if (short) return short;
    }
    return this.#charge(claim, awake);
  }

  release(slot: number): void {
    const claim = this.#claims[slot];
    if (!claim) return;
    const { ledger, footprint, blocks } = claim;
    this.#claims[slot] = undefined;
    this.fineMeshes.delete(slot);
    this.#leaveCells(claim);
    this.#register(claim, []);
    this.#large.delete(claim);
    ledger.count(footprint, -1);
    ledger.overlaps -= claim.overlaps;
    // An instance that was only being tried has freed nothing.
    if (blocks.length === 0) return;
    this.#free(ledger.rooms.colliders);
    if (footprint.triangles.size > 0) this.#free(ledger.rooms.triangles);
    if (claim.overlaps > 0) this.#free(ledger.rooms.overlaps);
  }

  /** Before each step. A large collider that others have come to lie in gives way to them, the newest first. */
  review(evict: (slot: number, short: Room) => void): void {
    if (this.#blockChanges >= RECOUNT_AFTER + this.#large.size / 2) {
      this.#blockChanges = 0;
      for (const ledger of this.#withLarge) this.#free(ledger.rooms.overlaps);
      for (const claim of this.#large) this.#recount(claim);
      for (const claim of [...this.#large].reverse()) {
        const { ledger, slot } = claim;
        if (ledger.overlaps <= ledger.limits.overlaps) continue;
        this.release(slot);
        evict(slot, ledger.rooms.overlaps);
      }
    }
    const moving = Math.min(1, this.#moves / (this.#total || 1));
    this.#moves = 0;
    if (moving > 0)
      for (const { mod, overlaps } of this.#withLarge) this.#workload.addBodies(mod, overlaps * moving * COST.overlap);
  }

  /** The slots of the large triggers that other colliders lie in. */
  busyTriggers(): number[] {
    return [...this.#large]
      .filter(({ slot, overlaps }) => overlaps > 0 && isTrigger(this.#table.archetype(slot)))
      .map(({ slot }) => slot);
  }

  /** Call when the last waiter has stopped waiting for it. */
  abandon(ledger: Ledger, room: Room): void {
    room.waiting = null;
    if (room.limit === "crowd") this.#tidy(ledger, room as Cell);
  }

  /** The common case, which allocates next to nothing. Returns false when the whole claim must be entered afresh. */
  #hop({ slot, ledger, footprint: { patches }, cells, blocks }: Claim): boolean {
    for (let index = 0; index < patches.length; index++) {
      const patch = patches[index] as Patch;
      const from = cells[index] as Cell;
      const point = patch.center === ZERO ? this.#table.transforms : this.#centerOf(slot, patch);
      const at = patch.center === ZERO ? slot * TRANSFORM_SIZE : 0;
      const key = hashCube(patch.cell, point, at);
      if (key === from.key) continue;
      const load = patch.weight + patch.surcharge;
      const known = ledger.cells.get(key);
      if (patch.density >= DENSE || (known && known.load + patch.weight > CAPACITY)) return false;
      const to = known ?? { limit: "crowd", waiting: null, key, load: 0 };
      if (!known) ledger.cells.set(key, to);
      to.load += load;
      from.load -= load;
      cells[index] = to;
      this.#free(from);
      this.#tidy(ledger, from);
      const block = cubeKeyAt(point, at, BLOCK);
      if (block === blocks[index]) continue;
      this.#countInBlock(blocks[index] as number, -1);
      this.#countInBlock(block, 1);
      blocks[index] = block;
    }
    return true;
  }

  #enter(claim: Claim): Room | null {
    const { slot, ledger } = claim;
    const { patches, cell: widest } = claim.footprint;
    const centers = patches.map((patch) => this.#centerOf(slot, patch));
    let full: Cell | null = null;
    const cells = patches.map((patch, index) => {
      const key = hashCube(patch.cell, centers[index] as Vec3, 0);
      const cell = ledger.cells.get(key) ?? { limit: "crowd", waiting: null, key, load: 0 };
      if (cell.load === 0) ledger.cells.set(key, cell);
      cell.load += patch.weight;
      if (cell.load > CAPACITY) full ??= cell;
      return cell;
    });
    if (!full && widest > BLOCK) this.#recount(claim);
    const short = full ?? (ledger.overlaps > ledger.limits.overlaps && widest > BLOCK ? ledger.rooms.overlaps : null);
    for (const [index, cell] of cells.entries()) {
      const { weight, surcharge } = patches[index] as Patch;
      cell.load += short ? -weight : surcharge;
      if (short && cell !== short) this.#tidy(ledger, cell);
    }
    if (short) {
      this.release(slot);
      return short;
    }
    claim.cells = cells;
    const blocks = centers.map((center) => cubeKeyAt(center, 0, BLOCK));
    this.#register(claim, blocks);
    if (widest > BLOCK) this.#large.add(claim);
    return null;
  }

  #leaveCells(claim: Claim): void {
    for (const [index, cell] of claim.cells.entries()) {
      const { weight, surcharge } = claim.footprint.patches[index] as Patch;
      cell.load -= weight + surcharge;
      this.#free(cell);
      this.#tidy(claim.ledger, cell);
    }
    claim.cells = [];
  }

  #register(claim: Claim, blocks: number[]): void {
    const { dense } = claim.ledger;
    const count = (block: number | undefined, density: number, sign: 1 | -1): void => {
      if (block === undefined) return;
      this.#countInBlock(block, sign);
      if (density >= DENSE) addTo(dense, block, sign * density);
    };
    for (const [index, { density }] of claim.footprint.patches.entries()) {
      if (blocks[index] === claim.blocks[index]) continue;
      count(claim.blocks[index], density, -1);
      count(blocks[index], density, 1);
    }
    claim.blocks = blocks;
  }

  #countInBlock(block: number, sign: 1 | -1): void {
    addTo(this.#perBlock, block, sign);
    this.#total += sign;
    this.#blockChanges++;
  }

  #recount(claim: Claim): void {
    const { slot, ledger, footprint } = claim;
    const position = this.#table.position(slot);
    const axes = axesOf(this.#table.rotation(slot), ONE);
    let overlaps = 0;
    for (const patch of footprint.patches) {
      if (patch.cell <= BLOCK) continue;
      const bounds = boundsAround(this.#centerOf(slot, patch), halfAround(axes, patch.half));
      visitCubes(this.#perBlock, cubesOf(bounds, 0, BLOCK), null, (count) => {
        overlaps += count;
      });
    }
    if (!footprint.active) overlaps = Math.floor(overlaps * PLAIN_OVERLAP);
    ledger.overlaps += overlaps - claim.overlaps;
    this.#withLarge.add(ledger);
    if (ledger.overlaps <= ledger.limits.overlaps) {
      const kept = claim.overlaps * Math.max(0, 1 - (2 * vec.distance(position, claim.countedAt)) / footprint.cell);
      this.#workload.add(ledger.mod, Math.max(0, overlaps - kept) * COST.newOverlap);
    }
    claim.overlaps = overlaps;
    claim.countedAt = position;
  }

  #charge({ ledger, footprint: { patches, active }, cells, blocks, overlaps }: Claim, awake: boolean): null {
    let micros = overlaps * COST.overlap + (awake ? COST.awake : 0);
    for (let index = 0; index < patches.length; index++) {
      const { weight, surcharge, density } = patches[index] as Patch;
      const own = weight + surcharge;
      micros += COST.move + own * ((cells[index] as Cell).load - own) * COST.crowd;
      if (active && ledger.dense.size > 0)
        micros += Math.max(0, (ledger.dense.get(blocks[index] as number) ?? 0) - density) * COST.triangle;
    }
    this.#moves += patches.length;
    if (awake) this.#workload.addAhead(ledger.mod, micros);
    else this.#workload.add(ledger.mod, micros);
    return null;
  }

  #centerOf(slot: number, { center }: Patch): Vec3 {
    const position = this.#table.position(slot);
    return center === ZERO ? position : vec.add(position, vec.rotate(center, this.#table.rotation(slot)));
  }

  #free(room: Room): void {
    if (room.waiting) this.freed.add(room);
  }

  #tidy(ledger: Ledger, cell: Cell): void {
    if (cell.load === 0 && !cell.waiting) ledger.cells.delete(cell.key);
  }
}

/** A hash, small enough for V8 to keep unboxed. Two cubes in a billion share one, and with it their room. */
function hashCube(cell: number, point: ArrayLike<number>, at: number): number {
  let hash = cell * 16;
  for (let axis = at; axis < at + 3; axis++) {
    hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) + Math.floor((point[axis] as number) / cell);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  }
  return hash >> 2;
}

function addTo(counts: Map<number, number>, key: number, amount: number): void {
  const sum = (counts.get(key) ?? 0) + amount;
  if (sum > 0) counts.set(key, sum);
  else counts.delete(key);
}
