import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { type Announcement, GOING_AWAY, type Hello, MAX_HELLO_FILE_BYTES, Route } from "../../wire/handshake.ts";
import type { Session } from "../session.ts";
import { placeOf } from "./addresses.ts";
import { Allowances } from "./allowance.ts";
import { findDifferences } from "./content-check.ts";
import type { Guard } from "./guard.ts";
import { playerIdOf, type Refusal } from "./hello.ts";
import type { Downloads } from "./offer.ts";
import type { Seat } from "./seat.ts";
import { MAX_MESSAGE_BYTES, Visitor } from "./visitor.ts";

/** The rate limit on new sockets from one address. Each join is work for every mod, and a line in the log. */
const ARRIVALS = { burst: 100, perSecond: 2, perTick: 1 / 30 };
const HELLO_BYTES_PER_MOD = 512;
const MAX_DEPARTED = 100;

/** The close codes of a peer that left on purpose or was refused. A page reload has a different code. */
const LEFT_FOR_GOOD = [1000, 1005, 1008];

/** Decides who may join a session that admits by ticket. */
export interface Seating {
  /** Returns false when the player has neither a seat nor a valid ticket. The ticket is used up. */
  admit(id: string, address: string, ticket: string | undefined, token: string): boolean;
  /** The player's connection has dropped: keep their seat for a while. */
  hold(id: string): void;
  release(id: string): void;
}

export interface GateOptions {
  /** Whether each join and leave is a line in the log. */
  readonly logsJoins?: boolean;
  /** Without this, nobody needs a ticket. */
  readonly seating?: Seating;
}

/** Accepts WebSockets, takes them through the handshake, and tracks who has joined. */
export class Gate {
  /** By player id, in the order in which they joined. */
  readonly joined = new Map<string, Visitor>();
  /** The last players to have left, by id. */
  readonly departed = new Map<string, { readonly name: string; readonly address: string }>();

  readonly #session: Session;
  readonly #guard: Guard;
  readonly #offerings: Downloads;
  readonly #logsJoins: boolean;
  readonly #seating: Seating | undefined;
  readonly #sockets = new WebSocketServer({ noServer: true, autoPong: false });
  readonly #arrivals: Allowances;
  #announcement: (() => Announcement) | undefined;

  constructor(session: Session, guard: Guard, offerings: Downloads, { logsJoins = true, seating }: GateOptions) {
    this.#session = session;
    this.#guard = guard;
    this.#offerings = offerings;
    this.#logsJoins = logsJoins;
    this.#seating = seating;
    const burst = Math.max(ARRIVALS.burst, 2 * (guard.network.maxPlayersPerAddress ?? 0));
    this.#arrivals = new Allowances({ ...ARRIVALS, burst }, session);
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    const guard = this.#guard;
    const address = guard.addressOf(request);
    const denial = guard.checkSite(request);
    if (denial) {
      guard.warn(`A socket from ${address} was refused`, denial);
      turnAway(stream, "403 Forbidden", denial);
    } else if (request.url?.split("?")[0] !== Route.socket) {
      turnAway(stream, "404 Not Found", { reason: `The socket is at ${Route.socket}.` });
    } else if (guard.playersAllowedAt(address) < Infinity && !this.#arrivals.of(placeOf(address)).take()) {
      const refusal = { reason: "Too many sockets have been opened from that address. Try again in a minute." };
      guard.warn(`A socket from ${address} was refused`, refusal);
      turnAway(stream, "429 Too Many Requests", refusal);
    } else {
      const listings = this.#offerings.offer.mods.length * HELLO_BYTES_PER_MOD;
      this.#sockets.options.maxPayload = MAX_MESSAGE_BYTES + MAX_HELLO_FILE_BYTES + listings;
      this.#sockets.handleUpgrade(request, stream, head, (socket) => this.#receive(socket, address));
    }
  }

