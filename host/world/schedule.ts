/** Things that fall due on a tick. A tick costs only what is due on it. */
export class Schedule<Key> {
  readonly #dueAt = new Map<Key, number>();
  readonly #byTick = new Map<number, Set<Key>>();

  /** Replaces the key's earlier time; null takes it off. */
  set(key: Key, tick: number | null): void {
    const before = this.#dueAt.get(key);
    const others = before === undefined ? undefined : this.#byTick.get(before);
    if (others?.delete(key) && others.size === 0) this.#byTick.delete(before as number);
    this.#dueAt.delete(key);
    if (tick === null) return;
    this.#dueAt.set(key, tick);
    this.#byTick.set(tick, (this.#byTick.get(tick) ?? new Set<Key>()).add(key));
  }

  /** Takes off and returns what is due on exactly this tick, in the order in which it was set. */
  take(tick: number): Key[] {
    const due = [...(this.#byTick.get(tick) ?? [])];
    for (const key of due) this.set(key, null);
    return due;
  }

  /** The earliest tick on which anything is due, or Infinity. */
  get first(): number {
    let first = Infinity;
    for (const tick of this.#byTick.keys()) first = Math.min(first, tick);
    return first;
  }

  hasDue(tick: number): boolean {
    return this.#byTick.has(tick);
  }
}
