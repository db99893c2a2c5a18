import type { UiView } from "../../../sdk/ui.ts";
import { byId, element, setText } from "../../page/dom.ts";
import type { Layer, LayerContext } from "../../page/layer.ts";
import { freeMouse } from "../../page/pointer-lock.ts";
import type { PeerMessage } from "../../wire/peer-messages.ts";
import { ItemList } from "./page/item-list.ts";

interface Shown {
  readonly mod: string;
  readonly id: string;
  readonly root: HTMLElement;
  readonly title: HTMLElement;
  readonly items: ItemList;
  view: UiView;
}

/** A panel that opens this soon after the player's press, command or click is taken for the answer to it. */
const ANSWER_MS = 1500;

/** Mods' HUDs and panels. */
export class HudLayer implements Layer {
  readonly #context: LayerContext;
  readonly #shown = new Map<string, Shown>();
  /** What was shown at the last reset. It may come again some packets later, and must then hold what was typed. */
  #beforeReset = new Map<string, Shown>();
  #lastClicked: EventTarget | null = null;
  /** The latest press, command or click of the player. `mod` is whom it went to, where the page knows that. */
  #asked: { readonly at: number; readonly mod?: string | undefined } | null = null;

  constructor(context: LayerContext) {
    this.#context = context;
  }

  /** While disconnected, no button can be pressed. */
  setConnected(connected: boolean): void {
    byId("play").classList.toggle("offline", !connected);
    for (const { root } of this.#shown.values()) root.inert = !connected;
  }

  reset(): void {
    this.#beforeReset = new Map(this.#shown);
  }

  sent(message: PeerMessage): void {
    if (message.type === "move") return;
    const to = message.type === "action" ? this.#context.mirror.world?.actions[message.action] : message;
    this.#asked = { at: performance.now(), mod: to && "mod" in to ? to.mod : undefined };
  }

  /** Makes the page agree with the mirror. */
  updated(): void {
    const { views } = this.#context.mirror;
    for (const [key, { root, view }] of this.#shown) {
      if (views.get(key)?.view.kind === view.kind) continue;
      root.remove();
      this.#shown.delete(key);
    }
    for (const [key, { mod, id, view }] of views) {
      if (this.#shown.get(key)?.view === view) continue;
      const known = this.#shown.get(key) ?? this.#beforeReset.get(key);
      const shown = known?.view.kind === view.kind ? known : this.#create(mod, id, view);
      this.#beforeReset.delete(key);
      this.#shown.set(key, Object.assign(shown, { view }));
      shown.items.show(view.items);
      if (view.kind === "panel") {
        setText(shown.title, view.title);
        shown.root.ariaLabel = view.title || mod;
      }
      const parent = byId(view.kind === "panel" ? "panels" : `anchor-${view.anchor}`);
      if (shown.root.parentElement === parent) continue;
      shown.root.inert = false;
      parent.append(shown.root);
      if (view.kind === "panel") this.#opened(shown);
    }
  }

  escape(): boolean {
    const panels = [...this.#shown.values()].filter(({ view, root }) => view.kind === "panel" && !root.inert);
    const top = panels.find(({ root }) => root.contains(document.activeElement)) ?? panels.at(-1);
    if (top) this.#close(top.mod, top.id);
    return top !== undefined;
  }

  /** A panel that the player has not asked for takes neither their walking keys nor what they are typing elsewhere. */
  #opened({ mod, root, items }: Shown): void {
    freeMouse();
    if (document.activeElement?.matches("input, select")) return;
    const first = items.root.querySelector<HTMLElement>(":is(input, select, button):enabled");
    const wasAsked = this.#asked && performance.now() - this.#asked.at < ANSWER_MS && (this.#asked.mod ?? mod) === mod;
    (wasAsked && first?.matches("[type=text]") ? first : root).focus();
  }

  /** The second click of a double click is not meant for a button that has come under the pointer since the first. */
  #counts({ detail, currentTarget }: MouseEvent): boolean {
    if (detail <= 1) this.#lastClicked = currentTarget;
    return currentTarget === this.#lastClicked;
  }

  #close(mod: string, id: string): void {
    this.#context.send({ type: "ui", mod, view: id, button: "" });
    this.#asked = null;
    this.#context.mirror.views.delete(`${mod}/${id}`);
    this.updated();
  }

  #create(mod: string, id: string, view: UiView): Shown {
    const { library, send } = this.#context;
    const items: ItemList = new ItemList({
      urlOf: (image) => library.url(mod, image),
      click: (button, event) => {
        if (this.#counts(event)) send({ type: "ui", mod, view: id, button, values: items.takeValues() });
      },
    });
    const title = element("h2");
    const root = element("section", `card ${view.kind}`, items.root);
    if (view.kind === "panel") {
      const close = Object.assign(element("button", "close", "×"), { ariaLabel: "Close" });
      close.addEventListener("click", (event) => this.#counts(event) && this.#close(mod, id));
      // The header names the mod, so that a mod cannot pass its panel off as the page's own. The button comes last, so
      // that Tab goes to the items first.
      root.prepend(element("header", "", title, element("small", "", mod)));
      root.append(close);
      Object.assign(root, { role: "dialog", tabIndex: -1 });
    }
    return { mod, id, root, title, items, view };
  }
}
