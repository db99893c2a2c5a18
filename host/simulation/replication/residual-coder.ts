import { zigzag } from "../../wire/bits.ts";

/**
 * Where precision may be dropped, it is dropped until a move takes at most this many bits. A coarse move also spoils the
 * next prediction, so for movers that mostly follow their baseline it would save nothing.
 */
const BITS_PER_MOVE = 14;
/** A residual has fewer bits than this. */
const WIDTHS = 32;
const AXES = [0, 1, 2];
const HIGHEST_ORDER = 15;
/** A bit of precision is kept unless dropping it saves this many bits a move. */
const LEAST_SAVING = 0.4;

/** Chooses the codes for a block's residuals (errors of prediction). Call `count` for each, then `choose`. */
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

  /** Drops low bits where that saves most, while the block is too large. Then finds each axis's cheapest order. */
  choose(otherBits: number, maxShift: number): void {
    const shifts = this.shifts.fill(0);
    const bits = AXES.map((axis) => this.#chooseOrder(axis, 0));
    const coarser = AXES.map((axis) => this.#chooseOrder(axis, 1));
    for (let all = bits.reduce((sum, each) => sum + each, otherBits); all > BITS_PER_MOVE * this.#counted; ) {
      let best = -1;
      let most = LEAST_SAVING * this.#counted;
      for (const axis of AXES) {
        const saving = (bits[axis] as number) - (coarser[axis] as number);
        if (saving <= most || shifts[axis] === maxShift) continue;
        best = axis;
        most = saving;
      }
      if (best < 0) break;
      all -= most;
      shifts[best] = (shifts[best] as number) + 1;
      bits[best] = coarser[best] as number;
      coarser[best] = this.#chooseOrder(best, (shifts[best] as number) + 1);
    }
    for (const axis of AXES) this.#chooseOrder(axis, shifts[axis] as number);
    this.#widths.fill(0);
    this.#counted = 0;
    this.#widest = 0;
  }

  /** Returns about how many bits the axis then takes. */
  #chooseOrder(axis: number, shift: number): number {
    const widest = Math.max(0, this.#widest - shift);
    let least = Infinity;
    for (let order = 0; order <= Math.min(widest, HIGHEST_ORDER); order++) {
      let bits = this.#counted * (order + 1);
      for (let width = order + 1; width <= widest; width++) {
        // A code adds 2^order to a value first. That widens every value of order + 1 bits, and few of the larger ones.
        const more = width === order + 1 ? 2 : 2 * (width - order) - 1.5;
        bits += more * (this.#widths[axis * WIDTHS + width + shift] as number);
      }
      if (bits >= least) continue;
      least = bits;
      this.orders[axis] = order;
    }
    return least;
  }
}
