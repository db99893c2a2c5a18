import {
  PAGE_BYTES,
  PAGE_ROWS,
  PAGE_WROTE_OFFSET,
  POSITION,
  ROTATION,
  SCALE,
  TRANSFORM_SIZE,
  Wrote,
} from "../../sdk/abi.ts";
import { MAX_COORDINATE, MAX_SCALE } from "../../sdk/checks.ts";
import { Flag } from "../world/entity-table.ts";
import type { World } from "../world/world.ts";

interface Page {
  readonly memory: SharedArrayBuffer;
  readonly transforms: Float64Array;
  readonly wrote: Uint8Array;
  /** The same bytes, to skip four clean rows at a time. */
  readonly wroteWords: Uint32Array;
  /** Not shared with the isolate: the slot of each row's entity, or -1. */
  readonly slots: Int32Array;
}

const ALL_PARTS = Wrote.position | Wrote.rotation | Wrote.scale;
// V8 folds a module's own constants into its code, but reads an import again at each use.
const [ROWS, STRIDE, LIMIT, ONLY_POSITION] = [PAGE_ROWS, TRANSFORM_SIZE, MAX_COORDINATE, Wrote.position];
const { moved: MOVED, attached: ATTACHED, physical: PHYSICAL } = Flag;
/** The slots that one run of rows has moved, and the physical ones among them. */
const MOVED_SLOTS = new Int32Array(ROWS);
const PHYSICAL_SLOTS = new Int32Array(ROWS);

/** The host's side of one isolate's shared rows. The isolate can write anything into them, so every read is checked. */
export class RowPages {
  readonly #world: World;
  readonly #mod: number;
  readonly #maxPages: number;
  readonly #pages: Page[] = [];
  readonly #rowsBySlot = new Map<number, number>();

  constructor(world: World, mod: number, entityLimit: number) {
    this.#world = world;
    this.#mod = mod;
    this.#maxPages = RowPages.pagesFor(entityLimit);
  }

  /** Twice the limit, because a row that is freed in a call is not reused within it. */
  static pagesFor(entityLimit: number): number {
    return Math.ceil((entityLimit * 2) / PAGE_ROWS);
  }

