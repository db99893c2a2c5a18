/** In bytes. The most is under the backlog at which a peer is paused. */
export const WINDOW = { least: 8 * 1024, first: 64 * 1024, most: 768 * 1024 } as const;
export const MOST_BYTES_PER_RECEIPT = 32 * 1024;
/** How long bytes may queue on a link, and so how much a heavy mod can delay chat. It covers the time between two sends. */
const QUEUE_MS = 150;

/** How many bytes may be on their way to one peer: as many as its link carries in a round trip and `QUEUE_MS`. */
export class LinkWindow {
  bytes: number = WINDOW.first;
  /** The round trip of the link when nothing queues on it. */
  #emptyMs = Infinity;

  /** With several receipts in a window, room comes free evenly and the link does not run empty. */
  get bytesPerReceipt(): number {
    return Math.min(MOST_BYTES_PER_RECEIPT, Math.floor(this.bytes / 4));
  }

  /** A receipt has come `ms` after it was asked for, when `unread` bytes were on their way. */
  measured(unread: number, ms: number): void {
    this.#emptyMs = Math.min(this.#emptyMs, ms);
    const allowedMs = this.#emptyMs + QUEUE_MS;
    const carried = (unread * allowedMs) / Math.max(ms, 1);
    if (ms <= allowedMs) {
      // A short burst may pass faster than the link can keep up, so the window grows only as it is used.
      this.bytes = Math.min(WINDOW.most, Math.max(this.bytes, Math.min(carried, 2 * unread)));
      return;
    }
    // The delay has outlasted the smallest window, so it is no queue of ours: the route has become longer.
    if (this.bytes === WINDOW.least && unread <= WINDOW.least) this.#emptyMs = ms;
    this.bytes = Math.min(WINDOW.most, Math.max(WINDOW.least, carried));
  }
}
