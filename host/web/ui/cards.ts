import { counted } from "../../formats/wording.ts";
import { byId, element, setText } from "../../page/dom.ts";
import type { OwnState, RosterEntry, WorldInfo } from "../../wire/packet.ts";
import { playerColor } from "../content/avatar.ts";

const MAX_LISTED_PLAYERS = 12;

/** `labelOf` gives the label on the physical key for a mod's key name. */
export function showControls(actions: WorldInfo["actions"], labelOf: (key: string) => string): void {
  const keys = (...names: string[]): string[] => names.map((name) => keyName(labelOf(name)));
  const rows: (readonly [keys: string[], label: string])[] = [
    [keys("w", "a", "s", "d"), "Walk"],
    [["Mouse"], "Look"],
    [["Space"], "Jump"],
    [keys("e"), "Use"],
    [["Enter"], "Chat"],
    ...actions.map(({ key, label }) => [keys(key), label] as const),
  ];
  byId("controls").replaceChildren(
    ...rows.flatMap(([names, label]) => [
      element("dt", "", ...names.map((name) => element("kbd", "", name))),
      element("dd", "", label),
    ]),
  );
  setText(byId("hint").firstChild as Node, keys("e").join());
}

/** Says what the use key does now, if anything. */
export function showHint(own: OwnState | null): void {
  const hint = byId("hint");
  hint.hidden = !own?.focus && !own?.seat;
  hint.classList.toggle("riding", own?.seat !== undefined);
  setText(hint.lastChild as Node, own?.seat ? " Get off" : " Use");
}

export function showPlayers(players: ReadonlyMap<string, RosterEntry>, ownId: string): void {
  const ownFirst = [...players.values()].sort((a, b) => Number(b.id === ownId) - Number(a.id === ownId));
  const rows = ownFirst.slice(0, MAX_LISTED_PLAYERS).map((player) => {
    const row = element("li", player.id === ownId ? "own" : "", element("bdi", "", player.name));
    row.style.setProperty("--tint", playerColor(player));
    return row;
  });
  if (players.size > rows.length) rows.push(element("li", "more", `and ${players.size - rows.length} more`));
  setText(byId("player-count"), counted(players.size, "player"));
  byId("player-list").replaceChildren(...rows);
}

function keyName(key: string): string {
  const words = key.replace(/^mouse-(.*)/, "$1 click").replace("-", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}
