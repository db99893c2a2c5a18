import type { Viewer } from "./viewer.ts";

export const CELL_METRES = 32;

/** Grid cells have keys from 0 up. These two kinds have no place. */
export const EVERYWHERE = -1;
export const PRIVATE = -2;

const GRID_SPAN = 16_384;

export function gridIndex(metres: number): number {
  return Math.floor(metres / CELL_METRES);
}

export function gridKey(column: number, row: number): number {
  return (column + GRID_SPAN / 2) * GRID_SPAN + row + GRID_SPAN / 2;
}

/** Entities that go to the same peers. Its changes are encoded once a send, however many peers there are. */
export class Cell {
  /** Its name on the wire. */
  readonly id: number;
  readonly key: number;
  /** For a private cell, the ids of the players who see it. */
  readonly audience: readonly string[] | null;
  readonly viewers = new Set<Viewer>();
  /** The slot at each index, or -1. */
  readonly members: number[] = [];
  size = 0;

  /** The indices that have an op in the next send. */
  readonly changed: number[] = [];
  /** By index: `op + 4 * (mask or despawned)`. */
  readonly ops: number[] = [];
  /** Where this send's encodings lie in the shared buffer. */
  delta: readonly [start: number, end: number] | null = null;
  whole: readonly [start: number, end: number] | null = null;

  readonly #free: number[] = [];

  constructor(id: number, key: number, audience: readonly string[] | null) {
    this.id = id;
    this.key = key;
    this.audience = audience;
  }

  add(slot: number): number {
    const index = this.#free.pop() ?? this.members.length;
    this.members[index] = slot;
    this.size++;
    return index;
  }

  /** The index is not reused until `recycle`, so that one send never has two ops for it. */
  remove(index: number): void {
    this.members[index] = -1;
    this.size--;
  }

  recycle(index: number): void {
    this.#free.push(index);
  }

  queue(index: number, op: number, detail: number): void {
    this.changed.push(index);
    this.ops[index] = op + 4 * detail;
  }
}