  /** Notifies everyone who has joined or joins later. `words` is called for each, so the text can count down. */
  announce(words: () => Announcement): void {
    this.#announcement = words;
    for (const visitor of this.joined.values()) visitor.tell({ type: "notice", ...words() });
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

  #receive(socket: WebSocket, address: string): void {
    const visitor: Visitor = new Visitor(socket, address, this.#session, this.#guard.network, {
      greeted: (hello) => this.#greet(visitor, hello),
      gone: (fault) => {
        const { seat } = visitor;
        if (seat) this.#depart(seat, address);
        if (fault) this.#guard.warn(seat ? `${seat.name} was dropped` : `A peer at ${address} was refused`, fault);
        else if (seat && this.#logsJoins) this.#session.log("info", `${seat.name} left.`);
      },
    });
    socket.on("close", (code) => {
      const id = visitor.seat?.id;
      if (id === undefined || this.joined.has(id)) return;
      if (LEFT_FOR_GOOD.includes(code)) this.#seating?.release(id);
      else this.#seating?.hold(id);
    });
  }

  #depart({ id, name }: Seat, address: string): void {
    this.joined.delete(id);
    this.departed.set(id, { name, address });
    const [oldest = id] = this.departed.keys();
    if (this.departed.size > MAX_DEPARTED) this.departed.delete(oldest);
  }

  #greet(visitor: Visitor, { name, token, others = [], password, ticket, mods }: Hello): void {
    const { address } = visitor;
    const id = playerIdOf(token);
    for (const each of [token, ...others]) visitor.ids.add(playerIdOf(each));
    const refusal =
      this.#guard.checkBans(address, visitor.ids) ??
      this.#guard.checkPassword(address, password) ??
      this.#checkContent(mods) ??
      this.#checkRoom(id, address);
    if (refusal) {
      this.#guard.warn(`${name} was refused`, refusal);
      visitor.sendAway(refusal);
      return;
    }
    if (this.#seating?.admit(id, address, ticket, token) === false) {
      const why = ticket ? "That ticket has been used, or has expired." : "This session admits by ticket.";
      visitor.dismiss({ type: "ticket-needed", reason: `${why} Join through the lobby.` });
      return;
    }
    this.joined.get(id)?.sendAway({ reason: "You have joined from somewhere else, and that connection took over." });
    this.joined.set(id, visitor);
    this.departed.delete(id);
    for (const other of visitor.ids) this.joined.get(other)?.ids.add(id);
    visitor.welcome(id, name);
    if (this.#announcement) visitor.tell({ type: "notice", ...this.#announcement() });
    if (this.#logsJoins) this.#session.log("info", `${name} joined from ${address}, with the id ${id}.`);
  }

  #checkContent(mods: Hello["mods"]): Refusal | undefined {
    const details = findDifferences(this.#offerings.offer, mods);
    if (details.length === 0) return undefined;
    return { reason: "The peer's mods differ from the host's. Get the host's copies, or join with --fetch.", details };
  }

  #checkRoom(id: string, address: string): Refusal | undefined {
    const others = [...this.joined.values()].filter(({ seat }) => seat?.id !== id);
    const place = placeOf(address);
    const neighbours = others.filter((other) => placeOf(other.address) === place).length;
    if (others.length >= this.#guard.network.maxPlayers) {
      return { reason: `The session is full (max_players is ${others.length}). Try again later.` };
    }
    if (neighbours < this.#guard.playersAllowedAt(address)) return undefined;
    return {
      reason: `Too many players are here from your address (max_players_per_address is ${neighbours}). Try again later.`,
    };
  }
}

export function turnAway(stream: Duplex, status: string, { reason }: Refusal): void {
  const body = JSON.stringify({ reason });
  const headers = ["connection: close", "content-type: application/json", `content-length: ${Buffer.byteLength(body)}`];
  stream.on("error", () => {});
  stream.end([`HTTP/1.1 ${status}`, ...headers, "", body].join("\r\n"), () => stream.destroy());
}
