// The limits that both sides of the boundary enforce: the guest so that it can throw at the author's line, and the host
// because it cannot trust the guest.
import { type GuestEvent, Other } from "./abi.ts";

export const MAX_SAY_LENGTH = 500;
export const MAX_LOG_LENGTH = 4000;
/** How many seconds' worth of log lines a mod may write at once. */
export const LOG_BURST_SECONDS = 5;
/** Part of the error for a spawn that is over a cap. The host's log looks for it. */
export const SPAWN_REFUSED = "this mod is held back, and may have no more than";
/** How the error for too large a `state` ends, by which the host knows it. */
export const STATE_REMEDY =
  "keep large things in storage or in entities' data, or raise state_kb under [limits] in server.toml";
export const MAX_MESSAGE_KB = 16;
export const MAX_EVENT_KB = 8;
export const MAX_PUBLISHED_KB = 64;
export const MAX_PLAYER_SPEED = 20;
export const MAX_UI_VIEWS_PER_PLAYER = 16;
export const MAX_UI_VIEW_KB = 16;
export const MAX_RAY_LENGTH = 2000;
export const MAX_TIMER_SECONDS = 1e9;
export const MAX_ATTACHMENT_DEPTH = 8;
export const MAX_TIMER_DATA_KB = 2;
/** For all the signals and requests of one call together. */
export const MAX_MESSAGES_KB_PER_TICK = 512;

/** Stands for the program that embeds the host, where a mod's id is expected. No mod has it, since it has no colon. */
export const HOST_ID = "host";

/** In metres along each axis: how far from its seat's origin a player can sit. */
export const MAX_SEAT_OFFSET = 50;

/** The keys of `[[grants]]` in server.toml, and of `[asks]` in mod.toml. */
export const GRANT_NAMES = ["move_players", "change_entities_of", "moderate", "environment", "services"] as const;
export type GrantName = (typeof GRANT_NAMES)[number];

/** The player who caused this event, or -1. The mod that gets the event may move that player. */
export function actingPlayerOf(event: GuestEvent): number {
  switch (event[0]) {
    case "interact":
    case "action":
    case "ui":
      return event[1];
    case "chat":
      return event[3] === null ? -1 : event[1];
    case "contact":
      return event[4] === Other.player ? event[5] : -1;
    case "reply":
      return event[7];
    default:
      return -1;
  }
}

/** Whether the player chose to cause the event. A mod can bring about a touch, and can put an action on a walking key. */
export function isDeliberate(event: GuestEvent | undefined, player: number): boolean {
  const isChosen = event?.[0] === "interact" || event?.[0] === "chat" || (event?.[0] === "ui" && event[3] !== null);
  return isChosen && actingPlayerOf(event) === player;
}

/** What an entry of `storage` counts for against the limit. */
export function storedSize(key: string, json: string | null | undefined): number {
  return json == null ? 0 : key.length + json.length + 64;
}

/** Cuts a text to fit a line of the log, and says so at its end. */
export function logLine(text: string): string {
  if (text.length <= MAX_LOG_LENGTH) return text;
  const note = `… (cut: it has ${text.length} characters)`;
  return text.slice(0, MAX_LOG_LENGTH - note.length) + note;
}

/** In metres: the radius of `findPath`. The usual one is a player's. */
export const PATH_RADIUS = { usual: 0.3, most: 2 } as const;
