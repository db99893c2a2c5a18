import { byId, setText } from "../../page/dom.ts";
import { freeMouse } from "../../page/pointer-lock.ts";
import type { Connection } from "../../peer/connection.ts";
import type { Ending } from "../../wire/handshake.ts";
import type { Nodes } from "../lobby/nodes.ts";

const TICK_MS = 250;
/** The time allowed for leaving the page. If it is still open by then, the player has cancelled. */
const LEAVING_MS = 10_000;

/** In a fleet's game: the links to a lobby that is up, and the countdown of a node that is shutting down. */
export class LobbyLinks {
  readonly #nodes: Nodes;
  readonly #links = [...document.querySelectorAll<HTMLAnchorElement>("a.to-lobby")];
  #connection: Connection | undefined;
  #countdown: ReturnType<typeof setInterval> | undefined;
  #leaving: Promise<unknown> = Promise.resolve();

  constructor(nodes: Nodes) {
    this.#nodes = nodes;
    this.#point(nodes.own);
    for (const link of this.#links) {
      link.hidden = false;
      link.addEventListener("click", (event) => {
        if (!(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) this.#leave();
      });
    }
  }

  /** Resolves at once, unless the player is on the way out and must not be joined again. */
  get unlessLeaving(): Promise<unknown> {
    return this.#leaving;
  }

  /** Gives up the seat, and goes to the lobby. */
  follow(): void {
    this.#links[0]?.click();
  }

  joined(connection: Connection): void {
    this.#connection = connection;
    this.#stopCountdown();
    this.#point(this.#nodes.own);
  }

  async lost(): Promise<void> {
    this.#stopCountdown();
    // Keep the pointer lock if the connection has only dropped for a moment.
    if ((await this.#findLobby()) !== this.#nodes.own) freeMouse();
  }

  async countDown({ seconds, next }: Ending): Promise<void> {
    this.#stopCountdown();
    const endsAt = performance.now() + seconds * 1000;
    const show = (): void => {
      const left = Math.ceil((endsAt - performance.now()) / 1000);
      setText(byId("ending-time"), left > 0 ? `in ${left} s` : "now");
    };
    show();
    this.#countdown = setInterval(show, TICK_MS);
    setText(byId("ending-next"), next);
    byId("ending").hidden = false;
    await this.#nodes.refresh();
    await this.#findLobby();
  }

  #stopCountdown(): void {
    clearInterval(this.#countdown);
    byId("ending").hidden = true;
  }

  async #findLobby(): Promise<string> {
    const lobby = (await this.#nodes.findLobby()) ?? this.#nodes.own;
    this.#point(lobby);
    return lobby;
  }

  /** The lobby passes the query on, so `?name=` and `?quality=` hold in the next game too. */
  #point(lobby: string): void {
    for (const link of this.#links) link.href = lobby + location.search;
  }

  #leave(): void {
    this.#leaving = new Promise((resolve) => {
      addEventListener("pagehide", resolve, { once: true });
      setTimeout(resolve, LEAVING_MS);
    });
    // Closing on purpose releases the seat, which only leaving the page would keep.
    this.#connection?.close();
  }
}
