import { ByteWriter } from "../wire/bytes.ts";
import {
  BACK_SOON,
  type Ending,
  GOING_AWAY,
  type Hello,
  type HostCommand,
  type HostMessage,
  type Offer,
  PROTOCOL_VERSION,
  Route,
} from "../wire/handshake.ts";
import { type PeerMessage, writePeerMessage } from "../wire/peer-messages.ts";
import { JoinRefused } from "./join-refused.ts";
import { SilenceWatch } from "./watch-silence.ts";

/** The host ended the session on purpose. It may come back, as after a restart. */
export class SessionEnded extends Error {
  override readonly name = "SessionEnded";
  override readonly message = "The host has ended the session.";
}

/** A fleet's room refused the peer, which has neither a seat nor a valid ticket. */
export class TicketNeeded extends JoinRefused {}

/** What the browser's WebSocket and the ws package have in common. */
export interface PeerSocket {
  binaryType: string;
  send(data: string | Uint8Array<ArrayBuffer>): void;
  close(code?: number): void;
  addEventListener(type: "open" | "error", listener: () => void): void;
  addEventListener(type: "close", listener: (event: { code: number }) => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
}

interface ConnectionListener {
  /** An error thrown here ends the connection. */
  packet(bytes: Uint8Array): void;
  offer?(offer: Offer): void;
  notice?(text: string, ending?: Ending, inChat?: boolean): void;
  /** Called once, after a welcome only. `error` is a `JoinRefused` if the host dropped the peer; null after `close`. */
  closed(error: Error | null): void;
}

/** A joined peer's end of the socket. */
export interface Connection {
  readonly playerId: string;
  /** The host's own chat commands that this player may give. */
  readonly commands: readonly HostCommand[];
  send(...messages: PeerMessage[]): void;
  close(): void;
}

interface ConnectOptions {
  /** Gives up when the host sends nothing for this long. Left out, the peer waits forever. */
  readonly silenceMs?: number;
  /** Ends the connection with its reason, and keeps the player's seat. */
  readonly signal?: AbortSignal | undefined;
}

/** The socket's address for a host's page address. */
export function socketAddress(page: string | URL): string {
  return new URL(`.${Route.socket}`, page).href.replace(/^http/, "ws");
}

/** Says hello on a socket that is still opening. Rejects with a `JoinRefused` when the host says no. */
export function connect(
  socket: PeerSocket,
  hello: Omit<Hello, "type" | "protocol">,
  listener: ConnectionListener,
  { silenceMs, signal }: ConnectOptions = {},
): Promise<Connection> {
  return new Promise((resolve, reject) => {
    const out = new ByteWriter();
    let state: "greeting" | "joined" | "closed" = "greeting";

    const silent = (): void => end(new Error("The host has stopped answering."), BACK_SOON);
    const silence = silenceMs === undefined ? undefined : new SilenceWatch(silenceMs, silent);
    const abort = (): void => end(signal?.reason, BACK_SOON);
    signal?.addEventListener("abort", abort);

    function end(error: Error | null, code?: number): void {
      const before = state;
      state = "closed";
      silence?.stop();
      signal?.removeEventListener("abort", abort);
      socket.close(code);
      if (before === "greeting") reject(error);
      else if (before === "joined") listener.closed(error);
    }

    function send(...messages: PeerMessage[]): void {
      if (state !== "joined") return;
      out.length = 0;
      for (const message of messages) writePeerMessage(out, message);
      socket.send(out.subarray().slice());
    }

    function receive(message: HostMessage): void {
      if (message.type === "refused") end(new JoinRefused(message.reason, message.details));
      else if (message.type === "ticket-needed") end(new TicketNeeded(message.reason));
      else if (message.type === "heartbeat") silence?.heard(Number(message.bytes) || 0);
      else if (message.type === "notice") listener.notice?.(String(message.text), message.ending, message.inChat);
      else if (message.type === "offer") listener.offer?.(message.offer);
      else if (message.type === "welcome") {
        state = "joined";
        resolve({ playerId: message.playerId, commands: message.commands ?? [], send, close: () => end(null) });
      }
    }

    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => {
      socket.send(JSON.stringify({ type: "hello", protocol: PROTOCOL_VERSION, ...hello } satisfies Hello));
    });
    socket.addEventListener("message", ({ data }) => {
      if (state === "closed") return;
      silence?.heard();
      try {
        if (typeof data === "string") receive(JSON.parse(data) as HostMessage);
        else listener.packet(new Uint8Array(data as ArrayBuffer));
      } catch (error) {
        end(error instanceof Error ? error : new Error(String(error)));
      }
    });
    const lost = (): Error => new Error("The connection to the host was lost. Is it still running?");
    socket.addEventListener("close", ({ code }) => end(code === GOING_AWAY ? new SessionEnded() : lost()));
    socket.addEventListener("error", () => end(lost()));
  });
}
