import { onAbort, Pending } from "./pending.ts";

/**
 * One piece of work that several callers wait for. A caller's signal ends only that caller's wait; the work itself is
 * given up when nobody is left.
 */
export class SharedWork<T> {
  readonly #controller = new AbortController();
  readonly #waiters = new Map<Pending<T>, () => void>();
  readonly #onCancel: () => void;

  /** `onCancel` runs before any listener of `signal`, so that those find the work already forgotten. */
  constructor(onCancel: () => void) {
    this.#onCancel = onCancel;
  }

  /** Aborts when the work is given up. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /**
   * Waits for the work. `signal` must not have aborted yet. If the last caller cancels, its promise is rejected only by
   * `settle`, once the work has stopped.
   */
  join(signal?: AbortSignal): Promise<T> {
    const waiter = new Pending<T>();
    const stopListening = onAbort(signal, (reason) => {
      if (this.#waiters.size === 1) return this.cancel(reason);
      this.#waiters.delete(waiter);
      waiter.cancel(reason);
    });
    this.#waiters.set(waiter, stopListening);
    return waiter.promise;
  }

  cancel(reason: unknown): void {
    if (this.signal.aborted) return;
    this.#onCancel();
    this.#controller.abort(reason);
  }

  settle(outcome: { readonly value: T } | { readonly error: unknown }): void {
    for (const [waiter, stopListening] of this.#waiters) {
      stopListening();
      if (this.signal.aborted) waiter.cancel(this.signal.reason);
      else if ("value" in outcome) waiter.resolve(outcome.value);
      else waiter.reject(outcome.error);
    }
    this.#waiters.clear();
  }
}
