import type { Cell } from "./cell.ts";

export interface Wait {
  readonly cell: Cell;
  /** Whose share the snapshot is sent on. */
  readonly payer: number;
  /** The tick when the wait began, plus one for each metre to the cell: near cells go first, and none waits for ever. */
  readonly due: number;
  /** The peer holds an outdated copy of the cell, or of some of its members. */
  isHeld: boolean;
}

/** The cells in one peer's view that it does not follow. Each is sent as a snapshot in its turn. */
export class WaitingCells {
  readonly #waits = new Map<Cell, Wait>();
  /** By payer, with the next at the end once sorted. It may still list waits that have ended. */
  readonly #queues = new Map<number, { waits: Wait[]; count: number; isSorted: boolean }>();

  get size(): number {
    return this.#waits.size;
  }

  get payers(): number[] {
    return [...this.#queues.keys()];
  }

  of(cell: Cell): Wait | undefined {
    return this.#waits.get(cell);
  }

  add(wait: Wait): void {
    const { cell, payer } = wait;
    const queue = this.#queues.get(payer) ?? { waits: [], count: 0, isSorted: false };
    if (queue.waits.length > 2 * queue.count) queue.waits = queue.waits.filter((each) => this.of(each.cell) === each);
    queue.waits.push(wait);
    queue.count++;
    queue.isSorted = false;
    this.#queues.set(payer, queue);
    this.#waits.set(cell, wait);
    cell.waiters++;
  }

  /** The payer's wait that is due first. */
  next(payer: number): Wait | undefined {
    const queue = this.#queues.get(payer);
    if (!queue) return undefined;
    const { waits } = queue;
    if (!queue.isSorted) waits.sort((a, b) => b.due - a.due || b.cell.id - a.cell.id);
    queue.isSorted = true;
    for (let wait = waits.at(-1); wait && this.of(wait.cell) !== wait; wait = waits.at(-1)) waits.pop();
    return waits.at(-1);
  }

  remove(cell: Cell): void {
    const wait = this.of(cell);
    const queue = wait && this.#queues.get(wait.payer);
    if (!wait || !queue) return;
    this.#waits.delete(cell);
    cell.waiters--;
    if (--queue.count === 0) this.#queues.delete(wait.payer);
  }
}
