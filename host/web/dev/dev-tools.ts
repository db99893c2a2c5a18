import { byId, element } from "../../page/dom.ts";
import {
  DEV_ROUTE,
  type DevRequest,
  type DevState,
  type Profile,
  type ResetAnswer,
  type Sight,
} from "../../wire/dev.ts";
import type { Game } from "../player/game.ts";
import { showWarning } from "../ui/alerts.ts";
import { AimCard } from "./aim-card.ts";
import { Outlines } from "./outlines.ts";
import { ProfilePanel } from "./profile-panel.ts";

const SIGHT_EVERY_MS = 50;
const PROFILE_EVERY_MS = 500;

type Question<Request = DevRequest> = Request extends unknown ? Omit<Request, "pass"> : never;

/** What the page gains under `modyard dev`: the overlay, the profile and the reset key. */
export class DevTools {
  readonly #game: Game;
  readonly #outlines = new Outlines();
  readonly #aim = new AimCard();
  readonly #panel = new ProfilePanel((mod) => this.#reset(mod));
  readonly #keys = element("section", "card dev-keys");
  #state: DevState | undefined;

  constructor(game: Game) {
    this.#game = game;
    document.head.append(Object.assign(element("link"), { rel: "stylesheet", href: "dev.css" }));
    byId("play").append(this.#aim.element);
    byId("help").before(this.#keys);
    byId("diagnostics").after(this.#panel.element);
    game.stage.scene.add(this.#outlines.group);
    addEventListener("keydown", (event) => this.#keyDown(event));
    // A fault stays until its mod is edited, and may be in the way until then.
    byId("diagnostics").addEventListener("dblclick", () => {
      byId("diagnostics").hidden = true;
    });
    void this.#poll(SIGHT_EVERY_MS, () => this.#outlines.group.visible && this.#look());
    void this.#poll(PROFILE_EVERY_MS, () => !this.#panel.element.hidden && this.#measure());
  }

  setState(state: DevState): void {
    const { resetTarget, staleInits } = state;
    const line = (key: string, text: string, className = ""): HTMLElement =>
      element("p", className, element("kbd", "", key), ` ${text}`);
    const stale = resetTarget !== null && staleInits.includes(resetTarget);
    const reset = stale ? `Reset ${resetTarget} to run its new init` : `Reset ${resetTarget}`;
    this.#state = state;
    this.#keys.replaceChildren(
      line("F3", "Colliders"),
      line("F4", "Profile"),
      ...(resetTarget === null ? [] : [line("F8", reset, stale ? "stale" : "")]),
    );
  }

  #keyDown(event: KeyboardEvent): void {
    const { key, repeat, altKey, ctrlKey, metaKey } = event;
    if (!["F3", "F4", "F8"].includes(key) || altKey || ctrlKey || metaKey) return;
    event.preventDefault();
    if (repeat) return;
    if (key === "F3") {
      this.#outlines.group.visible = !this.#outlines.group.visible;
      this.#aim.show(null);
      this.#game.stage.redraw();
    } else if (key === "F4") this.#panel.element.hidden = !this.#panel.element.hidden;
    else if (this.#state?.resetTarget) this.#reset(this.#state.resetTarget);
    else showWarning("No mod has been edited yet. To reset one, press F4 and use its button.");
  }

  #reset(mod: string): void {
    void this.#ask<ResetAnswer>({ type: "reset", mod })
      .catch(() => ({ refusal: "the host did not answer" }))
      .then(({ refusal }) => {
        if (refusal === null) return;
        byId("diagnostics").hidden = byId("diagnostics").childElementCount === 0;
        showWarning(`${mod} was not reset: ${refusal}.`);
      });
  }

  async #look(): Promise<void> {
    const { stage } = this.#game;
    const { position, matrixWorld } = stage.camera;
    const [x = 0, y = 0, z = 0] = matrixWorld.elements.slice(8, 11);
    const gaze = {
      eye: [position.x, position.y, position.z],
      direction: [-x, -y, -z],
      known: this.#outlines.known,
    } as const;
    const sight = await this.#ask<Sight>({ type: "sight", ...gaze });
    if (this.#outlines.show(sight)) stage.redraw();
    this.#aim.show(this.#outlines.group.visible ? sight : null);
  }

  async #measure(): Promise<void> {
    this.#panel.show(await this.#ask<Profile>({ type: "profile" }));
  }

  async #poll(everyMs: number, work: () => Promise<void> | false): Promise<void> {
    for (;;) {
      const working = this.#game.playing && !document.hidden && work();
      // The page itself reports a lost connection.
      if (working) await working.catch(() => {});
      await new Promise((resolve) => setTimeout(resolve, working ? everyMs : SIGHT_EVERY_MS));
    }
  }

  async #ask<Answer>(question: Question): Promise<Answer> {
    const body = JSON.stringify({ ...question, pass: this.#state?.pass });
    const response = await fetch(`.${DEV_ROUTE}`, { method: "POST", body });
    if (!response.ok) throw new Error(`The host answered ${response.status}.`);
    return (await response.json()) as Answer;
  }
}
