import { idOf } from "../../../sdk/forms.ts";
import { byId } from "../../page/dom.ts";
import { FieldControl } from "../../page/field-control.ts";
import { freeMouse } from "../../page/pointer-lock.ts";
import type { Actions } from "../input/held-controls.ts";
import type { Keyboard } from "../input/keyboard.ts";
import { KeyList } from "./key-list.ts";
import { Preferences } from "./preferences.ts";

/** The page's own menu. The game goes on behind it. */
export class Menu {
  readonly preferences = new Preferences();
  readonly keys: KeyList;
  readonly #dialog = byId<HTMLDialogElement>("menu");

  /** `resumed` is called from within the click on Resume, when the page may lock the mouse. */
  constructor(keyboard: Keyboard, resumed: () => void) {
    this.keys = new KeyList(keyboard);
    byId("resume").addEventListener("click", () => {
      this.close();
      resumed();
    });
    // A kick brings the join dialog back, and the menu would cover its reason.
    new MutationObserver(() => byId("dialog").hidden || this.close()).observe(byId("dialog"), { attributes: true });
  }

  get isOpen(): boolean {
    return this.#dialog.open;
  }

  open(actions: Actions): void {
    if (this.isOpen || !byId("dialog").hidden) return;
    const rows = this.preferences.fields.map((field) => {
      const control = new FieldControl(field);
      control.root.addEventListener("input", () => this.preferences.set(idOf(field), control.value));
      return control.root;
    });
    byId("settings").replaceChildren(...rows);
    this.keys.list(actions);
    freeMouse();
    // The focus returns here when the menu closes, and on a button it would take Space from the game.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    this.#dialog.showModal();
  }

  /** Returns whether it was open. */
  close(): boolean {
    const wasOpen = this.isOpen;
    if (wasOpen && document.activeElement instanceof HTMLElement) document.activeElement.blur();
    this.#dialog.close();
    return wasOpen;
  }
}
