import { freeMouse, watchPointerLock } from "../../page/pointer-lock.ts";
import type { Actions, Controls } from "./held-controls.ts";
import { KeyBindings } from "./key-bindings.ts";
import { KeyLayout } from "./key-layout.ts";

const RADIANS_PER_PIXEL = 0.0022;
/** The controls whose keys are kept from the browser. */
const OWN_CONTROLS = ["w", "a", "s", "d", "e", "space", "up", "down", "left", "right"];
/** Substitutes for an action on Control, since Ctrl+W would close the tab. */
const IN_PLACE_OF_CONTROL = [..."cxzvbgtfrqyhnujmikolp"];
const MOUSE_BUTTONS = ["mouse-left", "mouse-middle", "mouse-right"];
/** The browser's shortcuts, the dev tools and the way through the menu need these. */
const UNBINDABLE = /^(Control|Alt|Meta|OS|Tab|Escape|F\d|$)/;
/** A browser may report one Escape both as a key and as the end of pointer lock, this far apart. */
const SAME_ESCAPE_MS = 150;

/** The keyboard and the mouse. */
export class Keyboard {
  readonly #canvas: HTMLElement;
  readonly #controls: Controls;
  readonly #relabel: () => void;
  readonly #layout: KeyLayout;
  readonly #bindings = new KeyBindings();
  #actionKeys: ReadonlySet<string> = new Set();
  /** The letter that does what Control does, when an action is on that. */
  #forControl: string | undefined;
  #lockRefused = false;
  #unlockedAt = -Infinity;
  /** The keys whose last press was for the game. Their repeats must not be typed into a field that opens meanwhile. */
  readonly #gameCodes = new Set<string>();

  /** `relabel` is called when what `labelOf` gives has changed. */
  constructor(canvas: HTMLElement, controls: Controls, relabel: () => void) {
    const { held } = controls;
    this.#canvas = canvas;
    this.#controls = controls;
    this.#relabel = relabel;
    this.#layout = new KeyLayout(relabel);
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", ({ code, key }) => (key === "Meta" ? held.releaseAll() : held.release(code)));
    // A page cannot take Ctrl+W from the browser, but it can have the browser ask first.
    addEventListener("beforeunload", (event) => this.#holdsAction("control", "Control") && event.preventDefault());
    addEventListener("mouseup", ({ button }) => held.release(MOUSE_BUTTONS[button] ?? ""));
    addEventListener("mousemove", ({ movementX, movementY, buttons, target }) => {
      const dragging = buttons > 0 && target === canvas;
      if (this.#locked || dragging) controls.look(-movementX * RADIANS_PER_PIXEL, -movementY * RADIANS_PER_PIXEL);
    });
    canvas.addEventListener("mousedown", ({ button }) => this.#mouseDown(MOUSE_BUTTONS[button]));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    document.addEventListener("pointerlockerror", () => {
      this.#lockRefused = true;
    });
    watchPointerLock(() => {
      this.#unlockedAt = performance.now();
      if (!controls.back()) controls.openMenu();
    });
  }

  set actions(actions: Actions) {
    const keys = new Set(actions.map(({ key }) => key));
    this.#actionKeys = keys;
    this.#forControl = keys.has("control") ? IN_PLACE_OF_CONTROL.find((name) => !keys.has(name)) : undefined;
  }

  /** What is written on the key that works this control. */
  labelOf(control: string): string {
    const key = this.#layout.labelOf(this.#bindings.keyOf(this.#substitute(control)));
    const words = key.replace(/^mouse-(.*)/, "$1 click").replace("-", " ");
    return words.charAt(0).toUpperCase() + words.slice(1);
  }

  /** Moves the control to the key or mouse button of this event. Returns false if no control can be on that. */
  bind(control: string, event: KeyboardEvent | MouseEvent): boolean {
    if ("code" in event && UNBINDABLE.test(event.code)) return false;
    const key = "code" in event ? this.#layout.nameOf(event.code) : MOUSE_BUTTONS[event.button];
    if (!key) return false;
    this.#bindings.bind(this.#substitute(control), key);
    this.#relabel();
    return true;
  }

  resetBindings(): void {
    this.#bindings.reset();
    this.#relabel();
  }

  lockMouse(): void {
    if (!this.#locked) this.#canvas.requestPointerLock?.()?.catch(() => {});
  }

  get #locked(): boolean {
    return document.pointerLockElement === this.#canvas;
  }

  #substitute(control: string): string {
    return control === "control" ? (this.#forControl ?? control) : control;
  }

  #controlOf(key: string): string {
    const control = this.#bindings.controlOf(key);
    return control === this.#forControl ? "control" : control;
  }

