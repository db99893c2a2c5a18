import { Wrote } from "../../sdk/abi.ts";
import { LOOK_FIELDS } from "../../sdk/fields.ts";
import { grown } from "../physics/grown.ts";

/** What happened to an entity, as bits. There is room for 31, which a test checks. */
export const Change = {
  ...Wrote,
  parts: 8,
  spawned: 16,
  despawned: 32,
  /** `Entity.ensure` has placed it, so its transform is sent whatever its replication class. */
  placed: 64,
  /** The first look field; the others follow in their table's order. */
  look: 128,
  audience: 128 << LOOK_FIELDS.length,
  /** Something that is saved but never sent. */
  private: 256 << LOOK_FIELDS.length,
} as const;

/** The changes that leave an entity's shape as it is. */
export const MOVES = Change.position | Change.rotation;
export const TRANSFORM_CHANGES = Change.position | Change.rotation | Change.scale;
export const LOOK_CHANGES = Change.audience - Change.look;

const NO_SLOTS = new Int32Array(0);

/** The slots that have changed and how, so that work is done for those alone. */
export class ChangeList {
  /** The bits of all the changes together. */
  kinds = 0;

  #order = new Int32Array(256);
  #count = 0;
  #bits = new Int32Array(256);

  /**
   * Each slot once, in the order of its first change. It is not a copy: `clear` invalidates it. Later changes are not in
   * it.
   */
  get slots(): Int32Array {
    return this.#count === 0 ? NO_SLOTS : this.#order.subarray(0, this.#count);
  }

  /** By slot. It is not a copy, and is replaced as it grows. */
  get bits(): Int32Array {
    return this.#bits;
  }

  mark(slot: number, bits: number): void {
    if (slot >= this.#bits.length) this.#grow(slot + 1);
    const before = this.#bits[slot] as number;
    if (before === 0 && bits !== 0) this.#order[this.#count++] = slot;
    this.#bits[slot] = before | bits;
    this.kinds |= bits;
  }

  /** As `mark` for each, but faster. `bits` is not 0. */
  markAll(slots: Int32Array, bits: number): void {
    const marks = this.#bits;
    const order = this.#order;
    const { length } = slots;
    let count = this.#count;
    let at = 0;
    // With no call in it, the loop keeps the arrays' bounds in registers.
    for (; at < length && (slots[at] as number) < marks.length; at++) {
      const slot = slots[at] as number;
      const before = marks[slot] as number;
      if (before === 0) order[count++] = slot;
      marks[slot] = before | bits;
    }
    this.#count = count;
    if (at > 0) this.kinds |= bits;
    for (; at < length; at++) this.mark(slots[at] as number, bits);
  }

  /** Marks all that the other list has. */
  absorb(other: ChangeList): void {
    if (other.#bits.length > this.#bits.length) this.#grow(other.#bits.length);
    const marks = this.#bits;
    const order = this.#order;
    const slots = other.#order;
    const theirs = other.#bits;
    let count = this.#count;
    for (let at = 0, end = other.#count; at < end; at++) {
      const slot = slots[at] as number;
      const before = marks[slot] as number;
      if (before === 0) order[count++] = slot;
      marks[slot] = before | (theirs[slot] as number);
    }
    this.#count = count;
    this.kinds |= other.kinds;
  }

  of(slot: number): number {
    return this.#bits[slot] ?? 0;
  }

  clear(): void {
    // Filling is many times faster for each slot than picking them out.
    if (this.#count > this.#bits.length / 32) this.#bits.fill(0);
    else for (let at = 0; at < this.#count; at++) this.#bits[this.#order[at] as number] = 0;
    this.#count = 0;
    this.kinds = 0;
  }

  #grow(slots: number): void {
    this.#bits = grown(this.#bits, slots);
    this.#order = grown(this.#order, this.#bits.length);
  }
}
