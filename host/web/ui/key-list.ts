import { byId, element, setText } from "../../page/dom.ts";
import { type Actions, labelsByControl } from "../input/held-controls.ts";
import type { Keyboard } from "../input/keyboard.ts";

const OWN = Object.entries({ w: "Forward", s: "Back", a: "Left", d: "Right", space: "Jump", e: "Use", enter: "Chat" });

/** The menu's list of controls, each with a button that moves it to another key. */
export class KeyList {
  readonly #keyboard: Keyboard;
  #rows: { readonly control: string; readonly label: string; readonly button: HTMLElement }[] = [];
  /** The control that the next key or mouse button is for. */
  #waiting: string | undefined;
  /** The click that follows a press of the mouse for a binding must press nothing. */
  #ignoresClick = false;

  constructor(keyboard: Keyboard) {
    this.#keyboard = keyboard;
    byId("reset-keys").addEventListener("click", () => keyboard.resetBindings());
    byId("keys").addEventListener("focusout", () => this.#wait(undefined));
    for (const type of ["keydown", "mousedown"] as const)
      addEventListener(type, (event) => this.#take(event), { capture: true });
    for (const type of ["click", "contextmenu"]) {
      addEventListener(type, (event) => this.#ignoresClick && (event as MouseEvent).isTrusted && stop(event), {
        capture: true,
      });
    }
  }

  relabel(): void {
    for (const { control, label, button } of this.#rows) {
      const key = control === this.#waiting ? "Press a key" : this.#keyboard.labelOf(control);
      setText(button, key);
      button.ariaLabel = `${label}: ${key}`;
      button.classList.toggle("primary", control === this.#waiting);
    }
  }

  list(actions: Actions): void {
    this.#rows = [...OWN, ...labelsByControl(actions)].map(([control, label]) => {
      const button = element("button");
      button.addEventListener("click", () => {
        // Safari does not focus a button that is clicked.
        button.focus();
        this.#wait(control);
      });
      return { control, label, button };
    });
    byId("keys").replaceChildren(...this.#rows.flatMap(({ label, button }) => [element("span", "", label), button]));
    this.relabel();
  }

  #wait(control: string | undefined): void {
    this.#waiting = control;
    this.relabel();
  }

  #take(event: KeyboardEvent | MouseEvent): void {
    const control = this.#waiting;
    const isKey = event instanceof KeyboardEvent;
    // Firefox presses a button when Space comes up, so that click is ignored too.
    this.#ignoresClick = control !== undefined;
    if (control === undefined || (isKey && event.key === "Tab")) return;
    // A tap is no mouse button: it only ends the wait.
    const isTap = !isKey && document.documentElement.dataset.device === "touch";
    stop(event);
    if (isKey && event.repeat) return;
    if (isTap || (isKey && event.key === "Escape") || this.#keyboard.bind(control, event)) this.#wait(undefined);
  }
}

function stop(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}
