/** Pairs of a payer and its bytes, in one flat list. */
export type Bill = readonly number[];

/** Sums bits by payer while a section is written. */
export class Tally {
  /** By payer plus one, so that the host has a place. */
  readonly #bits: Float64Array;
  /** The first `#count` have bits. */
  readonly #payers: Int32Array;
  #count = 0;

  constructor(mods: number) {
    this.#bits = new Float64Array(mods + 1);
    this.#payers = new Int32Array(mods + 1);
  }

  /** `bits` is above 0. */
  add(payer: number, bits: number): void {
    const before = this.#bits[payer + 1] as number;
    if (before === 0) this.#payers[this.#count++] = payer;
    this.#bits[payer + 1] = before + bits;
  }

  /** Divides the section's bytes, headers included, among the payers by their bits, and resets the tally. */
  divide(bytes: number): Bill {
    const bill = new Array<number>(2 * this.#count);
    let all = 0;
    for (let place = 0; place < this.#count; place++) all += this.#bits[(this.#payers[place] as number) + 1] as number;
    for (let place = 0; place < this.#count; place++) {
      const payer = this.#payers[place] as number;
      bill[2 * place] = payer;
      bill[2 * place + 1] = (bytes * (this.#bits[payer + 1] as number)) / all;
      this.#bits[payer + 1] = 0;
    }
    this.#count = 0;
    return bill;
  }
}
