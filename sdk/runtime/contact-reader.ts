import { CONTACT_SIZE, type GuestEvent, type HostCalls, type OtherRef, WINDOW_CONTACTS } from "../abi.ts";

/** Reads a call's contact events, in order, out of the memory that the host writes them to. */
export class ContactReader {
  readonly #host: HostCalls;
  readonly #window: Float64Array;
  #at = 0;

  constructor(host: HostCalls) {
    this.#host = host;
    this.#window = new Float64Array(host.contacts);
  }

  /** Call at the start of each call from the host. */
  rewind(): void {
    this.#at = 0;
  }

  /** Only the host uses a touch's number, so it is 0 here. */
  next(): GuestEvent {
    if (this.#at === WINDOW_CONTACTS * CONTACT_SIZE) {
      this.#host.moreContacts();
      this.#at = 0;
    }
    const window = this.#window;
    const at = this.#at;
    this.#at += CONTACT_SIZE;
    const kind = window[at + 2] as OtherRef[0];
    return ["contact", 0, window[at] ? 1 : 0, window[at + 1] as number, kind, window[at + 3] as number];
  }
}