  #keyDown(event: KeyboardEvent): void {
    const { code, key, repeat } = event;
    const target = event.target instanceof Element ? event.target : document.body;
    // A phone's own keyboard sends keys too.
    if (!target.matches("input:not([type=range], [type=checkbox])")) this.#controls.noteDevice("keyboard");
    if (!repeat) this.#gameCodes.delete(code);
    else if (this.#gameCodes.has(code)) event.preventDefault();
    if (key === "Escape") this.#escape(event);
    else if (!target.closest("input, select, dialog")) this.#gameKey(event, target);
  }

  #gameKey(event: KeyboardEvent, target: Element): void {
    const { code, key, repeat } = event;
    const { held, isActive } = this.#controls;
    const control = this.#controlOf(this.#layout.nameOf(code));
    if (this.#isShortcut(event, control)) {
      held.releaseAll();
      return;
    }
    if (target.matches("a, button") && (!isActive || key === "Enter" || key === " ")) return;
    if (key === "Tab" && document.querySelector(".panel")) return;
    if (held.hasSource(code)) event.preventDefault();
    if (held.hasSource(code) || repeat) return;
    const isTaken = this.#actionKeys.has(control) || OWN_CONTROLS.includes(control);
    if (isActive) {
      if (isTaken) this.#gameCodes.add(code);
      held.press(code, control);
      if (isTaken) event.preventDefault();
    }
    const isSlash = key === "/" && !(isTaken && control !== this.#layout.nameOf(code));
    if (control !== "enter" && !isSlash) return;
    event.preventDefault();
    this.#controls.chat(isSlash ? "/" : "");
  }

  /** Holding the key opens the menu even if a mod opens its panel again each time. */
  #escape(event: KeyboardEvent): void {
    if (event.isComposing) return;
    // The browser would close the menu that this very press has opened.
    event.preventDefault();
    if (performance.now() - this.#unlockedAt < SAME_ESCAPE_MS) return;
    freeMouse();
    if (event.repeat || !this.#controls.back()) this.#controls.openMenu();
  }

  /** Whether this is a browser shortcut, such as Ctrl+R. If an action uses that modifier, game keys still work. */
  #isShortcut(event: KeyboardEvent, control: string): boolean {
    const { code, metaKey, ctrlKey, altKey } = event;
    if (event.getModifierState("AltGraph") || /^(Control|Alt|Shift)/.test(code)) return false;
    if (ctrlKey) return !(this.#holdsAction("control", "Control") && OWN_CONTROLS.includes(control));
    return metaKey || (altKey && !this.#holdsAction("alt", "Alt"));
  }

  #holdsAction(name: string, code: string): boolean {
    const { held } = this.#controls;
    return this.#actionKeys.has(name) && (held.hasSource(`${code}Left`) || held.hasSource(`${code}Right`));
  }

  /** The click that locks the pointer triggers no action, unless the browser refuses the lock. */
  #mouseDown(button: string | undefined): void {
    if (!this.#controls.isActive || !button) return;
    if (this.#locked || this.#lockRefused) {
      const control = this.#controlOf(button);
      this.#controls.held.press(button, control);
      if (control === "enter") setTimeout(() => this.#controls.chat(""));
    }
    this.#lockRefused = false;
    this.lockMouse();
  }
}
