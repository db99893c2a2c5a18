import { type HostAccess, PasswordNeeded, withTimeout } from "../peer/download.ts";
import { JoinRefused } from "../peer/join-refused.ts";
import { createRoom, enterRoom, fetchLobby, hasPlace } from "../peer/lobby.ts";
import type { JoinTicket, ListedRoom } from "../wire/lobby.ts";
import { pageAddress, tokenForHost } from "./host-address.ts";
import type { JoinSessionOptions } from "./peer.ts";

/** Long enough for a large world to be opened. */
const TIMEOUT_MS = 90_000;
const ROOMS_TRIED = 3;

/** Gets a place from a fleet's lobby. For a seat that is being kept for the player, the ticket is empty. */
export function findRoom(address: URL, options: JoinSessionOptions): Promise<JoinTicket> {
  const { room, create, token } = options;
  if (room !== undefined && create !== undefined) throw new TypeError("Give either room or create, and not both.");
  return askLobby(address, options, async (lobby) => {
    if (create !== undefined) return createRoom(lobby, create);
    if (room === undefined) return findAnyRoom(lobby, token);
    try {
      return await enterRoom(lobby, room);
    } catch (error) {
      const { rooms } = await fetchLobby(lobby).catch(() => ({ rooms: [] }));
      const seat = findSeat(
        rooms.filter(({ id }) => id === room),
        token,
      );
      if (seat) return seat;
      throw error;
    }
  });
}

function findSeat(rooms: readonly ListedRoom[], token: string | undefined): JoinTicket | undefined {
  const own = token && rooms.find((room) => hasPlace(room, [tokenForHost(token, pageAddress(room.url))]));
  return own ? { room: own.id, url: own.url, ticket: "" } : undefined;
}

/** Runs `ask`, and gives up if the lobby does not answer. */
export function askLobby<Answer>(
  address: URL,
  { password, signal }: Pick<JoinSessionOptions, "password" | "signal">,
  ask: (lobby: HostAccess) => Promise<Answer>,
): Promise<Answer> {
  const message = `${address} has not answered in ${TIMEOUT_MS / 1000} s.`;
  return withTimeout({ address, password, signal }, TIMEOUT_MS, message, ask);
}

/** Prefers a room that holds the player's seat, then the fullest with space, so that players meet, then a new one. */
async function findAnyRoom(lobby: HostAccess, token: string | undefined): Promise<JoinTicket> {
  const { rooms, kinds } = await fetchLobby(lobby);
  const seat = findSeat(rooms, token);
  if (seat) return seat;
  const mayEnter = ({ locked }: { locked: boolean }): boolean => !locked || Boolean(lobby.password);
  const open = rooms.filter((room) => mayEnter(room) && room.taken < room.maxPlayers && room.endsIn === null);
  for (const { id } of open.sort((a, b) => b.players - a.players).slice(0, ROOMS_TRIED)) {
    // It may have filled or closed meanwhile.
    const pass = await enterRoom(lobby, id).catch(() => undefined);
    if (pass) return pass;
  }
  const offered = kinds.filter(({ unavailable }) => unavailable === null);
  const kind = offered.find((each) => mayEnter(each) && !each.saved) ?? offered.find(mayEnter);
  if (kind) return createRoom(lobby, kind.id);
  if (offered.length > 0) throw new PasswordNeeded("The sessions here need a password.");
  const details = kinds.map(({ id, unavailable }) => `${id}: ${unavailable}`);
  throw new JoinRefused("No session has a place for you, and none can be opened.", details);
}
