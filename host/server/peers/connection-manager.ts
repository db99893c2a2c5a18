import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { type Announcement, GOING_AWAY, type Hello, MAX_HELLO_FILE_BYTES, Route } from "../../wire/handshake.ts";
import type { HostSession } from "../session.ts";
import type { AccessControl } from "./access-control.ts";
import { subnetOf } from "./addresses.ts";
import { ClientConnection, MAX_MESSAGE_BYTES } from "./client-connection.ts";
import { findDifferences } from "./content-check.ts";
import { type JoinRefusal, playerIdOf } from "./hello.ts";
import type { Downloads } from "./offer.ts";
import type { Seat } from "./seat.ts";
import { type TokenBucket, tokenBuckets } from "./token-bucket.ts";

/** The rate limit on new sockets from one address. Each join is work for every mod, and a line in the log. */
const SOCKET_RATE = { burst: 100, perSecond: 2, perTick: 1 / 30 };
const HELLO_BYTES_PER_MOD = 512;
const MAX_DEPARTED = 100;

/** The close codes of a peer that left on purpose or was refused. A page reload has a different code. */
const FINAL_CLOSE_CODES = [1000, 1005, 1008];

/** Decides who may join a session that admits by ticket. */
export interface SeatPolicy {
  /** Returns false when the player has neither a seat nor a valid ticket. The ticket is used up. */
  admit(id: string, address: string, ticket: string | undefined, token: string): boolean;
  /** The player's connection has dropped: keep their seat for a while. */
  hold(id: string): void;
  release(id: string): void;
}

export interface ConnectionOptions {
  /** Whether each join and leave is a line in the log. */
  readonly logsJoins?: boolean;
  /** Without this, nobody needs a ticket. */
  readonly seatPolicy?: SeatPolicy;
}

/** Accepts WebSockets, takes them through the handshake, and tracks who has joined. */
export class ConnectionManager {
  /** By player id, in the order in which they joined. */
  readonly joined = new Map<string, ClientConnection>();
  /** The last players to have left, by id. */
  readonly departed = new Map<string, { readonly name: string; readonly address: string }>();

  readonly #session: HostSession;
  readonly #access: AccessControl;
  readonly #downloads: Downloads;
  readonly #logsJoins: boolean;
  readonly #seatPolicy: SeatPolicy | undefined;
  readonly #sockets = new WebSocketServer({ noServer: true, autoPong: false });
  readonly #socketRateOf: (subnet: string) => TokenBucket;
  #announcement: (() => Announcement) | undefined;

  constructor(
    session: HostSession,
    access: AccessControl,
    downloads: Downloads,
    { logsJoins = true, seatPolicy }: ConnectionOptions,
  ) {
    this.#session = session;
    this.#access = access;
    this.#downloads = downloads;
    this.#logsJoins = logsJoins;
    this.#seatPolicy = seatPolicy;
    const burst = Math.max(SOCKET_RATE.burst, 2 * (access.network.maxPlayersPerAddress ?? 0));
    this.#socketRateOf = tokenBuckets({ ...SOCKET_RATE, burst }, session);
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    const access = this.#access;
    const address = access.addressOf(request);
    const denial = access.checkSite(request);
    if (denial) {
      access.warn(`A socket from ${address} was refused`, denial);
      refuseUpgrade(stream, "403 Forbidden", denial);
    } else if (request.url?.split("?")[0] !== Route.socket) {
      refuseUpgrade(stream, "404 Not Found", { reason: `The socket is at ${Route.socket}.` });
    } else if (access.playersAllowedAt(address) < Infinity && !this.#socketRateOf(subnetOf(address)).take()) {
      const refusal = { reason: "Too many sockets have been opened from that address. Try again in a minute." };
      access.warn(`A socket from ${address} was refused`, refusal);
      refuseUpgrade(stream, "429 Too Many Requests", refusal);
    } else {
      const listings = this.#downloads.offer.mods.length * HELLO_BYTES_PER_MOD;
      this.#sockets.options.maxPayload = MAX_MESSAGE_BYTES + MAX_HELLO_FILE_BYTES + listings;
      this.#sockets.handleUpgrade(request, stream, head, (socket) => this.#accept(socket, address));
    }
  }

