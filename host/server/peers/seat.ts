/** A joined peer, as the session knows it. */
export interface Seat {
  readonly peer: number;
  readonly id: string;
  readonly name: string;
  /** Returns false when the peer is behind, and the packet was dropped. */
  send(packet: Uint8Array): boolean;
  /** Closes the connection, and tells the peer why. */
  refuse(reason: string): void;
  /** The bytes that the peer's link can take now. Without this, there is no limit. */
  readonly budget?: (() => number) | undefined;
}
