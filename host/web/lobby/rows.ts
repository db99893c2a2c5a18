import { element } from "../../page/dom.ts";
import type { Description, ListedKind, ListedRoom } from "../../wire/lobby.ts";

const MODS_SHOWN = 8;

/** `isOwn` when one of the room's places is this browser's. */
export function roomRow(room: ListedRoom, isOwn: boolean, join: () => void): HTMLElement {
  const { players, taken, maxPlayers, names, endsIn } = room;
  const notes = names.length > 0 ? [element("p", "", "Players: ", ...some(names, players))] : [];
  const kept = taken - players;
  if (kept > 0) {
    const places = kept === 1 ? "1 place is kept for a player who is" : `${kept} places are kept for players who are`;
    notes.push(element("p", "faint", `${places} joining or reconnecting.`));
  }
  if (isOwn) notes.push(element("p", "own", "You have a place here."));
  if (endsIn !== null) notes.push(element("p", "unavailable", `Its node is shutting down. It ends in ${endsIn} s.`));
  const count = element("span", "count", `${taken} / ${maxPlayers}`);
  count.title = "Places taken";
  const whyNotJoinable = endsIn !== null ? "Closing" : taken >= maxPlayers ? "Full" : null;
  const label = isOwn ? "Rejoin" : (whyNotJoinable ?? "Join");
  return row(room, notes, count, button(label, room, "primary", isOwn || !whyNotJoinable ? join : null));
}

export function kindRow(kind: ListedKind, create: () => void): HTMLElement {
  const why = kind.unavailable ? [element("p", "unavailable", kind.unavailable)] : [];
  return row(
    kind,
    why,
    element("span"),
    button(kind.saved ? "Open" : "Create", kind, "", kind.unavailable ? null : create),
  );
}

function row(what: Description & { id: string }, more: HTMLElement[], count: Node, action: Node): HTMLElement {
  const tags = [what.saved && "saved world", what.locked && "password"].filter((tag) => tag !== false);
  const title = element("h3", "", element("bdi", "", what.name), ...tags.map((tag) => element("span", "tag", tag)));
  const facts = [element("p", "faint", word(what.id), ...(what.map === null ? [] : [" · on ", word(what.map)]))];
  if (what.mods.length > 0) {
    const mods = element("p", "faint", "Mods: ", ...some(what.mods.slice(0, MODS_SHOWN), what.mods.length));
    mods.title = what.mods.join(", ");
    facts.push(mods);
  }
  return element("li", "card", element("div", "", title, ...facts, ...more), count, action);
}

/** Isolates a word, so that right-to-left text cannot reorder its neighbours. */
function word(text: string): HTMLElement {
  return element("bdi", "word", text);
}

/** "a, b and 3 more". */
function some(shown: readonly string[], all: number): (Node | string)[] {
  const listed = shown.flatMap((text, index) => [index > 0 ? ", " : "", word(text)]);
  return all > shown.length ? [...listed, ` and ${all - shown.length} more`] : listed;
}

function button(label: string, { id }: { id: string }, className: string, press: (() => void) | null): HTMLElement {
  const made = element("button", press ? className : "", label);
  made.ariaLabel = `${label} ${id}`;
  made.disabled = press === null;
  made.onclick = press;
  return made;
}
