import type { ChildProcess } from "node:child_process";
import type { Duplex } from "node:stream";
import { CHANNEL_FD, Channel } from "./channel.ts";

const MAX_STDERR_LENGTH = 4000;

interface ChildListener<Incoming> {
  /** Gets each value first. Returns true if it was an event, and so answers no request. */
  event?(message: Incoming): boolean;
  /** Called once, with the signal or the exit status. Returns the error for all waiting and later requests. */
  ended(how: string): Error;
}

/** A parent's handle on a child process that answers requests over a `Channel`, in the order in which they were sent. */
export class ChildHandle<Incoming, Outgoing> {
  /** The start of the process's standard error, if that is piped. */
  stderr = "";
  /** Set if the process could not be started. */
  spawnError: Error | undefined;
  hasEnded = false;
  readonly #child: ChildProcess;
  readonly #channel: Channel<Incoming, Outgoing>;
  readonly #waiting: { resolve(value: unknown): void; reject(error: Error): void }[] = [];
  readonly #closed: Promise<void>;
  #end: Error | undefined;

  /** `child` must have `CHANNEL_STDIO` at `CHANNEL_FD`. */
  constructor(child: ChildProcess, { event, ended }: ChildListener<Incoming>) {
    const answer = (value: unknown): void => this.#waiting.shift()?.resolve(value);
    this.#child = child;
    this.#channel = new Channel(child.stdio[CHANNEL_FD] as Duplex, {
      value: (message) => event?.(message) || answer(message),
      bytes: answer,
    });
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = (this.stderr + text).slice(0, MAX_STDERR_LENGTH);
    });
    // A process that cannot be started has no "exit", but it does have a "close".
    child.on("error", (error) => Object.assign(this, { spawnError: error, hasEnded: true }));
    child.on("exit", () => Object.assign(this, { hasEnded: true }));
    this.#closed = new Promise((resolve) => {
      child.on("close", (status, signal) => {
        this.#end = ended(signal ?? `status ${status}`);
        for (const { reject } of this.#waiting.splice(0)) reject(this.#end);
        resolve();
      });
    });
  }

  /** Sends a value, or raw bytes. The caller knows which type of answer its request gets. */
  send<Answer extends Incoming | Uint8Array>(message: Outgoing | Uint8Array): Promise<Answer> {
    if (this.#end) return Promise.reject(this.#end);
    return new Promise((resolve, reject) => {
      this.#waiting.push({ resolve, reject });
      if (message instanceof Uint8Array) this.#channel.sendBytes(message);
      else this.#channel.sendValue(message);
    });
  }

  /** Closes the channel, which tells the process to finish. Resolves once it is gone. */
  close(): Promise<void> {
    (this.#child.stdio[CHANNEL_FD] as Duplex).end();
    return this.#closed;
  }

  /** Resolves once the process is gone. */
  kill(): Promise<void> {
    this.#child.kill("SIGKILL");
    return this.#closed;
  }
}
