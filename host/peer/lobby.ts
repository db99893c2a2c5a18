import { isRecord } from "../../sdk/checks.ts";
import { Route } from "../wire/handshake.ts";
import { claimOf, type JoinTicket, type ListedRoom, LOBBY_VERSION, type Lobby, LobbyRoute } from "../wire/lobby.ts";
import { fetchJson, type HostAccess } from "./download.ts";
import { JoinRefused } from "./join-refused.ts";

const MALFORMED = "The lobby's answer is malformed. Ask whoever runs it to update Modyard.";

/** Fetches a lobby's list, with each room's `url` made absolute. */
export async function fetchLobby(lobby: HostAccess): Promise<Lobby> {
  const body = await fetchJson(lobby, LobbyRoute.list, "The list of sessions");
  if (!isRecord(body) || typeof body.version !== "number") {
    throw new JoinRefused("What answers at this address is not a Modyard lobby. Check the address and its port.");
  }
  if (body.version !== LOBBY_VERSION) {
    const remedy = body.version > LOBBY_VERSION ? "Update Modyard, or reload the page." : "The fleet must update.";
    throw new JoinRefused(
      `The lobby's list has version ${body.version}, and this peer reads ${LOBBY_VERSION}. ${remedy}`,
    );
  }
  if (![body.rooms, body.kinds].every((list) => Array.isArray(list) && list.every(isDescribed))) {
    throw new JoinRefused(MALFORMED);
  }
  const listed = body as unknown as Lobby;
  return { ...listed, rooms: listed.rooms.map((room) => ({ ...room, url: wholeAddress(room.url, lobby) })) };
}

/** Whether one of these tickets and tokens has a place in the room. */
export function hasPlace({ salt, claims }: ListedRoom, secrets: readonly string[]): boolean {
  return secrets.some((secret) => claims.includes(claimOf(salt, secret)));
}

export function enterRoom(lobby: HostAccess, room: string): Promise<JoinTicket> {
  return fetchPass(lobby, LobbyRoute.rooms + encodeURIComponent(room) + Route.ticket);
}

export function createRoom(lobby: HostAccess, kind: string): Promise<JoinTicket> {
  return fetchPass(lobby, LobbyRoute.kinds + encodeURIComponent(kind));
}

/** Gets a ticket from the room itself, for a player who came by its address or whose ticket has expired. */
export async function renewTicket(room: HostAccess): Promise<string> {
  return (await fetchPass(room, Route.ticket)).ticket;
}

/** The lobby of the node that has this page, if it is a room's. */
export function lobbyOf(page: URL): URL | undefined {
  return new RegExp(`${LobbyRoute.rooms}[^/]+/[^/]*$`).test(page.pathname) ? new URL("../../", page) : undefined;
}

async function fetchPass(host: HostAccess, route: string): Promise<JoinTicket> {
  const body = await fetchJson(host, route, "The ticket", "POST");
  if (!isRecord(body) || typeof body.room !== "string" || typeof body.ticket !== "string") {
    throw new JoinRefused(MALFORMED);
  }
  return { room: body.room, url: wholeAddress(body.url, host), ticket: body.ticket };
}

/** Resolves a room's address. A page navigates to it, so only http and https are allowed, never `javascript:`. */
function wholeAddress(url: unknown, { address }: HostAccess): string {
  const whole = typeof url === "string" && URL.canParse(url, String(address)) ? new URL(url, address).href : "";
  if (!/^https?:/.test(whole)) throw new JoinRefused(MALFORMED);
  return whole;
}

function isDescribed(entry: unknown): boolean {
  return isRecord(entry) && typeof entry.id === "string" && typeof entry.name === "string" && Array.isArray(entry.mods);
}
