type Deaths = readonly (readonly [tick: number, count: number])[];

/** Past this many, a death joins the one before it, which then waits a little longer. */
const MOST_ENTRIES = 256;

/** A spawner's dead, until their delay has run out. It keeps when they died, so that a changed delay holds for them too. */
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

  /** Oldest first. Those before are forgotten. */
  waitingAt(tick: number): Deaths {
    while ((this.#deaths[0]?.[0] ?? Infinity) + this.#delay <= tick) this.#deaths.shift();
    return this.#deaths;
  }

  countAt(tick: number): number {
    return this.waitingAt(tick).reduce((sum, [, count]) => sum + count, 0);
  }
}
