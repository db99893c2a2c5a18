/** The congestion window's limits in bytes. The largest is below the backlog at which a peer is paused. */
export const WINDOW = { least: 8 * 1024, first: 64 * 1024, most: 768 * 1024 } as const;
export const MOST_BYTES_PER_RECEIPT = 32 * 1024;
/** How long bytes may queue on a link, and so how much a heavy mod can delay chat. It covers the time between two sends. */
const QUEUE_MS = 150;

/** A peer's congestion window: the bytes that its link carries in one round trip plus `QUEUE_MS`. */
export class LinkWindow {
  bytes: number = WINDOW.first;
  /** The shortest round trip seen, which is that of the link with no queue. */
  #emptyMs = Infinity;

  /** Several receipts per window free its space evenly, so the link does not go idle. */
  get bytesPerReceipt(): number {
    return Math.min(MOST_BYTES_PER_RECEIPT, Math.floor(this.bytes / 4));
  }

  /** Adjusts the window for a receipt that took `ms`, and was requested with `unread` bytes in flight. */
  measured(unread: number, ms: number): void {
    this.#emptyMs = Math.min(this.#emptyMs, ms);
    const allowedMs = this.#emptyMs + QUEUE_MS;
    const carried = (unread * allowedMs) / Math.max(ms, 1);
    if (ms <= allowedMs) {
      // A short burst may pass faster than the link can keep up, so the window grows only as it is used.
      this.bytes = Math.min(WINDOW.most, Math.max(this.bytes, Math.min(carried, 2 * unread)));
      return;
    }
    // The delay remains even with the smallest window, so we are not causing it: the route has become longer.
    if (this.bytes === WINDOW.least && unread <= WINDOW.least) this.#emptyMs = ms;
    this.bytes = Math.min(WINDOW.most, Math.max(WINDOW.least, carried));
  }
}
