const CHECK_MS = 500;
/** The slowest link speed that is allowed for while waiting for a large packet. */
const BYTES_PER_MS = 8;

/**
 * Calls `onSilence` when nothing has been heard for `ms`. It counts checks and not time, so that a page or a program that
 * has stalled does not blame the host.
 */
export class SilenceWatch {
  readonly #ms: number;
  readonly #timer: ReturnType<typeof setInterval>;
  #leftMs: number;

  constructor(ms: number, onSilence: () => void) {
    this.#ms = ms;
    this.#leftMs = ms;
    this.#timer = setInterval(() => {
      this.#leftMs -= CHECK_MS;
      if (this.#leftMs < 0) onSilence();
    }, CHECK_MS);
  }

  /** `comingBytes` is the size of an announced message, which causes no event until it has fully arrived. */
  heard(comingBytes = 0): void {
    this.#leftMs = this.#ms + comingBytes / BYTES_PER_MS;
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
