/** Sums bits by payer, for one section that several mods have a part in. */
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

  /** Divides the section's bytes among the payers by their bits, and begins anew. */
  divide(bytes: number, charge: (payer: number, bytes: number) => void): void {
    const all = this.#payers.reduce((sum, payer) => sum + (this.#bits[payer] as number), 0);
    for (const payer of this.#payers) {
      charge(payer, (bytes * (this.#bits[payer] as number)) / all);
      this.#bits[payer] = 0;
    }
    this.#payers.length = 0;
  }
}
