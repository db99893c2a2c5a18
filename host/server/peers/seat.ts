/** A joined peer, as the session knows it. */
export interface Seat {
  readonly peer: number;
  readonly id: string;
  readonly name: string;
  /** False when the peer is behind, and the packet was dropped. */
  send(packet: Uint8Array): boolean;
  /** The bytes that its link has room for now. Left out, there is room for everything. */
  readonly budget?: (() => number) | undefined;
}
