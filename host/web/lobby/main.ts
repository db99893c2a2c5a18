import { byId, setText } from "../../page/dom.ts";
import { PasswordNeeded } from "../../peer/download.ts";
import { JoinRefused } from "../../peer/join-refused.ts";
import { createRoom, enterRoom, fetchLobby } from "../../peer/lobby.ts";
import type { JoinTicket, ListedKind, ListedRoom, Lobby } from "../../wire/lobby.ts";
import { leavePassword } from "../ui/password-handover.ts";
import { Nodes } from "./nodes.ts";
import { findOwnPlace, keepTicket } from "./own-places.ts";
import { kindRow, roomRow } from "./rows.ts";

const REFRESH_MS = 2000;
/** A ticket may have to wait for a large world to open. */
const STALL_MS = { list: 5000, ticket: 90_000 } as const;
/** Long enough to read a refusal that may no longer hold. */
const TRANSIENT_MS = 6000;
const address = new URL("./", location.href).href;
const nodes = new Nodes(address);

/** From this time on, a successful refresh of the list clears the refusal. */
let refusalEndsAt = Infinity;
let refreshNow = (): void => {};

void main();

async function main(): Promise<void> {
  let closed = new URLSearchParams(location.hash.slice(1)).get("closed");
  if (closed !== null) history.replaceState(null, "", location.pathname + location.search);
  // The Back button brings the page back as it was left.
  addEventListener("pageshow", () => setBusy(false));
  document.addEventListener("visibilitychange", () => refreshNow());
  for (let shown = ""; ; await pause()) {
    if (document.hidden && shown) continue;
    try {
      const lobby = await fetchLobby({ address, stallMs: STALL_MS.list });
      const state = JSON.stringify([lobby, lobby.rooms.map(findOwnPlace)]);
      if (state !== shown) draw(lobby);
      shown = state;
      setTrouble(null);
      if (performance.now() >= refusalEndsAt) refuse(null);
      if (closed !== null) explainClosed(lobby, closed);
      closed = null;
    } catch (error) {
      setTrouble((error as Error).message);
      const other = await nodes.findLobby();
      const link = { href: `${other}${location.search}`, hidden: other === undefined || other === address };
      Object.assign(byId("other-lobby"), link);
    }
  }
}

function pause(): Promise<void> {
  return new Promise((resolve) => {
    refreshNow = resolve;
    setTimeout(resolve, REFRESH_MS);
  });
}

/** Shows that the list could not be refreshed, and disables its stale rows. */
function setTrouble(text: string | null): void {
  show("trouble", text);
  byId<HTMLFieldSetElement>("lists").disabled = text !== null;
  if (text === null) byId("other-lobby").hidden = true;
  else if (refusalEndsAt < Infinity) refuse(null);
}

/** Explains why a session's link led to the lobby instead. */
function explainClosed({ kinds }: Lobby, id: string): void {
  const world = kinds.find((kind) => kind.saved && kind.id === id);
  if (!world) refuse("That session has closed. Choose another.");
  else if (world.unavailable) refuse(`${world.name} cannot be opened now. ${world.unavailable}`, true);
}

function refuse(text: string | null, isTransient = false): void {
  show("refusal", text);
  refusalEndsAt = isTransient ? performance.now() + TRANSIENT_MS : Infinity;
}

function draw({ rooms, kinds }: Lobby): void {
  const focused = document.activeElement?.ariaLabel;
  const closed = kinds.filter(({ id, saved }) => !(saved && rooms.some((room) => room.id === id)));
  byId("rooms").replaceChildren(
    ...rooms.map((room) => roomRow(room, findOwnPlace(room) !== undefined, () => join(room))),
  );
  byId("kinds").replaceChildren(...closed.map((kind) => kindRow(kind, () => create(kind))));
  byId("no-rooms").hidden = rooms.length > 0;
  byId("offers").hidden = closed.length === 0;
  if (focused) [...document.querySelectorAll("button")].find(({ ariaLabel }) => ariaLabel === focused)?.focus();
}

function join(room: ListedRoom): void {
  const own = findOwnPlace(room);
  // A locked room's own page asks for the password, and then for a ticket.
  if (own || room.locked) goTo(room.url, own?.ticket);
  else void follow(enterRoom({ address, stallMs: STALL_MS.ticket }, room.id));
}

function goTo(page: string, ticket: string | undefined): void {
  location.assign(`${page}${location.search}${ticket ? `#ticket=${encodeURIComponent(ticket)}` : ""}`);
}

function create({ id, name, locked }: ListedKind): void {
  const form = byId<HTMLFormElement>("unlock");
  const password = byId<HTMLInputElement>("password");
  const lobby = { address, stallMs: STALL_MS.ticket };
  form.hidden = !locked;
  if (!locked) return void follow(createRoom(lobby, id));
  setText(byId("unlock-label"), name);
  password.select();
  form.onsubmit = (event) => {
    event.preventDefault();
    void follow(createRoom({ ...lobby, password: password.value }, id), password.value);
  };
}

async function follow(asked: Promise<JoinTicket>, password?: string): Promise<void> {
  refuse(null);
  setBusy(true);
  try {
    const { url, ticket } = await asked;
    if (password) leavePassword(url, ticket, password);
    keepTicket(ticket);
    goTo(url, ticket);
  } catch (error) {
    setBusy(false);
    refuse((error as Error).message, !(error instanceof JoinRefused));
    refreshNow();
    byId("refusal").scrollIntoView({ block: "nearest" });
    if (error instanceof PasswordNeeded) byId<HTMLInputElement>("password").select();
  }
}

/** Blocks input during a request, since a second click would open a second session. */
function setBusy(isBusy: boolean): void {
  byId("dialog").inert = isBusy;
  setText(byId("title"), isBusy ? "Finding you a place…" : "Choose a session");
}

function show(id: string, text: string | null): void {
  byId(id).hidden = text === null;
  setText(byId(id), text ?? "");
}
