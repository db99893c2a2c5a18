import { zigzag } from "../../wire/bits.ts";

/**
 * Where precision may be dropped, it is dropped until a move takes at most this many bits. A coarse move also spoils the
 * next prediction, so for movers that mostly follow their baseline it would save nothing.
 */
const BITS_PER_MOVE = 19;
/** A residual has fewer bits than this. */
const WIDTHS = 32;
const HIGHEST_ORDER = 15;

/** Chooses the codes for a block's large residuals (errors of prediction). Call `count` for each, then `choose`. */
export class ResidualCoder {
  /** By axis: the order of the code (see `BitWriter`), and how many low bits are dropped. */
  readonly orders = new Int32Array(3);
  readonly shifts = new Int32Array(3);
  /** For each axis, how many residuals have each number of bits. */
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

  /** Finds each axis's cheapest order, and then drops low bits while the block is too large. */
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
        // A code adds 2^order to a value first. That widens every value of order + 1 bits, and few of the larger ones.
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
