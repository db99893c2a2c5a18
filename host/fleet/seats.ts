import { randomBytes } from "node:crypto";
import { subnetOf } from "../server/peers/addresses.ts";
import type { SeatPolicy } from "../server/peers/connection-manager.ts";
import { claimOf } from "../wire/lobby.ts";
import { LobbyError } from "./lobby-error.ts";

interface SeatLimits {
  readonly seats: number;
  /** How long a ticket is valid, and a seat is held. */
  readonly keepMs: number;
  seatsAt(address: string): number;
}

interface Reservation {
  /** The player's address, as `subnetOf` gives it. */
  readonly from: string;
  /** Infinity while the player is connected. */
  readonly until: number;
  /** See `ListedRoom.claims`. */
  readonly claims: readonly string[];
}

/** A room's seats. A ticket reserves one, so that whoever has a ticket gets in. */
export class Seats implements SeatPolicy {
  /** See `ListedRoom.salt`. */
  readonly salt = randomBytes(9).toString("base64url");

  readonly #limits: SeatLimits;
  readonly #now: () => number;
  readonly #tickets = new Map<string, Reservation>();
  /** By player id. */
  readonly #seats = new Map<string, Reservation>();

  constructor(limits: SeatLimits, now: () => number = () => performance.now()) {
    this.#limits = limits;
    this.#now = now;
  }

  get taken(): number {
    return this.#places().length;
  }

  get claims(): string[] {
    return this.#places().flatMap(({ claims }) => claims);
  }

  /** Throws when there is no place for the caller. */
  issue(address: string): string {
    const from = subnetOf(address);
    const places = this.#places();
    if (places.length >= this.#limits.seats) {
      throw new LobbyError(
        409,
        `The session is full (max_players is ${this.#limits.seats}). Choose another, or try later.`,
      );
    }
    const most = this.#limits.seatsAt(address);
    if (places.filter((place) => place.from === from).length >= most) {
      throw new LobbyError(409, `Your address has its share of places here (max_players_per_address is ${most}).`);
    }
    const ticket = randomBytes(18).toString("base64url");
    const claims = [claimOf(this.salt, ticket)];
    this.#tickets.set(ticket, { from, claims, until: this.#now() + this.#limits.keepMs });
    return ticket;
  }

  admit(id: string, address: string, ticket = "", token = ""): boolean {
    this.#places();
    if (!this.#tickets.delete(ticket) && !this.#seats.has(id)) return false;
    // The ticket gets a claim too, since a lobby at another origin may know the ticket but not the token.
    const claims = [token, ticket].filter(Boolean).map((secret) => claimOf(this.salt, secret));
    this.#seats.set(id, { from: subnetOf(address), claims, until: Infinity });
    return true;
  }

  hold(id: string): void {
    const seat = this.#seats.get(id);
    if (seat) this.#seats.set(id, { ...seat, until: this.#now() + this.#limits.keepMs });
  }

  release(id: string): void {
    this.#seats.delete(id);
  }

  /** Removes the expired reservations, and returns the rest. */
  #places(): Reservation[] {
    const now = this.#now();
    for (const places of [this.#tickets, this.#seats]) {
      for (const [key, { until }] of places) if (until <= now) places.delete(key);
    }
    return [...this.#tickets.values(), ...this.#seats.values()];
  }
}
