/** A promise with its `resolve` and `reject` functions. */
export class Pending<T> {
  readonly promise: Promise<T>;
  resolve: (value: T) => void = ignore;
  reject: (error: unknown) => void = ignore;

  constructor() {
    this.promise = new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
  }

  /** Rejects, but not as an unhandled rejection: a cancellation is no failure, so nobody has to be listening. */
  cancel(reason: unknown): void {
    this.promise.catch(ignore);
    this.reject(reason);
  }
}

/** What a call returns when its signal was aborted beforehand. */
export function cancelled<T>(reason: unknown): Promise<T> {
  const pending = new Pending<T>();
  pending.cancel(reason);
  return pending.promise;
}

export function abortError(message: string): Error {
  return new DOMException(message, "AbortError");
}

/** Calls `listener` when `signal` aborts, unless the function that it returns was called first. */
export function onAbort(signal: AbortSignal | undefined, listener: (reason: unknown) => void): () => void {
  if (!signal) return ignore;
  const onEvent = () => listener(signal.reason);
  signal.addEventListener("abort", onEvent, { once: true });
  return () => signal.removeEventListener("abort", onEvent);
}

function ignore(): void {}
