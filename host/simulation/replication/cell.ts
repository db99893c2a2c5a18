import { SQUARE_SPAN } from "../../physics/grid.ts";
import { grown } from "../../physics/grown.ts";
import { Op, STEPS_PER_METRE } from "../../wire/packet.ts";
import type { WorldPlayer } from "../../world/player.ts";
import type { Bill } from "./tally.ts";

export const AREA_METRES = 32;

/** How far a mover may be outside its cell while it waits for that cell's turn. */
export const STRAY_METRES = 8;

/** Squares have keys from 0 up. These two keys are for areas with no position: seen by all, or by an audience. */
export const EVERYWHERE = -1;
export const PRIVATE = -2;

export const AREA_STEPS = AREA_METRES * STEPS_PER_METRE;

export function gridIndex(metres: number): number {
  return Math.floor(metres / AREA_METRES);
}

/** Along one axis: how far a point is outside the squares with this index. */
export function beyondSquare(metres: number, index: number): number {
  return Math.max(0, Math.abs(metres - (index + 0.5) * AREA_METRES) - AREA_METRES / 2);
}

/**
 * A payer is the index of the mod that bytes are charged to, or `HOST`. This is the payer of the cells that several mods
 * share. Together they get one share of a link.
 */
export const MIXED = -2;

/**
 * An entity weighs `plain`, or `text` with a label, an animation or an attachment, plus `text` for each changed part. A
 * snapshot cannot be split, so the limit on a cell's weight bounds how long it blocks a slow link.
 */
export const WEIGHT = { plain: 1, text: 4, cell: 512 } as const;

const NONE = new Int32Array(0);

/** What cells and areas know of a `Viewer`. */
export interface CellViewer {
  readonly player: WorldPlayer;
  readonly inSync: boolean;
  readonly waiting: { readonly size: number };
  readonly areas: Set<Area>;
  readonly changedCells: Cell[];
  moversInView: number;
  see(area: Area): void;
}

/** The cells that come into view together: a square of the grid, or a group of entities with no position. */
export class Area {
  readonly key: number;
  /** For a private area, the ids of the players who see it. */
  readonly audience: readonly string[] | null;
  /** For each cell of the area, each viewer either follows it or waits for its snapshot. */
  readonly viewers = new Set<CellViewer>();
  readonly cells = new Set<Cell>();
  /** Those of its cells that have movers. */
  readonly movingCells = new Set<Cell>();
  /** The cell that took the last entity, and so is likely to have room for the next. */
  latest: Cell | undefined;

  /** For a square: its corner, in position steps (see `STEPS_PER_METRE`). */
  readonly left: number;
  readonly back: number;

  constructor(key: number, audience: readonly string[] | null) {
    this.key = key;
    this.audience = audience;
    this.left = ((Math.floor(key / SQUARE_SPAN) - SQUARE_SPAN / 2) * AREA_STEPS) | 0;
    this.back = (((key % SQUARE_SPAN) - SQUARE_SPAN / 2) * AREA_STEPS) | 0;
  }

  /** How far a point on the ground is outside it. */
  distanceTo(x: number, z: number): number {
    if (this.key < 0) return 0;
    return Math.sqrt(beyondSquare(x, this.left / AREA_STEPS) ** 2 + beyondSquare(z, this.back / AREA_STEPS) ** 2);
  }

  /** Whether a point, in position steps, belongs to this area. */
  contains(x: number, z: number): boolean {
    return this.key < 0 || ((x - this.left) >>> 0 < AREA_STEPS && (z - this.back) >>> 0 < AREA_STEPS);
  }
}

/** A part of one of this send's shared buffers. */
export type Span = readonly [start: number, end: number];

/** A section with the full state of some members of a cell. */
export interface Snapshot {
  readonly bytes: Uint8Array;
  readonly bill: Bill;
  /** True if it says how long ago a member moved, and so is valid only in this send. */
  readonly isTickBound: boolean;
}

/** The members that pass from one cell to another in this send. */
export interface Crossing {
  readonly from: Cell;
  readonly to: Cell;
  /** Their indices in `to`. */
  readonly indices: number[];
  /** Their full state, for the peers that follow `to` but not `from`. */
  snapshot: Snapshot | null;
}

/**
 * The unit of replication: some entities in one area, all of one payer unless it is `MIXED`. Its changes are encoded once
 * a send, however many peers there are. A peer either follows a cell and gets every change, or waits for a snapshot.
 */
