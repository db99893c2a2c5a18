import type { RosterEntry, WorldInfo } from "../../wire/packet.ts";
import { playerColor } from "../content/avatar.ts";
import { byId, element, setText } from "./dom.ts";

const MAX_LISTED_PLAYERS = 12;
const BUILT_IN: readonly (readonly [keys: readonly string[], label: string])[] = [
  [["W", "A", "S", "D"], "Walk"],
  [["Mouse"], "Look"],
  [["Space"], "Jump"],
  [["E"], "Use"],
  [["Enter"], "Chat"],
];

export function showControls(actions: WorldInfo["actions"]): void {
  const declared = actions.map(({ key, label }) => [[keyName(key)], label] as const);
  const rows = [...BUILT_IN, ...declared].flatMap(([keys, label]) => [
    element("dt", "", ...keys.map((key) => element("kbd", "", key))),
    element("dd", "", label),
  ]);
  byId("controls").replaceChildren(...rows);
}

export function showPlayers(players: ReadonlyMap<string, RosterEntry>, ownId: string): void {
  const ownFirst = [...players.values()].sort((a, b) => Number(b.id === ownId) - Number(a.id === ownId));
  const rows = ownFirst.slice(0, MAX_LISTED_PLAYERS).map((player) => {
    const row = element("li", player.id === ownId ? "own" : "", element("bdi", "", player.name));
    row.style.setProperty("--tint", playerColor(player));
    return row;
  });
  setText(byId("player-count"), players.size === 1 ? "1 player" : `${players.size} players`);
  byId("player-list").replaceChildren(...rows);
}

function keyName(key: string): string {
  const words = key.replace(/^mouse-(.*)/, "$1 click").replace("-", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}
