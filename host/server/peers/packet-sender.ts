import { randomBytes } from "node:crypto";
import type { WebSocket } from "ws";
import { ByteReader } from "../../wire/bytes.ts";
import type { HostMessage } from "../../wire/handshake.ts";
import { Section } from "../../wire/packet.ts";
import { LinkWindow, MOST_BYTES_PER_RECEIPT } from "./link-window.ts";
import type { Ticking } from "./token-bucket.ts";

/** How far a peer may fall behind, not counting the largest packet in flight, before it is paused. */
export const MAX_BACKLOG_BYTES = 2 ** 20;
/** How many times `checkAlive` must be called within the timeout. */
export const CHECKS_PER_TIMEOUT = 6;

interface Receipt {
  readonly payload: Buffer;
  readonly upTo: number;
  readonly askedAt: number;
  /** The backlog when the receipt was requested. */
  readonly unread: number;
}

/**
 * Sends packets to one peer, with flow control. A ping follows every so many bytes, and its pong is a receipt for all
 * bytes before it. So the backlog includes data in the kernel and in proxies, and even slow reading is noticed.
 */
export class PacketSender {
  readonly #socket: WebSocket;
  readonly #clock: Ticking;
  readonly #notify: (input: "pause" | "resume") => void;
  /** Oldest first. The payloads are random, so that the peer cannot answer a ping that it has not read. */
  readonly #awaited: Receipt[] = [];
  readonly #window = new LinkWindow();
  #state: "flowing" | "paused" | "awaiting reset" = "flowing";
  #sent = 0;
  #sentBefore = 0;
  #asked = 0;
  #read = 0;
  /** The largest packet since the peer caught up. A full snapshot may exceed the backlog limit on a fast link too. */
  #largest = 0;
  #checkedAt = -1;
  #pausedAt = -1;
  #silentChecks = 0;

  constructor(socket: WebSocket, clock: Ticking, notify: (input: "pause" | "resume") => void) {
    this.#socket = socket;
    this.#clock = clock;
    this.#notify = notify;
  }

  /** Returns false, and drops the packet, when the peer is paused. */
  send(packet: Uint8Array): boolean {
    // Checked once per step, since the peer has had no chance to read the same step's earlier packets.
    if (this.#checkedAt !== this.#clock.tick) {
      this.#checkedAt = this.#clock.tick;
      const backlog = this.#sent - this.#read + Math.min(packet.length, this.#largest);
      if (this.#state === "flowing" && backlog > MAX_BACKLOG_BYTES + this.#largest) this.#pause();
    }
    if (this.#state === "awaiting reset" && beginsWithReset(packet)) this.#state = "flowing";
    // The simulation learns of a pause in the next step. This step's packets may hold chat that it will not resend.
    if (this.#state !== "flowing" && this.#pausedAt !== this.#clock.tick) return false;
    if (packet.length > MOST_BYTES_PER_RECEIPT) this.#sendHeartbeat({ type: "heartbeat", bytes: packet.length });
    this.#largest = Math.max(this.#largest, packet.length);
    // A packet is a slice of the whole step's output. Copy one that will wait, so that the rest can be freed.
    const own = this.#socket.bufferedAmount > 0 ? Buffer.from(packet) : packet;
    const { bytesPerReceipt } = this.#window;
    for (let at = 0; at < own.length; at += bytesPerReceipt) {
      const piece = own.subarray(at, at + bytesPerReceipt);
      this.#socket.send(piece, { binary: true, fin: at + piece.length === own.length });
      this.#sent += piece.length;
      if (this.#sent - this.#asked >= bytesPerReceipt) this.#askForReceipt();
    }
    if (this.#state === "paused") this.#askForReceipt();
    return true;
  }

  /** How many more bytes the link can take without making what follows them wait. Call before each step. */
  budget(): number {
    const { bytes, bytesPerReceipt } = this.#window;
    // Bytes with no receipt requested count as unread, and must not fill a window that has shrunk.
    if (this.#sent - this.#asked >= bytesPerReceipt) this.#askForReceipt();
    return Math.max(0, Math.floor(bytes - (this.#sent - this.#read)));
  }

  /** Call once in each `HEARTBEAT_MS`. It sends nothing while packets flow, or wait to be sent. */
  heartbeatIfIdle(): void {
    if (this.#sent === this.#sentBefore && this.#socket.bufferedAmount === 0)
      this.#sendHeartbeat({ type: "heartbeat" });
    this.#sentBefore = this.#sent;
  }

  #sendHeartbeat(message: HostMessage): void {
    this.#socket.send(JSON.stringify(message));
  }

  /** Handles a pong. Returns false when it answers none of our pings. */
  takeReceipt(payload: Buffer): boolean {
    const index = this.#awaited.findIndex((receipt) => receipt.payload.equals(payload));
    const receipt = this.#awaited.splice(0, index + 1).at(-1);
    if (!receipt) return false;
    this.#read = receipt.upTo;
    this.#window.measured(receipt.unread, performance.now() - receipt.askedAt);
    this.#silentChecks = 0;
    if (this.#awaited.length > 0) return true;
    this.#largest = 0;
    if (this.#state === "paused") {
      this.#state = "awaiting reset";
      this.#notify("resume");
    }
    return true;
  }

  /** False once the peer has read nothing for the timeout. Calls are counted, so a stalled host drops nobody. */
  checkAlive(): boolean {
    if (this.#awaited.length === 0) this.#askForReceipt();
    return this.#silentChecks++ < CHECKS_PER_TIMEOUT;
  }

  #pause(): void {
    this.#state = "paused";
    this.#pausedAt = this.#clock.tick;
    this.#notify("pause");
  }

  #askForReceipt(): void {
    const payload = randomBytes(8);
    this.#asked = this.#sent;
    this.#awaited.push({ payload, upTo: this.#sent, askedAt: performance.now(), unread: this.#sent - this.#read });
    this.#socket.ping(payload);
  }
}

function beginsWithReset(packet: Uint8Array): boolean {
  const reader = new ByteReader(packet);
  reader.varint();
  return !reader.done && reader.u8() === Section.reset;
}