  /** A page's memory. Undefined unless the page exists, or is the next one and within the limit. */
  memoryOf(index: number): SharedArrayBuffer | undefined {
    if (index === this.#pages.length && index < this.#maxPages) this.#addPage();
    return this.#pages[index]?.memory;
  }

  /** For a new isolate: gives the entity the next row, and fills it. */
  adopt(slot: number): number {
    const row = this.#rowsBySlot.size;
    if (row === this.#pages.length * PAGE_ROWS) this.#addPage();
    this.#bind(row, slot);
    this.refill(slot);
    return row;
  }

  /** Spawns with the row's transform, and returns the slot. Throws if the row is taken, or holds no transform. */
  spawn(row: number, archetype: number, uid: number): number {
    const page = this.#pages[Math.floor(row / PAGE_ROWS)];
    const at = (row % PAGE_ROWS) * TRANSFORM_SIZE;
    if (page?.slots[row % PAGE_ROWS] !== -1) throw new RangeError(`row ${row} is not free`);
    if (!isValid(page.transforms, at, ALL_PARTS)) throw new RangeError("a new entity's transform is not valid");
    const slot = this.#world.spawn(archetype, this.#mod, page.transforms, at, uid);
    this.#bind(row, slot);
    return slot;
  }

  /** Call when the row's entity has been despawned. */
  unbind(slot: number): void {
    const row = this.#rowsBySlot.get(slot);
    if (row === undefined) return;
    this.#rowsBySlot.delete(slot);
    this.#pageOf(row).slots[row % PAGE_ROWS] = -1;
  }

  /** Copies the entity's transform into its row. Call when something other than its owner has moved it. */
  refill(slot: number): void {
    const row = this.#rowsBySlot.get(slot);
    if (row === undefined) return;
    const from = this.#world.table.transforms;
    const to = this.#pageOf(row).transforms;
    const at = (row % PAGE_ROWS) * TRANSFORM_SIZE;
    for (let part = 0; part < TRANSFORM_SIZE; part++) to[at + part] = from[slot * TRANSFORM_SIZE + part] as number;
  }

  /** Applies the rows that the call wrote. Returns how many held something that is not a transform. */
  commit(): number {
    let refused = 0;
    for (const page of this.#pages) {
      if (page.wrote[PAGE_ROWS] === 0) continue;
      for (let index = this.#takePositions(page, 0); index < PAGE_ROWS; index = this.#takePositions(page, index + 1)) {
        const parts = (page.wrote[index] as number) & ALL_PARTS;
        if (!this.#commitRow(page.transforms, index * TRANSFORM_SIZE, page.slots[index] as number, parts)) refused++;
      }
      page.wrote.fill(0);
    }
    return refused;
  }

  /** The fast path: commits rows from `first` on while only a valid position has changed. Returns where it stopped. */
  #takePositions({ transforms: rows, wrote, wroteWords, slots }: Page, first: number): number {
    const { transforms, flags } = this.#world.table;
    let count = 0;
    let physicals = 0;
    let index = first;
    // `Math.imul` and `| 0` spare V8 a check for overflow.
    for (; index < ROWS; index = (index + 1) | 0) {
      const parts = wrote[index];
      if (parts === 0) {
        while ((index & 3) === 3 && index < ROWS - 1 && wroteWords[(index + 1) >> 2] === 0) index += 4;
        continue;
      }
      const slot = slots[index] as number;
      if (slot < 0) continue;
      const flag = flags[slot] as number;
      if (parts !== ONLY_POSITION || (flag & (MOVED | ATTACHED)) !== MOVED) break;
      const at = Math.imul(index, STRIDE);
      const x = rows[at] as number;
      const y = rows[(at + 1) | 0] as number;
      const z = rows[(at + 2) | 0] as number;
      if (!(Math.abs(x) <= LIMIT && Math.abs(y) <= LIMIT && Math.abs(z) <= LIMIT)) break;
      const to = Math.imul(slot, STRIDE);
      if (transforms[to] !== x || transforms[(to + 1) | 0] !== y || transforms[(to + 2) | 0] !== z) {
        MOVED_SLOTS[count++] = slot;
        if (flag & PHYSICAL) PHYSICAL_SLOTS[physicals++] = slot;
      }
      transforms[to] = x;
      transforms[(to + 1) | 0] = y;
      transforms[(to + 2) | 0] = z;
    }
    if (count > 0) this.#world.movedByOwner(MOVED_SLOTS.subarray(0, count), PHYSICAL_SLOTS.subarray(0, physicals));
    return index;
  }

  #commitRow(row: Float64Array, at: number, slot: number, parts: number): boolean {
    const { table } = this.#world;
    const valid = isValid(row, at, parts);
    if (!valid || table.fields[slot]?.attachment) {
      // An attached entity's position and rotation come from its holder.
      if (valid && parts & Wrote.scale) this.#take(row, at, slot, Wrote.scale);
      this.refill(slot);
    } else this.#take(row, at, slot, parts);
    return valid;
  }

  #take(row: Float64Array, at: number, slot: number, parts: number): void {
    const { transforms } = this.#world.table;
    const to = slot * TRANSFORM_SIZE;
    let changes = 0;
    if (parts & Wrote.position && copy(row, at + POSITION, transforms, to + POSITION, 3)) changes |= Wrote.position;
    if (parts & Wrote.rotation && copy(row, at + ROTATION, transforms, to + ROTATION, 4)) changes |= Wrote.rotation;
    if (parts & Wrote.scale && copy(row, at + SCALE, transforms, to + SCALE, 3)) changes |= Wrote.scale;
    if (changes !== 0) this.#world.moved(slot, changes, this.#mod);
  }

  #bind(row: number, slot: number): void {
    this.#rowsBySlot.set(slot, row);
    this.#pageOf(row).slots[row % PAGE_ROWS] = slot;
  }

  #pageOf(row: number): Page {
    return this.#pages[Math.floor(row / PAGE_ROWS)] as Page;
  }

  #addPage(): void {
    const memory = new SharedArrayBuffer(PAGE_BYTES);
    this.#pages.push({
      memory,
      transforms: new Float64Array(memory, 0, PAGE_ROWS * TRANSFORM_SIZE),
      wrote: new Uint8Array(memory, PAGE_WROTE_OFFSET, PAGE_ROWS + 1),
      wroteWords: new Uint32Array(memory, PAGE_WROTE_OFFSET, PAGE_ROWS / 4),
      slots: new Int32Array(PAGE_ROWS).fill(-1),
    });
  }
}

/** Rejects NaN too, since every comparison with it is false. */
function isValid(row: Float64Array, at: number, parts: number): boolean {
  if (parts & Wrote.position && !allWithin(row, at + POSITION, MAX_COORDINATE)) return false;
  if (parts & Wrote.scale && !allWithin(row, at + SCALE, MAX_SCALE)) return false;
  if (!(parts & Wrote.rotation)) return true;
  let squared = 0;
  for (let part = at + ROTATION; part < at + ROTATION + 4; part++) squared += (row[part] as number) ** 2;
  return Math.abs(squared - 1) < 1e-3;
}

function allWithin(row: Float64Array, at: number, limit: number): boolean {
  return (
    Math.abs(row[at] as number) <= limit &&
    Math.abs(row[at + 1] as number) <= limit &&
    Math.abs(row[at + 2] as number) <= limit
  );
}

/** Returns whether anything differed. */
function copy(from: Float64Array, start: number, to: Float64Array, at: number, count: number): boolean {
  let differed = false;
  for (let part = 0; part < count; part++) {
    const value = from[start + part] as number;
    differed ||= to[at + part] !== value;
    to[at + part] = value;
  }
  return differed;
}
