import type { WebSocket } from "ws";
import type { NetworkConfig } from "../../content/config.ts";
import { WireError } from "../../wire/bytes.ts";
import { HEARTBEAT_MS, type Hello, type HostMessage } from "../../wire/handshake.ts";
import { type PeerMessage, readPeerMessages, rewriteChat } from "../../wire/peer-messages.ts";
import type { HostSession } from "../session.ts";
import { type JoinRefusal, NOT_THE_PROTOCOL, readHello } from "./hello.ts";
import { CHECKS_PER_TIMEOUT, PacketSender } from "./packet-sender.ts";
import type { Seat } from "./seat.ts";
import { TokenBucket } from "./token-bucket.ts";

export const MAX_MESSAGE_BYTES = 16 * 1024;
/** The rate limit on a peer's messages. A page sends 60 a second, and after a network stall a burst of them. */
export const MESSAGE_RATE = { burst: 4000, perSecond: 120, perTick: 8 };
/** Long text costs as much as several messages, and a ping a small part of one. */
const COST = { perByte: 1 / 256, ping: 0.05 };
/** The time that a refused peer gets to read the reason, before its socket is destroyed. */
const CLOSE_GRACE_MS = 5000;

interface ClientListener {
  greeted(hello: Hello): void;
  /** Called once, after the peer has left the session. `fault` is set if the peer was dropped for misbehaving. */
  gone(fault: JoinRefusal | undefined): void;
}

/** One peer's socket, from open to close. Everything that the peer sends is checked here before the session sees it. */
export class ClientConnection {
  readonly address: string;
  seat: Seat | undefined;
  /** The player's id, and those of the other players in the same browser. */
  readonly ids = new Set<string>();

  readonly #socket: WebSocket;
  readonly #session: HostSession;
  readonly #network: NetworkConfig;
  readonly #listener: ClientListener;
  readonly #rateLimit: TokenBucket;
  #sender: PacketSender | undefined;
  /** In turn: the handshake's timeout, the liveness check, and the grace period after a refusal. */
  #timer: NodeJS.Timeout;
  #gone = false;
  #unansweredPing: Buffer | undefined;
  #ponging = false;

