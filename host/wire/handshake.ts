// Before play, in JSON. A peer reads the offer over HTTP, downloads what it lacks by hash, opens the socket and says
// hello. The host answers with a welcome, after which packets flow, or with a refusal.
import type { Archetype, ModListing, SceneAsset } from "../content/content.ts";
import type { GroundListing } from "./map-listing.ts";

export const PROTOCOL_VERSION = 4;

/** A shorter token could be found from its `player.id`, which every peer sees. */
export const MIN_TOKEN_LENGTH = 16;
/** The most that the lists of files in a hello may total, in bytes of JSON. */
export const MAX_HELLO_FILE_BYTES = 256 * 1024;

/** How often a host that has nothing to send sends a heartbeat, since a page cannot see the socket's own pings. */
export const HEARTBEAT_MS = 1000;
/** How many tokens a hello can have in `others`. */
export const MAX_OTHER_TOKENS = 32;

/** The WebSocket close code of a peer that means to come back, and so keeps its seat in a fleet. */
export const BACK_SOON = 4000;
/** The WebSocket close code of a host that is ending its session on purpose. */
export const GOING_AWAY = 1001;

export const Route = {
  offer: "/session.json",
  /** Followed by a file's hash. */
  content: "/content/",
  /** Answers `{ hash, size }` of the `PropViews`, a JSON file that is made when it is first asked for. */
  views: "/views.json",
  socket: "/play",
  /** A POST, which only a fleet's room answers: with a `JoinTicket`. */
  ticket: "/ticket",
} as const;

export interface Offer {
  readonly protocol: number;
  readonly name: string;
  readonly contentCheck: "hash" | "version";
  readonly mods: readonly ModListing[];
  /** The hash of the `Catalog`, a JSON file that is served like any other. */
  readonly catalog: string;
}

/** The registry as a peer needs it. A peer with a workshop of its own builds one from that instead. */
export interface Catalog {
  readonly archetypes: readonly Archetype[];
  readonly scenes: readonly Omit<SceneAsset, "scene">[];
  readonly ground: GroundListing;
}

export interface Hello {
  readonly type: "hello";
  readonly protocol: number;
  readonly name: string;
  /** A secret that the peer makes up once and keeps. Its `player.id` is derived from it. */
  readonly token: string;
  /** The other tokens that this browser has played with. A ban of one applies to all. */
  readonly others?: readonly string[];
  readonly password?: string;
  /** For a fleet's room, unless the player still has a seat there. */
  readonly ticket?: string;
  /** The offered mods that the peer has. `files` may be left empty where the hash is the offer's. */
  readonly mods: readonly ModListing[];
}

/** What a page needs to count down to a session's end. */
export interface Ending {
  readonly seconds: number;
  /** A sentence on what the player can expect after it. */
  readonly next: string;
}

/** The host's own words, such as that it is about to shut down. */
export interface Announcement {
  readonly text: string;
  readonly ending?: Ending;
}

/** A console command, for the page's help. */
export interface HostCommand {
  readonly name: string;
  readonly help: string;
}

export type HostMessage =
  /** Only an admin gets `commands`. */
  | { readonly type: "welcome"; readonly playerId: string; readonly commands?: readonly HostCommand[] }
  /** The host closes the socket after this, and trying again unchanged is pointless. It also ends a joined peer. */
  | { readonly type: "refused"; readonly reason: string; readonly details: readonly string[] }
  /** Also closes the socket, but the peer may come back with a ticket from `Route.ticket`. */
  | { readonly type: "ticket-needed"; readonly reason: string }
  /** With `inChat`, it answers an admin's command. */
  | ({ readonly type: "notice"; readonly inChat?: true } & Announcement)
  /** Shows that the link works. With `bytes`, a packet of that size follows, and may take long to arrive. */
  | { readonly type: "heartbeat"; readonly bytes?: number }
  /** The content was reloaded. The reset that follows belongs to this offer. */
  | { readonly type: "offer"; readonly offer: Offer };
