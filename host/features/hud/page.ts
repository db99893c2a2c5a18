import type { UiItem, UiView } from "../../../sdk/ui.ts";
import { byId, element, setText } from "../../page/dom.ts";
import type { Layer, LayerContext } from "../../page/layer.ts";

interface Shown {
  readonly mod: string;
  readonly id: string;
  readonly root: HTMLElement;
  readonly title: HTMLElement;
  readonly body: HTMLElement;
  view: UiView;
}

const TAGS = { text: "p", image: "img", bar: "div", button: "button", row: "div", column: "div" } as const;
const KINDS = Object.keys(TAGS) as (keyof typeof TAGS)[];

/** Mods' HUDs and panels. Elements are updated in place, so that a click survives an update that comes during it. */
export class HudLayer implements Layer {
  readonly #context: LayerContext;
  readonly #shown = new Map<string, Shown>();
  #lastClicked: EventTarget | null = null;

  constructor(context: LayerContext) {
    this.#context = context;
  }

  /** While disconnected, no button can be pressed. */
  setConnected(connected: boolean): void {
    byId("play").classList.toggle("offline", !connected);
    for (const { root } of this.#shown.values()) root.inert = !connected;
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
      const shown = this.#shown.get(key) ?? this.#create(mod, id, view);
      this.#shown.set(key, Object.assign(shown, { view }));
      const parent = byId(view.kind === "panel" ? "panels" : `anchor-${view.anchor}`);
      if (shown.root.parentElement !== parent) parent.append(shown.root);
      if (view.kind === "panel") setText(shown.title, view.title);
      this.#fill(shown.body, view.items, shown);
    }
  }

  escape(): void {
    const top = [...this.#shown.values()].findLast(({ view }) => view.kind === "panel");
    if (top) this.#close(top.mod, top.id);
  }

  /** The second click of a double click is not meant for a button that has come under the pointer since the first. */
  #counts({ detail, currentTarget }: MouseEvent): boolean {
    if (detail <= 1) this.#lastClicked = currentTarget;
    return currentTarget === this.#lastClicked;
  }

  #close(mod: string, id: string): void {
    this.#context.send({ type: "ui", mod, view: id, button: "" });
    this.#context.mirror.views.delete(`${mod}/${id}`);
    this.updated();
  }

  #create(mod: string, id: string, view: UiView): Shown {
    const [title, body] = [element("h2"), element("div", "item-column")];
    const root = element("section", `card ${view.kind}`, body);
    if (view.kind === "panel") {
      const close = Object.assign(element("button", "close", "×"), { ariaLabel: "Close" });
      close.addEventListener("click", (event) => this.#counts(event) && this.#close(mod, id));
      // The header names the mod, so that a mod cannot pass its panel off as the page's own.
      root.prepend(element("header", "", title, element("small", "", mod), close));
      root.role = "dialog";
      document.exitPointerLock?.();
    }
    return { mod, id, root, title, body, view };
  }

  #fill(parent: HTMLElement, items: readonly UiItem[], owner: Shown): void {
    while (parent.childElementCount > items.length) parent.lastElementChild?.remove();
    for (const [index, item] of items.entries()) {
      const kind = KINDS.find((key) => key in item) ?? "text";
      let target = parent.children[index] as HTMLElement | undefined;
      if (target?.className !== `item-${kind}`) {
        const made = element(TAGS[kind], `item-${kind}`);
        if (target) target.replaceWith(made);
        else parent.append(made);
        target = made;
      }
      this.#show(target, item, owner);
    }
  }

  #show(target: HTMLElement, item: UiItem, owner: Shown): void {
    if ("text" in item) {
      setText(target, item.text);
      target.dataset.size = item.size ?? "normal";
      target.style.color = item.color ?? "";
    } else if ("image" in item) {
      const url = this.#context.library.url(owner.mod, item.image);
      if (url && target.getAttribute("src") !== url) Object.assign(target, { src: url, alt: "" });
      target.style.width = `${item.width ?? 48}px`;
    } else if ("bar" in item) {
      setText(target, item.label ?? "");
      Object.assign(target, { role: "meter", ariaValueNow: String(Math.round(item.bar * 100)) });
      target.style.setProperty("--full", `${item.bar * 100}%`);
      target.style.setProperty("--tint", item.color ?? "");
    } else if ("button" in item) {
      setText(target, item.label);
      target.toggleAttribute("disabled", item.disabled === true);
      target.onclick = (event) => {
        if (this.#counts(event))
          this.#context.send({ type: "ui", mod: owner.mod, view: owner.id, button: item.button });
        // After a click with the mouse, Space must jump and not press the button again.
        if (event.detail > 0) target.blur();
      };
    } else this.#fill(target, "row" in item ? item.row : item.column, owner);
  }
}
