/** Whose some bytes are: a payer and its bytes, and then the next. */
export type Bill = readonly number[];

/** Sums bits by payer while a section is written. */
export class Tally {
  readonly #bits: Float64Array;
  readonly #payers: number[] = [];

  constructor(payers: number) {
    this.#bits = new Float64Array(payers);
  }

  /** `bits` is above 0. */
  add(payer: number, bits: number): void {
    const before = this.#bits[payer] as number;
    if (before === 0) this.#payers.push(payer);
    this.#bits[payer] = before + bits;
  }

  /** Divides the section's bytes, headers and all, among the payers by their bits, and begins anew. */
  divide(bytes: number): Bill {
    const bill: number[] = [];
    let all = 0;
    for (const payer of this.#payers) all += this.#bits[payer] as number;
    for (const payer of this.#payers) {
      bill.push(payer, (bytes * (this.#bits[payer] as number)) / all);
      this.#bits[payer] = 0;
    }
    this.#payers.length = 0;
    return bill;
  }
}
