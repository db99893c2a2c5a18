type Deaths = readonly (readonly [tick: number, count: number])[];

/** Past this many entries, a death is merged into the last one, which then waits a little longer. */
const MOST_ENTRIES = 256;

/** A spawner's deaths whose respawn delay has not passed. It stores their ticks, so an edited delay applies to them. */
export class Respawns {
  readonly #delay: number;
  readonly #deaths: Deaths[number][];

  constructor(delay: number, deaths: Deaths) {
    this.#delay = delay;
    this.#deaths = [...deaths];
  }

  add(tick: number): void {
    const joins = this.#deaths.at(-1)?.[0] === tick || this.waitingAt(tick).length >= MOST_ENTRIES;
    this.#deaths.push([tick, 1 + (joins ? (this.#deaths.pop()?.[1] ?? 0) : 0)]);
  }

  /** The deaths that are still waiting, oldest first. Expired ones are dropped. */
  waitingAt(tick: number): Deaths {
    while ((this.#deaths[0]?.[0] ?? Infinity) + this.#delay <= tick) this.#deaths.shift();
    return this.#deaths;
  }

  countAt(tick: number): number {
    return this.waitingAt(tick).reduce((sum, [, count]) => sum + count, 0);
  }
}
