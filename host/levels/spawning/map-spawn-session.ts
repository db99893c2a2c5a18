import { destroyThing, type ErrorListener, logError } from "../teardown.ts";

/** What one spawn made, by the ids that the editor gave. It owns those things. */
export class MapSpawnSession<Thing = unknown> {
  readonly #things: Map<string, Thing>;
  readonly #onError: ErrorListener;
  #destroyed = false;

  /** A spawner makes these. `things` is in the order of spawning. */
  constructor(things: Iterable<readonly [string, Thing]>, onError: ErrorListener = logError) {
    this.#things = new Map(things);
    this.#onError = onError;
  }

  get size(): number {
    return this.#things.size;
  }

  /** In the order of spawning. */
  get objects(): Thing[] {
    return [...this.#things.values()];
  }

  get destroyed(): boolean {
    return this.#destroyed;
  }

  /** Nothing for an object that was ignored, or whose factory returned null. */
  get(id: string): Thing | undefined {
    return this.#things.get(id);
  }

  has(id: string): boolean {
    return this.#things.has(id);
  }

  /** Pairs of an id and its thing, in the order of spawning. */
  [Symbol.iterator](): IterableIterator<[string, Thing]> {
    return this.#things.entries();
  }

  /** Destroys each thing once, the last first, while those before it can still be looked up. It never throws. */
  destroy(): void {
    if (this.#destroyed) return;
    this.#destroyed = true;
    // Several objects can share one thing. It is destroyed with the first of them, which goes last.
    const newestFirst = [...this.#things].reverse();
    const firstIds = new Map(newestFirst.map(([id, thing]) => [thing, id]));
    for (const [id, thing] of newestFirst) {
      this.#things.delete(id);
      if (firstIds.get(thing) === id) destroyThing(thing, this.#onError);
    }
  }
}
