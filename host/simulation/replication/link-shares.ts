/** The kinds of thing that a mod sends. Its share is divided among them, so that none of them starves the others. */
export const Lane = { notices: 0, changes: 1, views: 2, cells: 3 } as const;
const LANES = 4;

/** How far a lane may run ahead of its share. It lets a mod that sends little go at once, even when the link is full. */
const BURST_BYTES = 8 * 1024;

/** What one mod has to send in one lane. */
export interface Queue {
  readonly payer: number;
  readonly lane: number;
  /** Puts the queue's next item into the packet, and returns its size. Null when it has no more for this send. */
  take(): number | null;
}

/**
 * Shares one peer's link among mods, max-min fairly. What a lane sends is a debt, and it may send while that is under
 * `BURST_BYTES`. Each send's budget pays the mods' debts off in equal parts, and what one mod does not need goes to the others.
 */
export class LinkShares {
  /** The bytes that the link can take in each send. */
  budget = Infinity;

  /** What is left of this send's budget. */
  #left = 0;
  /** By payer, and then by lane. A payer with no debt is left out. */
  readonly #debts = new Map<number, number[]>();

  beginSend(): void {
    this.#left = this.budget;
    while (this.#payOff());
  }

  /** Takes these bytes from the budget, if nobody has a debt and they fit. Then there is nothing to share. */
  spendIfUncontested(bytes: number): boolean {
    if (this.#debts.size > 0 || bytes > this.#left) return false;
    this.#left -= bytes;
    return true;
  }

  /** Lets the queues send in turns, for as long as their shares last. Returns the queues that had to stop. */
  serve(queues: readonly Queue[]): Queue[] {
    const open = new Set(queues);
    for (let hasSent = true; hasSent || this.#payOff(); ) {
      hasSent = false;
      for (const queue of open) {
        if ((this.#debts.get(queue.payer)?.[queue.lane] ?? 0) >= BURST_BYTES) continue;
        const bytes = queue.take();
        if (bytes === null) {
          open.delete(queue);
          continue;
        }
        this.#addDebt(queue.payer, queue.lane, bytes);
        hasSent = true;
      }
    }
    return [...open];
  }

  /** Charges bytes that had to go with a mod's changes, and could not be measured before. Call after `serve`. */
  charge(payer: number, bytes: number): void {
    const paid = Math.min(bytes, this.#left);
    this.#left -= paid;
    if (paid < bytes) this.#addDebt(payer, Lane.changes, bytes - paid);
  }

  #addDebt(payer: number, lane: number, bytes: number): void {
    const debts = this.#debts.get(payer) ?? new Array<number>(LANES).fill(0);
    debts[lane] = (debts[lane] as number) + bytes;
    this.#debts.set(payer, debts);
  }

  /** One round of repayment. No part exceeds a waiting lane's debt, so every mod that waits gets the same. */
  #payOff(): boolean {
    if (this.#left < 1 || this.#debts.size === 0) return false;
    const part = Math.min(BURST_BYTES, Math.ceil(this.#left / this.#debts.size));
    for (const [payer, debts] of this.#debts) {
      this.#left = Math.max(0, this.#left - payEvenly(debts, part));
      if (debts.every((debt) => debt === 0)) this.#debts.delete(payer);
    }
    return true;
  }
}

/** Pays the lanes' debts in equal parts, and returns how much of `amount` was used. */
function payEvenly(debts: number[], amount: number): number {
  let paid = 0;
  for (let owing = LANES; owing > 0 && paid < amount; ) {
    const part = Math.ceil((amount - paid) / owing);
    owing = 0;
    for (const [lane, debt] of debts.entries()) {
      paid += Math.min(debt, part);
      debts[lane] = Math.max(0, debt - part);
      if (debt > part) owing++;
    }
  }
  return paid;
}
