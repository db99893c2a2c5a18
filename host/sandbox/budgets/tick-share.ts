import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";

/** The most credit and the most debt, in ticks of the allowance. */
const CREDIT = { most: 10, least: -10 * TICKS_PER_SECOND } as const;

/** One kind of a mod's work, and how much of each tick it may take while the session is late. */
export class TickShare {
  /** In milliseconds a tick; Infinity unless it is limited. */
  allowance = Infinity;
  /** The milliseconds that the work would take in a tick with no limit, as of the last review. */
  demandMs = 0;

  #credit = 0;
  #pendingMs = 0;
  /** Totals since the last review, over the ticks that began without debt. */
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

  /** A negative amount refunds time that another mod caused. */
  spend(ms: number): void {
    this.#pendingMs += ms;
  }

  /** Returns the time spent in this tick. */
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

  /** `ticks` have passed since the last review. Those without a call of `endTick` took no time. */
  review(ticks: number): void {
    const free = this.isLimited ? this.#free.ticks : ticks;
    if (free > 0) this.demandMs = this.#free.ms / free;
    this.#free.ms = 0;
    this.#free.ticks = 0;
  }

  /** A new limit begins with full credit, so that a one-time cost never holds the mod back. */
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
