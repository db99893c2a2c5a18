import type { Duplex } from "node:stream";
import { decodeValue, encodeValue } from "./value-codec.ts";

/** The file descriptor on which a child process finds its channel to the parent. */
export const CHANNEL_FD = 3;
/** The `stdio` mode of the channel. On Windows a plain "pipe" is synchronous, so a waiting read blocks every write. */
export const CHANNEL_STDIO = "overlapped";

const HEADER_BYTES = 5;
const VALUE = 0;
const BYTES = 1;

export interface ChannelListener<Incoming> {
  value(value: Incoming): void;
  bytes?(bytes: Uint8Array): void;
}

/**
 * Ordered messages between two of our processes: cloned values for rare messages, and raw bytes for those sent every
 * tick. A frame is its payload's length (u32), its kind (u8) and the payload.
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
    // The end of the other process is reported by its exit, not by this stream.
    stream.on("error", () => stream.destroy());
  }

  /** Byte arrays in `value` are not copied and may be written later, so the caller must not change them. */
  sendValue(value: Outgoing): void {
    const pieces = encodeValue(value);
    const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
    this.#stream.cork();
    for (const piece of [frameFor(VALUE, length, 0), ...pieces]) this.#stream.write(piece);
    this.#stream.uncork();
  }

  /** Copies `bytes`, so the caller may reuse them at once. */
  sendBytes(bytes: Uint8Array): void {
    const frame = frameFor(BYTES, bytes.length, bytes.length);
    frame.set(bytes, HEADER_BYTES);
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
      if (kind === VALUE) this.#listener.value(decodeValue(payload) as Incoming);
      else this.#listener.bytes?.(payload);
    }
    this.#chunks = rest.length > 0 ? [rest] : [];
    this.#buffered = rest.length;
  }
}

/** Allocates a frame's header, followed by `room` free bytes. */
function frameFor(kind: number, length: number, room: number): Buffer {
  const frame = Buffer.allocUnsafe(HEADER_BYTES + room);
  frame.writeUInt32LE(length, 0);
  frame[4] = kind;
  return frame;
}
