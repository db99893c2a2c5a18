/** A binary heap, with the lowest key first. An item may be in it several times. */
export class OpenList<Item> {
  readonly #items: Item[] = [];
  readonly #keys: number[] = [];

  get lowestKey(): number {
    return this.#keys.length > 0 ? (this.#keys[0] as number) : Infinity;
  }

  push(item: Item, key: number): void {
    let at = this.#keys.length;
    for (let parent = (at - 1) >> 1; at > 0 && (this.#keys[parent] as number) > key; parent = (at - 1) >> 1) {
      this.#put(at, this.#items[parent] as Item, this.#keys[parent] as number);
      at = parent;
    }
    this.#put(at, item, key);
  }

  pop(): Item | undefined {
    const keys = this.#keys;
    const first = this.#items[0];
    const item = this.#items.pop() as Item;
    const key = keys.pop() as number;
    if (keys.length === 0) return first;
    let at = 0;
    for (let child = 1; child < keys.length; child = 2 * at + 1) {
      if (child + 1 < keys.length && (keys[child + 1] as number) < (keys[child] as number)) child++;
      if ((keys[child] as number) >= key) break;
      this.#put(at, this.#items[child] as Item, keys[child] as number);
      at = child;
    }
    this.#put(at, item, key);
    return first;
  }

  #put(at: number, item: Item, key: number): void {
    this.#items[at] = item;
    this.#keys[at] = key;
  }
}