export class Cell {
  readonly id: number;
  readonly area: Area;
  readonly payer: number;
  /** The viewers that follow it. */
  readonly viewers = new Set<CellViewer>();
  /** How many viewers wait for its snapshot. */
  waiters = 0;
  /** The slot at each index, or -1. The array is replaced as it grows. */
  members = NONE;
  size = 0;

  /** The indices that have an op in the next send. */
  readonly changed: number[] = [];
  /** By index: `op + 4 * (mask or despawned)`. */
  readonly ops: number[] = [];
  /** How many members are listed as movers (see `Unsent`). */
  movers = 0;
  /** A bit for each index, set for those members. */
  #moving = NONE;
  /** One of them cannot wait for the cell's turn. */
  isUrgent = false;
  /** Its moves go out once in this many sends. */
  pace = 1;
  /** How many sends have skipped it since its last turn. */
  waited = 0;

  delta: Span | null = null;
  /** Who pays for `delta`, and how many peers have been sent it. */
  bill: Bill = [];
  copies = 0;
  /** Where `NearSearch` has its movers in this send. */
  gathered: Span | null = null;
  /** The cached snapshot of all members, until one of them changes. */
  snapshot: Snapshot | null = null;
  /** The crossings into it and out of it in this send. */
  crossings: Crossing[] = [];

  readonly #free: number[] = [];
  #vacated: number[] = [];
  /** By index. */
  readonly #payers: number[] = [];
  readonly #weights: number[] = [];
  #weight = 0;

  constructor(id: number, area: Area, payer: number) {
    this.id = id;
    this.area = area;
    this.payer = payer;
  }

  takes(payer: number, weight: number): boolean {
    return payer === this.payer && (this.size === 0 || this.#weight + weight <= WEIGHT.cell);
  }

  add(slot: number, payer: number, weight: number): number {
    const index = this.#free.pop() ?? this.#weights.length;
    if (index === this.members.length) this.members = grown(this.members, index + 8).fill(-1, index);
    this.members[index] = slot;
    this.ops[index] = Op.enter;
    if (index >> 5 >= this.#moving.length) this.#moving = grown(this.#moving, (index >> 5) + 1);
    this.#payers[index] = payer;
    this.#weights[index] = weight;
    this.#weight += weight;
    this.size++;
    this.snapshot = null;
    return index;
  }

  /** Sets a member's weight. Returns false when the member has become too heavy to stay. */
  reweigh(index: number, weight: number): boolean {
    this.#weight += weight - (this.#weights[index] as number);
    this.#weights[index] = weight;
    return this.size === 1 || this.#weight <= WEIGHT.cell;
  }

  /** The index is not reused until `endSend`, so that it means only one entity in a send. */
  remove(index: number): void {
    this.members[index] = -1;
    this.#vacated.push(index);
    this.#weight -= this.#weights[index] as number;
    this.size--;
    this.snapshot = null;
  }

  queue(index: number, op: number, detail: number): void {
    this.changed.push(index);
    this.ops[index] = op + 4 * detail;
  }

  /** Writes the indices of the movers, ascending, and returns their count. */
  listMovers(indices: Int32Array): number {
    const moving = this.#moving;
    let count = 0;
    for (let word = 0, end = moving.length; word < end; word++)
      for (let bits = moving[word] as number; bits !== 0; bits &= (bits - 1) | 0)
        indices[count++] = (word << 5) | (31 - Math.clz32(bits & ~((bits - 1) | 0)));
    return count;
  }

  /** Call only when that changes. */
  setMoving(index: number, isMoving: boolean): void {
    this.#moving[index >> 5] = (this.#moving[index >> 5] as number) ^ (1 << index);
    this.movers += isMoving ? 1 : -1;
    if (this.movers === 0) this.area.movingCells.delete(this);
    else if (this.movers === 1) this.area.movingCells.add(this);
  }

  /** Also works for a member that has left in this send. */
  payerOf(index: number): number {
    return this.#payers[index] as number;
  }

  endSend(): void {
    if (this.changed.length > 0) this.changed.length = 0;
    this.delta = null;
    this.gathered = null;
    this.copies = 0;
    if (this.crossings.length > 0) this.crossings = [];
    if (this.#vacated.length === 0) return;
    for (const index of this.#vacated) this.#free.push(index);
    this.#vacated = [];
  }
}
