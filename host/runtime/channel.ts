import type { Duplex } from "node:stream";
import { deserialize, serialize } from "node:v8";

/** The file descriptor on which a child process finds its channel to the parent. */
export const CHANNEL_FD = 3;

const HEADER_BYTES = 5;
const VALUE = 0;
const BYTES = 1;

export interface ChannelListener<Incoming> {
  value(value: Incoming): void;
  bytes?(bytes: Uint8Array): void;
}

/**
 * Ordered messages between two of our processes: cloned values for what is rare, raw bytes for what comes every tick.
 * A frame is its payload's length (u32), its kind (u8) and the payload.
 */
export class Channel<Incoming, Outgoing> {
  readonly #stream: Duplex;
  readonly #listener: ChannelListener<Incoming>;
  #chunks: Buffer[] = [];
  #buffered = 0;
  #needed = HEADER_BYTES;

  constructor(stream: Duplex, listener: ChannelListener<Incoming>) {
    this.#stream = stream;
    this.#listener = listener;
    stream.on("data", (chunk: Buffer) => this.#receive(chunk));
    // The other process ending is reported by its exit, not here.
    stream.on("error", () => stream.destroy());
  }

  sendValue(value: Outgoing): void {
    this.#send(VALUE, serialize(value));
  }

  /** Copies `bytes`, so the caller may reuse them at once. */
  sendBytes(bytes: Uint8Array): void {
    this.#send(BYTES, bytes);
  }

  #send(kind: number, payload: Uint8Array): void {
    const frame = Buffer.allocUnsafe(HEADER_BYTES + payload.length);
    frame.writeUInt32LE(payload.length, 0);
    frame[4] = kind;
    frame.set(payload, HEADER_BYTES);
    this.#stream.write(frame);
  }

  #receive(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#buffered += chunk.length;
    // Joining only once a frame is whole keeps a large frame's cost linear.
    if (this.#buffered < this.#needed) return;
    let rest = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks);
    for (;;) {
      this.#needed = HEADER_BYTES + (rest.length < HEADER_BYTES ? 0 : rest.readUInt32LE(0));
      if (rest.length < this.#needed) break;
      const payload = rest.subarray(HEADER_BYTES, this.#needed);
      const kind = rest[4];
      rest = rest.subarray(this.#needed);
      if (kind === VALUE) this.#listener.value(deserialize(payload) as Incoming);
      else this.#listener.bytes?.(payload);
    }
    this.#chunks = rest.length > 0 ? [rest] : [];
    this.#buffered = rest.length;
  }
}
