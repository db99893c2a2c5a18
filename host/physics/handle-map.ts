/**
 * A map keyed by Rapier's handles. A handle is an arena index and a generation, packed into the bits of a float, which a
 * `Map` is slow to hash. This class uses the index into arrays instead.
 */
export class HandleMap<T> {
  readonly #float = new Float64Array(1);
  readonly #words = new Int32Array(this.#float.buffer);
  readonly #generations: number[] = [];
  readonly #values: (T | undefined)[] = [];
  /** Entries whose index Rapier has reused before they were deleted here. */
  readonly #displaced = new Map<number, T>();

  get(handle: number): T | undefined {
    const index = this.#indexOf(handle);
    return this.#generations[index] === this.#words[1] ? this.#values[index] : this.#displaced.get(handle);
  }

  /** `handle` must be new. */
  add(handle: number, value: T): void {
    const index = this.#indexOf(handle);
    const generation = this.#words[1] as number;
    while (this.#values.length <= index) {
      this.#values.push(undefined);
      this.#generations.push(-1);
    }
    const before = this.#values[index];
    if (before !== undefined) {
      this.#words[1] = this.#generations[index] as number;
      this.#displaced.set(this.#float[0] as number, before);
    }
    this.#generations[index] = generation;
    this.#values[index] = value;
  }

  delete(handle: number): void {
    const index = this.#indexOf(handle);
    if (this.#generations[index] === this.#words[1]) this.#values[index] = undefined;
    else this.#displaced.delete(handle);
  }

  /** Leaves the generation in the second word. */
  #indexOf(handle: number): number {
    this.#float[0] = handle;
    return this.#words[0] as number;
  }
}
