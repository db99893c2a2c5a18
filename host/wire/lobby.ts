// A fleet's lobby, in JSON. A peer reads the list, and asks with a POST for a ticket to a room or for a new room. A room
// is served below its own path exactly as a lone host is at its root.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";

export const LOBBY_VERSION = 2;

export const LobbyRoute = {
  list: "/lobby.json",
  /** Followed by a room's id, and then by any `Route`. */
  rooms: "/rooms/",
  /** Followed by a kind's id. A POST opens a room, and is answered with a `JoinTicket`. */
  kinds: "/kinds/",
  /** Answers `{ nodes }`, the addresses of the nodes that were last known to be up. It needs no Redis. */
  nodes: "/nodes.json",
  /** A page that holds a `TokenSyncPage`. */
  tokenSync: "/token-sync",
} as const;

export interface Lobby {
  readonly version: number;
  readonly rooms: readonly ListedRoom[];
  readonly kinds: readonly ListedKind[];
}

export interface Description {
  readonly name: string;
  /** The room has a password, so the list hides its map, its mods and its players' names. */
  readonly locked: boolean;
  /** The kind has one saved world, whose room has the kind's id. */
  readonly saved: boolean;
  readonly map: string | null;
  readonly mods: readonly string[];
  readonly maxPlayers: number;
}

export interface ListedKind extends Description {
  readonly id: string;
  /** Why no room of this kind can be opened now, or null. */
  readonly unavailable: string | null;
}

export interface ListedRoom extends Description {
  readonly id: string;
  readonly kind: string;
  /** Its page. It may be relative to the lobby's. */
  readonly url: string;
  readonly players: number;
  /** The names of the first few players. */
  readonly names: readonly string[];
  /** Places that are not free: players, tickets and kept seats. */
  readonly taken: number;
  /** The `claimOf` each ticket and token that has one of those places. */
  readonly claims: readonly string[];
  /** New for each session, so that claims do not show who comes back to a saved world. */
  readonly salt: string;
  /** The seconds until it ends, while its node drains. It gives no tickets then. */
  readonly endsIn: number | null;
}

/** A place in a room, which is kept for a while for whoever shows the ticket first. */
export interface JoinTicket {
  readonly room: string;
  /** As a `ListedRoom`'s. */
  readonly url: string;
  readonly ticket: string;
}

export interface TokenSyncPage {
  /** As in `LobbyRoute.nodes`. */
  readonly nodes: readonly string[];
  /** What a page of one of them has posted here. */
  readonly message: string | null;
}

/** A hash by which the holder of a ticket or a token finds their place in the list. */
export function claimOf(salt: string, secret: string): string {
  return bytesToHex(sha256(utf8ToBytes(`${salt}\n${secret}`))).slice(0, 10);
}
