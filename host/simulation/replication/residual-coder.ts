import { zigzag } from "../../wire/bits.ts";

/**
 * A block that may be coarse is made so until a mover takes no more bits than this. A coarse move spoils the next guess too,
 * so for movers that mostly keep their baseline it would save nothing.
 */
const BITS_PER_MOVE = 19;
/** A miss has fewer bits than this. */
const WIDTHS = 32;
const HIGHEST_ORDER = 15;

/** Chooses how one block's large misses are written: `count` each, and then `choose`. */
export class ResidualCoder {
  /** By axis. */
  readonly orders = new Int32Array(3);
  readonly shifts = new Int32Array(3);
  /** For each axis, how many misses have each number of bits. */
  readonly #widths = new Int32Array(3 * WIDTHS);
  #counted = 0;
  #widest = 0;

  count(residuals: Int32Array, at: number): void {
    this.#counted++;
    for (let axis = 0; axis < 3; axis++) {
      const width = 32 - Math.clz32(zigzag(residuals[at + axis] as number));
      this.#widest = Math.max(this.#widest, width);
      this.#widths[axis * WIDTHS + width] = (this.#widths[axis * WIDTHS + width] as number) + 1;
    }
  }

  /** Finds each axis's cheapest order, and then trades its lowest bits for grain while the block is too large. */
  choose(bitsSoFar: number, entries: number, maxShift: number): void {
    const { orders, shifts } = this;
    let bits = bitsSoFar + this.#chooseOrder(0) + this.#chooseOrder(1) + this.#chooseOrder(2);
    shifts.fill(0);
    for (; bits > BITS_PER_MOVE * entries; bits -= this.#counted) {
      let widest = -1;
      for (let axis = 0, order = 0; axis < 3; axis++) {
        if ((shifts[axis] as number) >= maxShift || (orders[axis] as number) <= order) continue;
        widest = axis;
        order = orders[axis] as number;
      }
      if (widest < 0) break;
      orders[widest] = (orders[widest] as number) - 1;
      shifts[widest] = (shifts[widest] as number) + 1;
    }
    this.#widths.fill(0);
    this.#counted = 0;
    this.#widest = 0;
  }

  /** Returns about how many bits the axis then takes. */
  #chooseOrder(axis: number): number {
    const widest = this.#widest;
    let least = Infinity;
    for (let order = 0; order <= Math.min(widest, HIGHEST_ORDER); order++) {
      let bits = this.#counted * (order + 1);
      for (let width = order + 1; width <= widest; width++) {
        // The order lifts a value before its width is taken, which widens all that are one bit beyond it, and few further out.
        const more = width === order + 1 ? 2 : 2 * (width - order) - 1.5;
        bits += more * (this.#widths[axis * WIDTHS + width] as number);
      }
      if (bits >= least) continue;
      least = bits;
      this.orders[axis] = order;
    }
    return least;
  }
}
