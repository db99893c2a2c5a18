/** Pairs of a payer and its bytes, in one flat list. */
export type Bill = readonly number[];

/** Sums bits by payer while a section is written. */
export class Tally {
  /** By payer plus one, so that the host has a place. */
  readonly #bits: Float64Array;
  readonly #payers: number[] = [];

  constructor(mods: number) {
    this.#bits = new Float64Array(mods + 1);
  }

  /** `bits` is above 0. */
  add(payer: number, bits: number): void {
    const before = this.#bits[payer + 1] as number;
    if (before === 0) this.#payers.push(payer);
    this.#bits[payer + 1] = before + bits;
  }

  /** Divides the section's bytes, headers included, among the payers by their bits, and resets the tally. */
  divide(bytes: number): Bill {
    const bill: number[] = [];
    let all = 0;
    for (const payer of this.#payers) all += this.#bits[payer + 1] as number;
    for (const payer of this.#payers) {
      bill.push(payer, (bytes * (this.#bits[payer + 1] as number)) / all);
      this.#bits[payer + 1] = 0;
    }
    this.#payers.length = 0;
    return bill;
  }
}
