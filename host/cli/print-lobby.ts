import { plainText } from "../formats/plain-text.ts";
import { askLobby } from "../node-peer/find-room.ts";
import { pageAddress } from "../node-peer/host-address.ts";
import { fetchLobby, lobbyOf } from "../peer/lobby.ts";
import type { Description, ListedRoom } from "../wire/lobby.ts";
import type { JsonFlag } from "./flags.ts";
import { printJson } from "./output.ts";

/** `modyard join --list`. */
export async function printLobby(url: string, { json }: JsonFlag, signal: AbortSignal): Promise<void> {
  const page = pageAddress(url);
  const lobby = await askLobby(lobbyOf(page) ?? page, { signal }, fetchLobby);
  if (json) return printJson(lobby);
  const lines = [
    lobby.rooms.length > 0 ? "Sessions, for --room:" : "No session is open.",
    ...lobby.rooms.map(
      (room) => `  ${room.id}  ${room.taken}/${room.maxPlayers}  ${describe(room)}${describeState(room)}`,
    ),
    "Kinds, for --create:",
    ...lobby.kinds.map((kind) => `  ${kind.id}  ${describe(kind)}${kind.unavailable ? `. ${kind.unavailable}` : ""}`),
  ];
  console.log(lines.map(plainText).join("\n"));
}

function describeState({ players, taken, endsIn }: ListedRoom): string {
  const kept = taken > players ? `. ${players} playing, ${taken - players} kept` : "";
  return endsIn === null ? kept : `${kept}. It ends in ${endsIn} s, as its node is shutting down`;
}

function describe({ name, saved, locked, map, mods }: Description): string {
  const what = `${name}${saved ? ", a saved world" : ""}${locked ? ", with a password" : ""}`;
  return map === null ? what : `${what}, on ${map}, with ${mods.join(", ")}`;
}
