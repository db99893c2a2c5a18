import { hasPlace } from "../../peer/lobby.ts";
import type { ListedRoom } from "../../wire/lobby.ts";
import { readPlayers } from "../player/stored-players.ts";
import { readStoredStrings, writeStored } from "../ui/storage.ts";

const TICKETS_KEY = "modyard.tickets.v1";
const TICKETS_KEPT = 8;

/** Stores a ticket. A player who leaves the join dialog has no seat yet, so only the ticket holds their place. */
export function keepTicket(ticket: string): void {
  writeStored(TICKETS_KEY, JSON.stringify([ticket, ...readStoredStrings(TICKETS_KEY)].slice(0, TICKETS_KEPT)));
}

/** This browser's place in the room, if it has one, with the ticket that it may still need. */
export function findOwnPlace(room: ListedRoom): { readonly ticket: string | undefined } | undefined {
  const ticket = readStoredStrings(TICKETS_KEY).find((each) => hasPlace(room, [each]));
  const tokens = readPlayers().map(({ token }) => token);
  return ticket || hasPlace(room, tokens) ? { ticket } : undefined;
}
