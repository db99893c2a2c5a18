import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import { isRecord } from "../../../sdk/checks.ts";

/** A player whom this browser has been. */
export interface Seat {
  readonly token: string;
  readonly name: string;
  /** Until when a page is playing as them, in ms since 1970. */
  readonly takenUntil: number;
}

const SEATS_KEY = "modyard.seats.v1";
const NAME_KEY = "modyard.name";
/** A hidden page's timers may run only once a minute. */
const HOLD = { renewMs: 20_000, lastsMs: 90_000 } as const;

/**
 * Keeps the secret from which the host derives `player.id`. A browser is one player, whatever their name; but a second
 * page that joins under another name while the first is open is a second player, so that authors can test alone.
 */
export class Identity {
  #seat: Seat | null = null;

  constructor() {
    setInterval(() => this.#hold(HOLD.lastsMs), HOLD.renewMs);
    addEventListener("pagehide", () => this.#hold(0));
  }

  get lastName(): string {
    return this.#seat?.name ?? read(NAME_KEY) ?? "";
  }

  tokenFor(name: string): string {
    const token = this.#seat?.token ?? chooseSeat(readSeats(), name, Date.now())?.token ?? bytesToHex(randomBytes(24));
    this.#seat = { token, name, takenUntil: 0 };
    write(NAME_KEY, name);
    this.#hold(HOLD.lastsMs);
    return token;
  }

  #hold(ms: number): void {
    if (!this.#seat) return;
    const held = { ...this.#seat, takenUntil: Date.now() + ms };
    const seats = readSeats();
    const index = seats.findIndex(({ token }) => token === held.token);
    seats[index < 0 ? seats.length : index] = held;
    write(SEATS_KEY, JSON.stringify(seats));
  }
}

function chooseSeat(seats: readonly Seat[], name: string, now: number): Seat | undefined {
  return seats.find((seat) => seat.name === name) ?? seats.find(({ takenUntil }) => takenUntil <= now);
}

function readSeats(): Seat[] {
  try {
    const seats: unknown[] = JSON.parse(read(SEATS_KEY) ?? "[]");
    return seats.filter((seat): seat is Seat => isRecord(seat) && typeof seat.token === "string");
  } catch {
    return [];
  }
}

// Where the browser forbids storage, the player is a new one on each visit.
function read(key: string): string | null {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

function write(key: string, value: string): void {
  try {
    localStorage.setItem(key, value);
  } catch {}
}
