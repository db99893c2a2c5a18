import { counted } from "../../formats/wording.ts";
import { byId, element, setText } from "../../page/dom.ts";
import type { OwnState, RosterEntry } from "../../wire/packet.ts";
import { playerColor } from "../content/avatar.ts";
import type { Actions, Device } from "../input/held-controls.ts";

const MAX_LISTED_PLAYERS = 12;
const HEADINGS = { keyboard: "Click to look around", gamepad: "Gamepad", touch: "Drag to look around" } as const;

/** `labelOf` gives what is written on the key or the button for a control, if it has one. */
export function showControls(device: Device, actions: Actions, labelOf: (control: string) => string | undefined): void {
  const keys = (...controls: string[]): string[] => controls.map((control) => labelOf(control) ?? "None");
  const isPad = device === "gamepad";
  const rows: (readonly [keys: string[], label: string])[] = [
    [isPad ? ["Left stick"] : keys("w", "a", "s", "d"), "Walk"],
    [[isPad ? "Right stick" : "Mouse"], "Look"],
    [keys("space"), "Jump"],
    [keys("e"), "Use"],
    [isPad ? ["View"] : keys("enter"), "Chat"],
    [[isPad ? "Start" : "Esc"], "Menu"],
    ...actions.map(({ key, label }) => [keys(key), label] as const),
  ];
  setText(byId("help-heading"), HEADINGS[device]);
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
  const [words, button] = [own?.seat ? "Get off" : "Use", byId("touch-use")];
  setText(hint.lastChild as Node, ` ${words}`);
  // On a touch screen, the button itself is the hint.
  button.ariaLabel = words;
  button.classList.toggle("primary", !hint.hidden);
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
