// One node's part of the sync that begin-token-sync.ts begins. It leaves before the page has finished loading, so that the browser
// replaces this entry of its history, and keeps neither the page nor the form.

import { element } from "../../page/dom.ts";
import { tryParseJson } from "../../runtime/attempt.ts";
import type { TokenSyncPage } from "../../wire/lobby.ts";
import { newToken, readPlayers, type StoredPlayer, writePlayers } from "../player/stored-players.ts";
import { readStored, readStoredStrings, writeStored } from "../ui/storage.ts";
import { START_KEY, type Sync, type SyncStart, tokenSyncAddress, VISITED_KEY } from "./begin-token-sync.ts";

/** These keep the form within what a node accepts. */
const [MAX_PLAYERS, MAX_NAME_LENGTH] = [32, 64];
const here = new URL("./", location.href).href;

main();

function main(): void {
  const { nodes, message } = JSON.parse(decodeURIComponent(document.body.dataset.sync ?? "")) as TokenSyncPage;
  const start = tryParseJson(readStored(START_KEY, "sessionStorage") ?? "") as SyncStart | undefined;
  const arrived = message === null ? start?.sync : (JSON.parse(message) as Sync);
  if (arrived) {
    // Tokens are sent only to addresses that this node itself lists as nodes.
    const known = (list: readonly string[]): string[] => list.filter((node) => nodes.includes(node));
    const sync = visit({ ...arrived, ahead: known(arrived.ahead), waiting: known(arrived.waiting) });
    const [next = sync.home, ...ahead] = sync.ahead;
    if (next !== here && nodes.includes(next)) {
      post(next, { ...sync, ahead });
      return;
    }
  }
  location.replace(start?.page ?? here);
}

/** The first players that are found go to each node that has none. Players that a node has are never replaced. */
function visit(sync: Sync): Sync {
  const own = readPlayers();
  let seats = sync.seats.length > 0 ? sync.seats : own.slice(0, MAX_PLAYERS).map(copyOf);
  if (seats.length === 0) {
    if (sync.ahead.length > 0) return here === sync.home ? sync : { ...sync, waiting: [...sync.waiting, here] };
    seats = [{ token: newToken(), name: "", takenUntil: 0 }];
  }
  if (own.length === 0) writePlayers(seats);
  writeStored(VISITED_KEY, JSON.stringify([...new Set([...readStoredStrings(VISITED_KEY), ...sync.route])]));
  return { ...sync, seats, ahead: [...sync.ahead, ...sync.waiting], waiting: [] };
}

function copyOf({ token, name }: StoredPlayer): StoredPlayer {
  return { token, name: String(name).slice(0, MAX_NAME_LENGTH), takenUntil: 0 };
}

/** A form's body is in no address and no log, and the browser tells the node which origin has sent it. */
function post(node: string, sync: Sync): void {
  const field = Object.assign(element("input"), { type: "hidden", name: "message", value: JSON.stringify(sync) });
  const form = Object.assign(element("form", "", field), { method: "post", action: tokenSyncAddress(node) });
  document.body.append(form);
  form.submit();
}
