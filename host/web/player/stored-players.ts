import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import { isRecord } from "../../../sdk/checks.ts";
import { readStoredList, writeStored } from "../ui/storage.ts";

/** A player whom this browser has been. */
export interface StoredPlayer {
  readonly token: string;
  readonly name: string;
  /** Until this time, in ms since 1970, a page is playing as this player. */
  readonly takenUntil: number;
  /** The id of that page. */
  readonly page?: string;
}

const PLAYERS_KEY = "modyard.seats.v1";

export function newToken(): string {
  return bytesToHex(randomBytes(24));
}

export function readPlayers(): StoredPlayer[] {
  return readStoredList(
    PLAYERS_KEY,
    (player): player is StoredPlayer => isRecord(player) && typeof player.token === "string",
  );
}

export function writePlayers(players: readonly StoredPlayer[]): void {
  writeStored(PLAYERS_KEY, JSON.stringify(players));
}
