import type { HostCommand } from "../../wire/handshake.ts";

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

/** The console, as an admin has it in chat. */
export interface AdminChat {
  readonly commands: readonly HostCommand[];
  /** Returns what mods get of a line: null if it is a command to the host, which is then run. */
  filter(text: string, answer: (line: string) => void): string | null;
}