  /** Notifies everyone who has joined or joins later. `words` is called for each, so the text can count down. */
  announce(words: () => Announcement): void {
    this.#announcement = words;
    for (const client of this.joined.values()) client.sendMessage({ type: "notice", ...words() });
  }

  /** Resolves once everyone has left the session. */
  close(): Promise<void> {
    for (const socket of this.#sockets.clients) {
      // Send the close frame, but do not wait for the reply.
      socket.close(GOING_AWAY);
      socket.terminate();
    }
    return new Promise((resolve) => this.#sockets.close(() => resolve()));
  }

  #accept(socket: WebSocket, address: string): void {
    const client: ClientConnection = new ClientConnection(socket, address, this.#session, this.#access.network, {
      greeted: (hello) => this.#handleHello(client, hello),
      gone: (fault) => {
        const { seat } = client;
        if (seat) this.#depart(seat, address);
        if (fault) this.#access.warn(seat ? `${seat.name} was dropped` : `A peer at ${address} was refused`, fault);
        else if (seat && this.#logsJoins) this.#session.log("info", `${seat.name} left.`);
      },
    });
    socket.on("close", (code) => {
      const id = client.seat?.id;
      if (id === undefined || this.joined.has(id)) return;
      if (FINAL_CLOSE_CODES.includes(code)) this.#seatPolicy?.release(id);
      else this.#seatPolicy?.hold(id);
    });
  }

  #depart({ id, name }: Seat, address: string): void {
    this.joined.delete(id);
    this.departed.set(id, { name, address });
    const [oldest = id] = this.departed.keys();
    if (this.departed.size > MAX_DEPARTED) this.departed.delete(oldest);
  }

  #handleHello(client: ClientConnection, { name, token, others = [], password, ticket, mods }: Hello): void {
    const { address } = client;
    const id = playerIdOf(token);
    for (const each of [token, ...others]) client.ids.add(playerIdOf(each));
    const refusal =
      this.#access.checkBans(address, client.ids) ??
      this.#access.checkPassword(address, password) ??
      this.#checkContent(mods) ??
      this.#checkRoom(id, address);
    if (refusal) {
      this.#access.warn(`${name} was refused`, refusal);
      client.refuse(refusal);
      return;
    }
    if (this.#seatPolicy?.admit(id, address, ticket, token) === false) {
      const why = ticket ? "That ticket has been used, or has expired." : "This session admits by ticket.";
      client.dismiss({ type: "ticket-needed", reason: `${why} Join through the lobby.` });
      return;
    }
    this.joined.get(id)?.refuse({ reason: "You have joined from somewhere else, and that connection took over." });
    this.joined.set(id, client);
    this.departed.delete(id);
    for (const other of client.ids) this.joined.get(other)?.ids.add(id);
    client.welcome(id, name);
    if (this.#announcement) client.sendMessage({ type: "notice", ...this.#announcement() });
    if (this.#logsJoins) this.#session.log("info", `${name} joined from ${address}, with the id ${id}.`);
  }

  #checkContent(mods: Hello["mods"]): JoinRefusal | undefined {
    const details = findDifferences(this.#downloads.offer, mods);
    if (details.length === 0) return undefined;
    return { reason: "The peer's mods differ from the host's. Get the host's copies, or join with --fetch.", details };
  }

  #checkRoom(id: string, address: string): JoinRefusal | undefined {
    const others = [...this.joined.values()].filter(({ seat }) => seat?.id !== id);
    const subnet = subnetOf(address);
    const fromSubnet = others.filter((other) => subnetOf(other.address) === subnet).length;
    if (others.length >= this.#access.network.maxPlayers) {
      return { reason: `The session is full (max_players is ${others.length}). Try again later.` };
    }
    if (fromSubnet < this.#access.playersAllowedAt(address)) return undefined;
    return {
      reason: `Too many players are here from your address (max_players_per_address is ${fromSubnet}). Try again later.`,
    };
  }
}

export function refuseUpgrade(stream: Duplex, status: string, { reason }: JoinRefusal): void {
  const body = JSON.stringify({ reason });
  const headers = ["connection: close", "content-type: application/json", `content-length: ${Buffer.byteLength(body)}`];
  stream.on("error", () => {});
  stream.end([`HTTP/1.1 ${status}`, ...headers, "", body].join("\r\n"), () => stream.destroy());
}
