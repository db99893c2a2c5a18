/**
 * A map for keys that count up, such as uids and touches. An entry is stored at its key's low bits, so that nearby keys
 * are nearby in memory. A `Map` would scatter them, and miss the CPU cache for each.
 */
export class SerialMap<T> {
  size = 0;

  #keys = new Float64Array(16);
  #values = new Array<T | undefined>(16).fill(undefined);
  /** Entries whose place a later one has taken. */
  readonly #displaced = new Map<number, T>();

  get(key: number): T | undefined {
    const at = key & (this.#keys.length - 1);
    const value = this.#values[at];
    if (value !== undefined && this.#keys[at] === key) return value;
    return this.#displaced.size === 0 ? undefined : this.#displaced.get(key);
  }

  /** There must be no entry with that key. */
  add(key: number, value: T): void {
    if (++this.size * 2 > this.#keys.length) this.#resize(this.#keys.length * 2);
    this.#put(key, value);
  }

  /** Returns whether it was there. */
  delete(key: number): boolean {
    const at = key & (this.#keys.length - 1);
    if (this.#values[at] !== undefined && this.#keys[at] === key) this.#values[at] = undefined;
    else if (!this.#displaced.delete(key)) return false;
    this.size--;
    return true;
  }

  /** In the order of their keys. */
  values(): T[] {
    return Array.from(this.#sortedKeys(), (key) => this.get(key) as T);
  }

  #put(key: number, value: T): void {
    const at = key & (this.#keys.length - 1);
    const before = this.#values[at];
    if (before !== undefined) this.#displaced.set(this.#keys[at] as number, before);
    this.#keys[at] = key;
    this.#values[at] = value;
  }

  #sortedKeys(): Float64Array {
    const keys = [...this.#displaced.keys()];
    for (let at = 0; at < this.#keys.length; at++) {
      if (this.#values[at] !== undefined) keys.push(this.#keys[at] as number);
    }
    return new Float64Array(keys).sort();
  }

  #resize(places: number): void {
    const [keys, values, displaced] = [this.#keys, this.#values, [...this.#displaced]];
    this.#keys = new Float64Array(places);
    this.#values = new Array<T | undefined>(places).fill(undefined);
    this.#displaced.clear();
    for (const [key, value] of displaced) this.#put(key, value);
    for (let at = 0; at < keys.length; at++) {
      if (values[at] !== undefined) this.#put(keys[at] as number, values[at] as T);
    }
  }
}
