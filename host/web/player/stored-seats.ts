import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import { isRecord } from "../../../sdk/checks.ts";
import { readStoredList, writeStored } from "../ui/storage.ts";

/** A player whom this browser has been. */
export interface Seat {
  readonly token: string;
  readonly name: string;
  /** Until this time, in ms since 1970, a page is playing as this player. */
  readonly takenUntil: number;
  /** The id of that page. */
  readonly page?: string;
}

const SEATS_KEY = "modyard.seats.v1";

export function newToken(): string {
  return bytesToHex(randomBytes(24));
}

export function readSeats(): Seat[] {
  return readStoredList(SEATS_KEY, (seat): seat is Seat => isRecord(seat) && typeof seat.token === "string");
}

export function writeSeats(seats: readonly Seat[]): void {
  writeStored(SEATS_KEY, JSON.stringify(seats));
}
