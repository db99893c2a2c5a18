import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";

/** In ticks of its allowance: the most that it can save, and the most that it can owe. */
const CREDIT = { most: 10, least: -10 * TICKS_PER_SECOND } as const;

/** One kind of a mod's work, and how much of each tick it may take while the session is late. */
export class TickShare {
  /** In milliseconds a tick; Infinity unless it is limited. */
  allowance = Infinity;
  /** What it would take in a tick if nothing held it back, as of the last review. */
  wants = 0;

  #credit = 0;
  #pendingMs = 0;
  /** Since the last review, in the ticks that it began free of debt. */
  readonly #free = { ms: 0, ticks: 0 };

  get isLimited(): boolean {
    return this.allowance !== Infinity;
  }

  get isInDebt(): boolean {
    return this.#credit < 0;
  }

  get isFull(): boolean {
    return this.#credit >= this.allowance * CREDIT.most;
  }

  /** A negative amount takes back what turns out to be another mod's doing. */
  spend(ms: number): void {
    this.#pendingMs += ms;
  }

  /** Returns what it has taken in this tick. */
  endTick(): number {
    const ms = Math.max(0, this.#pendingMs);
    this.#pendingMs = 0;
    if (!this.isInDebt) {
      this.#free.ms += ms;
      this.#free.ticks++;
    }
    if (this.isLimited) this.#setCredit(this.#credit + this.allowance - ms);
    return ms;
  }

  /** `ticks` have passed since the last review. In those that it was not told of, it took nothing. */
  review(ticks: number): void {
    const free = this.isLimited ? this.#free.ticks : ticks;
    if (free > 0) this.wants = this.#free.ms / free;
    this.#free.ms = 0;
    this.#free.ticks = 0;
  }

  /** It begins with credit, so that a cost which does not come again is never held against it. */
  limit(allowance: number): void {
    const credit = this.isLimited ? this.#credit : Infinity;
    this.allowance = allowance;
    if (this.isLimited) this.#setCredit(credit);
    else this.#credit = 0;
  }

  useUpCredit(): void {
    this.#credit = 0;
  }

  #setCredit(credit: number): void {
    this.#credit = Math.max(this.allowance * CREDIT.least, Math.min(this.allowance * CREDIT.most, credit));
  }
}
