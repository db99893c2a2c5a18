// Each node's origin has a localStorage of its own. To be one player on all of them, the tab visits each node's token-sync page
// once. A frame would not do, since browsers give a framed page other storage than it has by itself.
import { LobbyRoute } from "../../wire/lobby.ts";
import { readPlayers, type StoredPlayer } from "../player/stored-players.ts";
import { readStoredStrings } from "../ui/storage.ts";
import { healthOf, type Nodes } from "./nodes.ts";

/** What each node's page posts to the next. All addresses are of nodes' lobbies. */
export interface Sync {
  readonly home: string;
  /** Every node of the sync. */
  readonly route: readonly string[];
  readonly ahead: readonly string[];
  /** The nodes visited before any players were found, which must be visited again. */
  readonly waiting: readonly string[];
  readonly seats: readonly StoredPlayer[];
}

/** Kept in the tab's sessionStorage at the first node, where no other site can write or read it. */
export interface SyncStart {
  /** The game's page, to come back to. */
  readonly page: string;
  readonly sync: Sync;
}

export const START_KEY = "modyard.token-sync.v1";
/** In localStorage: the nodes at which this browser is known to have players. */
export const VISITED_KEY = "modyard.nodes.v1";

export function tokenSyncAddress(node: string): string {
  return new URL(`.${LobbyRoute.tokenSync}`, node).href;
}

/** Starts a sync if there are nodes that the browser has not visited. Resolves with whether the page is leaving. */
export async function beginTokenSync(nodes: Nodes): Promise<boolean> {
  try {
    // Right after a sync, whether it finished or failed, do not start another.
    const isBack = sessionStorage.getItem(START_KEY) !== null;
    sessionStorage.removeItem(START_KEY);
    const ahead = isBack ? [] : await findUnvisited(nodes);
    if (ahead.length === 0) return false;
    const sync = { home: nodes.own, route: [nodes.own, ...ahead], ahead, waiting: [], seats: [] };
    sessionStorage.setItem(START_KEY, JSON.stringify({ page: location.href, sync } satisfies SyncStart));
  } catch {
    // A browser that forbids storage has no players to share.
    return false;
  }
  location.replace(tokenSyncAddress(nodes.own));
  return true;
}

async function findUnvisited(nodes: Nodes): Promise<string[]> {
  await nodes.ready;
  // Under any other name than its --public-url, the other nodes do not know this one.
  if (!nodes.all.includes(nodes.own)) return [];
  const visited = readPlayers().length > 0 ? readStoredStrings(VISITED_KEY) : [];
  const unvisited = nodes.all.filter((node) => {
    const { origin, protocol } = new URL(node);
    // A token that has been kept under https never goes to plain http.
    return origin !== location.origin && protocol === location.protocol && !visited.includes(node);
  });
  // A node that the browser cannot reach would leave the player on an error page.
  const states = await Promise.all(unvisited.map(healthOf));
  return unvisited.filter((_, index) => states[index] === "ok" || states[index] === "draining");
}
