import { type CallInput, CONTACT_SIZE, type GuestEvent, WINDOW_CONTACTS } from "../../sdk/abi.ts";
import type { QueuedEvent } from "./inbox.ts";

/** Hands one isolate its contact events through shared memory, a window at a time. The host never reads that memory. */
export class ContactWriter {
  readonly memory = new SharedArrayBuffer(WINDOW_CONTACTS * CONTACT_SIZE * 8);
  readonly #window = new Float64Array(this.memory);
  #queued: readonly QueuedEvent[] = [];
  #next = 0;

  /** Writes the first window, and returns the events in the form of `CallInput`. */
  begin(queued: readonly QueuedEvent[]): CallInput["events"] {
    const events: (GuestEvent | number)[] = [];
    let run = 0;
    for (const { event } of queued) {
      if (event[0] === "contact") run++;
      else {
        if (run > 0) events.push(run);
        events.push(event);
        run = 0;
      }
    }
    if (run > 0) events.push(run);
    this.#queued = queued;
    this.#next = 0;
    this.writeNext();
    return events;
  }

  writeNext(): void {
    const window = this.#window;
    const queued = this.#queued;
    let next = this.#next;
    for (let at = 0; at < window.length && next < queued.length; next++) {
      const { event } = queued[next] as QueuedEvent;
      if (event[0] !== "contact") continue;
      window[at++] = event[2];
      window[at++] = event[3];
      window[at++] = event[4];
      window[at++] = event[5];
    }
    this.#next = next;
    if (next === queued.length) this.#queued = [];
  }
}