  constructor(
    socket: WebSocket,
    address: string,
    session: HostSession,
    network: NetworkConfig,
    listener: ClientListener,
  ) {
    this.address = address;
    this.#socket = socket;
    this.#session = session;
    this.#network = network;
    this.#listener = listener;
    this.#rateLimit = new TokenBucket(MESSAGE_RATE, session);
    const late = `No hello came within ${network.handshakeSeconds} s.`;
    this.#timer = setTimeout(() => this.#drop(late), network.handshakeSeconds * 1000);

    socket.on("message", (data: Buffer, isBinary) => this.#onMessage(data, isBinary));
    socket.on("ping", (payload) => this.#charge(COST.ping) && this.#pong(payload));
    socket.on("pong", (payload) => this.#sender?.takeReceipt(payload) || this.#charge(1));
    socket.on("error", ({ message }) => this.#drop(`${NOT_THE_PROTOCOL}: ${message}.`));
    socket.on("close", () => {
      this.#leave(undefined);
      clearTimeout(this.#timer);
    });
  }

  welcome(id: string, name: string): void {
    const session = this.#session;
    const { timeoutSeconds } = this.#network;
    const sender = new PacketSender(this.#socket, session, (kind) => session.input({ kind, peer: seat.peer }));
    const seat = session.join({
      ...{ id, name },
      send: (packet) => sender.send(packet),
      refuse: (reason) => this.refuse({ reason }),
      budget: () => sender.budget(),
    });
    this.seat = seat;
    this.#sender = sender;
    const commands = session.adminChatOf?.(seat)?.commands;
    this.sendMessage({ type: "welcome", playerId: id, ...(commands && { commands }) });
    const heartbeat = setInterval(() => this.#sender?.heartbeatIfIdle(), HEARTBEAT_MS);
    this.#socket.once("close", () => clearInterval(heartbeat));
    clearTimeout(this.#timer);
    this.#timer = setInterval(
      () => sender.checkAlive() || this.#drop(`The peer read nothing for ${timeoutSeconds} s.`),
      (timeoutSeconds * 1000) / CHECKS_PER_TIMEOUT,
    );
  }

  sendMessage(message: HostMessage): void {
    this.#socket.send(JSON.stringify(message));
  }

  /** Closes the connection with a reason, which also tells the peer not to retry. */
  refuse({ reason, details = [] }: JoinRefusal, fault?: JoinRefusal): void {
    this.dismiss({ type: "refused", reason, details }, fault);
  }

  dismiss(message: HostMessage, fault?: JoinRefusal): void {
    if (!this.#leave(fault)) return;
    this.sendMessage(message);
    this.#socket.close(1008);
    this.#timer = setTimeout(() => this.#socket.terminate(), CLOSE_GRACE_MS);
  }

  #onMessage(data: Buffer, isBinary: boolean): void {
    if (this.#gone) this.#charge(1 + data.length * COST.perByte);
    else if (this.seat) this.#onPeerMessages(this.seat, data, isBinary);
    else {
      const hello = readHello(isBinary ? "" : data.toString());
      if ("reason" in hello) this.refuse(hello, hello);
      else this.#listener.greeted(hello);
    }
  }

  #onPeerMessages(seat: Seat, data: Buffer, isBinary: boolean): void {
    let messages: PeerMessage[];
    try {
      if (!isBinary) throw new WireError("only the hello is text");
      if (data.length > MAX_MESSAGE_BYTES) throw new WireError(`a message is over ${MAX_MESSAGE_BYTES} bytes`);
      messages = readPeerMessages(data);
    } catch (error) {
      this.#refuseForFault(`${NOT_THE_PROTOCOL}: ${(error as WireError).message}.`);
      return;
    }
    if (!this.#charge(Math.max(1, messages.length, data.length * COST.perByte))) return;
    // An admin's commands to the host never reach the simulation, so no mod can see or deny them.
    const admin = messages.some(({ type }) => type === "chat") && this.#session.adminChatOf?.(seat);
    const answer = (text: string): void => this.sendMessage({ type: "notice", text, inChat: true });
    const bytes = admin ? rewriteChat(data, (text) => admin.filter(text, answer)) : data;
    if (bytes.length > 0) this.#session.input({ kind: "messages", peer: seat.peer, bytes });
  }

  #charge(cost: number): boolean {
    if (this.#rateLimit.take(cost)) return true;
    // A refused peer that keeps flooding is no longer read: its data waits in the kernel until the socket is destroyed.
    if (this.#gone) this.#socket.pause();
    else this.#refuseForFault("The peer sent far more than a player could. Send at most one move for each tick.");
    return false;
  }

  /** Sends one pong at a time, for the latest ping only, so that pongs cannot pile up for a peer that does not read. */
  #pong(payload: Buffer): void {
    this.#unansweredPing = this.#ponging ? payload : undefined;
    if (this.#ponging) return;
    this.#ponging = true;
    this.#socket.pong(payload, false, () => {
      this.#ponging = false;
      if (this.#unansweredPing) this.#pong(this.#unansweredPing);
    });
  }

  #refuseForFault(reason: string): void {
    this.refuse({ reason }, { reason });
  }

  /** Drops the connection without a refusal, since the network may be at fault and a page should retry. */
  #drop(reason: string): void {
    this.#leave({ reason });
    this.#socket.terminate();
  }

  #leave(fault: JoinRefusal | undefined): boolean {
    if (this.#gone) return false;
    this.#gone = true;
    this.#sender = undefined;
    clearTimeout(this.#timer);
    if (this.seat) this.#session.leave(this.seat);
    this.#listener.gone(fault);
    return true;
  }
}
