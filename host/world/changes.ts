import { Wrote } from "../../sdk/abi.ts";
import { LOOK_FIELDS } from "../../sdk/fields.ts";

/** What happened to an entity, as bits. */
export const Change = {
  ...Wrote,
  parts: 8,
  spawned: 16,
  despawned: 32,
  /** Its transform is its rightful place, and travels whatever its replication class. */
  placed: 64,
  /** The first look field; the others follow in their table's order. */
  look: 128,
  audience: 128 << LOOK_FIELDS.length,
  /** Something that is saved but never sent. */
  private: 256 << LOOK_FIELDS.length,
} as const;

export const TRANSFORM_CHANGES = Change.position | Change.rotation | Change.scale;
export const LOOK_CHANGES = Change.audience - Change.look;

/** The slots that have changed and how, so that work is done for those alone. */
export class ChangeList {
  /** Each once, in the order of its first change. */
  readonly slots: number[] = [];
  #bits = new Uint16Array(256);

  mark(slot: number, bits: number): void {
    if (slot >= this.#bits.length) this.#bits = grown(this.#bits, slot + 1);
    const before = this.#bits[slot] as number;
    if (before === 0) this.slots.push(slot);
    this.#bits[slot] = before | bits;
  }

  of(slot: number): number {
    return this.#bits[slot] ?? 0;
  }

  clear(): void {
    for (const slot of this.slots) this.#bits[slot] = 0;
    this.slots.length = 0;
  }
}

type Column = Float64Array | Int32Array | Int16Array | Uint16Array | Uint8Array;

/** A copy with room for at least `length` numbers. It doubles, so that growing stays linear. */
export function grown<T extends Column>(column: T, length: number): T {
  const larger = new (column.constructor as new (length: number) => T)(Math.max(length, column.length * 2));
  larger.set(column);
  return larger;
}
