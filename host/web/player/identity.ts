import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import { MAX_OTHER_TOKENS } from "../../wire/handshake.ts";
import { readStored, writeStored } from "../ui/storage.ts";
import { withStorageLock } from "../ui/storage-lock.ts";
import { newToken, readSeats, type Seat, writeSeats } from "./stored-seats.ts";

const NAME_KEY = "modyard.name";
/** A hidden page's timers may run only once a minute. */
const HOLD = { renewMs: 20_000, lastsMs: 90_000 } as const;

/**
 * Keeps the secret from which the host derives `player.id`. A browser is one player, whatever their name; but a second
 * page that joins under another name while the first is open is a second player, so that authors can test alone. From
 * then on each name is a player of its own.
 */
export class Identity {
  readonly #page = bytesToHex(randomBytes(8));
  /** This page's player. Where the browser forbids storage, it is the only copy. */
  #seat: Seat | undefined;

  constructor() {
    setInterval(() => this.#hold(HOLD.lastsMs), HOLD.renewMs);
    addEventListener("pageshow", () => this.#hold(HOLD.lastsMs));
    addEventListener("pagehide", () => this.#hold(0));
  }

  get lastName(): string {
    return this.#seat?.name ?? readStored(NAME_KEY) ?? "";
  }

  /** Whether another page took over this page's player while this one was away. */
  get hasLostSeat(): boolean {
    return readSeats().some(({ token, page }) => token === this.#seat?.token && page !== this.#page);
  }

  /** `others` are the tokens of the browser's other players. */
  tokensFor(name: string): Promise<{ token: string; others: string[] }> {
    return withStorageLock(() => {
      writeStored(NAME_KEY, name);
      this.#hold(0);
      const token = this.#take(name);
      const others = readSeats().flatMap((seat) => (seat.token === token ? [] : seat.token));
      return { token, others: others.slice(0, MAX_OTHER_TOKENS) };
    });
  }

  #take(name: string): string {
    const seats = readSeats();
    const [only] = seats.length === 1 ? seats : [];
    const free = only && only.takenUntil <= Date.now() ? only : undefined;
    const known = seats.find((seat) => seat.name === name) ?? (seats.length === 0 ? this.#seat : free);
    const token = known?.token ?? newToken();
    this.#seat = { token, name, takenUntil: Date.now() + HOLD.lastsMs, page: this.#page };
    const index = seats.findIndex((seat) => seat.token === token);
    seats[index < 0 ? seats.length : index] = this.#seat;
    writeSeats(seats);
    return token;
  }

  /** Keeps this page's claim on its player for `ms` more, unless another page has taken the player over. */
  #hold(ms: number): void {
    const seats = readSeats();
    const renew = (seat: Seat): Seat => (seat.page === this.#page ? { ...seat, takenUntil: Date.now() + ms } : seat);
    if (seats.some(({ page }) => page === this.#page)) writeSeats(seats.map(renew));
  }
}
