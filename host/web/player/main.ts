import { byId } from "../../page/dom.ts";
import { fetchOffer, PasswordNeeded } from "../../peer/download.ts";
import { lobbyOf } from "../../peer/lobby.ts";
import { BrowserStore } from "../content/browser-store.ts";
import { Library } from "../content/library.ts";
import type { DevTools } from "../dev/dev-tools.ts";
import { beginTokenSync } from "../lobby/begin-token-sync.ts";
import { Nodes } from "../lobby/nodes.ts";
import { Stage } from "../render/stage.ts";
import { showWarning } from "../ui/alerts.ts";
import { JoinDialog } from "../ui/join-dialog.ts";
import { takePassword } from "../ui/password-handover.ts";
import { Preferences } from "../ui/preferences.ts";
import { applyPreferences } from "./apply-preferences.ts";
import { Game } from "./game.ts";
import { Identity } from "./identity.ts";
import { type Joiner, stayJoined } from "./link.ts";
import { LobbyLinks } from "./lobby-links.ts";
import { watchPresence } from "./page-presence.ts";
import { snapshotOf } from "./snapshot.ts";

/** Without a GPU, every frame takes the processor from a host that may be on the same machine. */
const SOFTWARE_FRAME_MS = 45;
/** Walking goes on between slow frames, and in a hidden page. */
const WALK_EVERY_MS = 40;
/** A file may wait its turn behind others on a slow link. */
const DOWNLOAD_STALL_MS = 20_000;

const whenShown = watchPresence();
void main();

async function main(): Promise<void> {
  const query = new URLSearchParams(location.search);
  const dialog = new JoinDialog();
  const lobby = lobbyOf(new URL(location.href));
  const nodes = lobby && new Nodes(lobby.href);
  const lobbyLinks = nodes && new LobbyLinks(nodes);
  if (nodes && (await beginTokenSync(nodes))) return;
  const ticket = takeTicket();
  const password = takePassword(ticket);
  dialog.setPassword(password);
  const stage = openStage(new Preferences().values.quality);
  if (!stage) {
    const details = ["Turn on hardware acceleration in its settings, or use a current Chrome, Firefox or Safari."];
    return dialog.refuse({ reason: "This browser cannot draw with WebGL 2, which the game needs.", details });
  }
  for (const [event, hidden] of [
    ["webglcontextlost", false],
    ["webglcontextrestored", true],
  ] as const)
    byId("world").addEventListener(event, () => Object.assign(byId("no-graphics"), { hidden }));
  const library = new Library(new BrowserStore(), {
    progress: (step) => dialog.showProgress(step),
    warning: showWarning,
  });
  const game = new Game(stage, library);
  Object.defineProperty(window, "modyard", { value: Object.freeze({ snapshot: () => snapshotOf(game) }) });
  let devTools: Promise<DevTools> | undefined;
  game.onDevState = (state) => {
    devTools ??= import("../dev/dev-tools.ts").then(({ DevTools }) => new DevTools(game));
    void devTools.then((tools) => tools.setState(state));
  };
  applyPreferences(game);
  byId("leave").addEventListener("click", () => (lobbyLinks ? lobbyLinks.follow() : leave()));
  run(game);

  const identity = new Identity();
  const name = query.get("name")?.trim();
  if (!name) void lookAhead(dialog, password);
  let credentials = name ? { name, password } : await dialog.ask(identity.lastName);
  for (;;) {
    await play(game, dialog, lobbyLinks, identity, { ...credentials, ticket });
    credentials = await dialog.ask(credentials.name);
  }
}

/** Takes the lobby's ticket out of the URL's fragment, which leaves a link that can be shared. */
function takeTicket(): string | undefined {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket") ?? undefined;
  if (ticket) history.replaceState(null, "", location.pathname + location.search);
  return ticket;
}

/** Opens the page afresh, at its join dialog. */
function leave(): void {
  const query = new URLSearchParams(location.search);
  query.delete("name");
  location.replace(Object.assign(new URL(location.href), { search: String(query), hash: "" }));
}

function openStage(quality: string): Stage | null {
  try {
    return new Stage(byId("world"), quality);
  } catch (error) {
    console.error(error);
    return null;
  }
}

function run(game: Game): void {
  let drawnAt = -Infinity;
  game.stage.renderer.setAnimationLoop((now) => {
    game.controls.gamepads.poll(now);
    // Behind the join dialog there is only scenery, so half the frame rate is enough.
    const rest = game.stage.software ? SOFTWARE_FRAME_MS * (game.playing ? 1 : 2) : 0;
    if (now - drawnAt < rest) return;
    drawnAt = now;
    game.frame();
  });
  setInterval(() => game.walk(), WALK_EVERY_MS);
}

/** Fetches the offer early, so that the join dialog can name the session and ask for its password. */
async function lookAhead(dialog: JoinDialog, password: string): Promise<void> {
  try {
    dialog.setTitle((await fetchOffer({ address: location.href, password })).name);
  } catch (error) {
    if (error instanceof PasswordNeeded) dialog.needPassword();
  }
}

/** Plays, and reconnects as needed, until the host refuses the player. */
async function play(
  game: Game,
  dialog: JoinDialog,
  lobbyLinks: LobbyLinks | undefined,
  identity: Identity,
  player: Omit<Joiner, "address" | "token" | "others">,
): Promise<void> {
  const tokens = await identity.tokensFor(player.name);
  const joiner = { ...player, ...tokens, address: location.href, stallMs: DOWNLOAD_STALL_MS };
  let entering = false;
  dialog.setStatus("Joining…");
  const refusal = await stayJoined(joiner, {
    async load(offer) {
      dialog.setTitle(offer.name);
      await game.library.load(joiner, offer);
      entering = true;
    },
    joined(connection) {
      game.setConnection(connection);
      lobbyLinks?.joined(connection);
    },
    packet(bytes) {
      game.mirror.apply(bytes);
      if (!entering || !game.playing) return;
      entering = false;
      dialog.open();
      if (!game.walker.prediction) game.loadPrediction().catch(warnOfNoPrediction);
    },
    notice(text, ending, inChat) {
      if (inChat) game.showHostAnswer(text);
      else if (ending && lobbyLinks) void lobbyLinks.countDown(ending);
      else showWarning(text);
    },
    async ready() {
      await lobbyLinks?.unlessLeaving;
      const visit = await whenShown();
      if (identity.hasLostPlayer) Object.assign(joiner, await identity.tokensFor(player.name));
      return visit;
    },
    lost(error) {
      game.setConnection(null);
      void lobbyLinks?.lost();
      dialog.setStatus(`${error.message} Reconnecting…`);
    },
  });
  game.setConnection(null);
  if (refusal instanceof PasswordNeeded) dialog.needPassword();
  dialog.refuse(refusal);
}

function warnOfNoPrediction(error: unknown): void {
  showWarning(`Walking will lag, because the page's physics did not load. Reload the page to try again. (${error})`);
}
