import type { Walk } from "../../physics/character.ts";
import { type Aim, directionOfInput, wrapAngle } from "../../wire/peer-messages.ts";
import { KeyLayout } from "./key-layout.ts";

interface InputListener {
  /** Called just before the held keys change, so that the ticks up to now run with the old ones. */
  beforeChange(): void;
  /** `name` is as mod.toml spells keys. */
  key(name: string, pressed: boolean): void;
  /** What `labelOf` gives has changed. */
  relabel(): void;
  use(): void;
  chat(start: string): void;
  escape(): void;
}

const RADIANS_PER_PIXEL = 0.0022;
const TURN_PER_TICK = 0.035;
const MAX_PITCH = Math.PI / 2 - 0.01;
/** The keys whose default browser action is prevented. */
const OWN_KEYS = /^(Key[WASDE]|Arrow\w+|Space)$/;
/** Substitutes for an action on Control, since Ctrl+W would close the tab. */
const IN_PLACE_OF_CONTROL = [..."cxzvbgtfrqyhnujmikolp"];
const MOUSE_BUTTONS = ["mouse-left", "mouse-middle", "mouse-right"];

export class PlayerInput implements Aim {
  yaw = 0;
  pitch = 0;
  /** False while there is no connection. Only the chat can then be opened. */
  enabled = false;

  readonly #canvas: HTMLElement;
  readonly #listener: InputListener;
  /** From `KeyboardEvent.code`, or a mouse button's name, to the name that its press was reported by. */
  readonly #held = new Map<string, string>();
  readonly #layout = new KeyLayout(() => this.#listener.relabel());
  #actionKeys: ReadonlySet<string> = new Set();
  /** The letter that does what Control does, when an action is on that. */
  #forControl: string | undefined;
  /** A tap can be shorter than a tick. */
  #jumpTapped = false;
  #lockRefused = false;

  constructor(canvas: HTMLElement, listener: InputListener) {
    this.#canvas = canvas;
    this.#listener = listener;
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", ({ code, key }) => (key === "Meta" ? this.releaseAll() : this.#release(code)));
    // A page cannot take Ctrl+W from the browser, but it can have the browser ask first.
    addEventListener("beforeunload", (event) => this.#holdsAction("control", "Control") && event.preventDefault());
    addEventListener("blur", () => this.releaseAll());
    addEventListener("mouseup", ({ button }) => this.#release(MOUSE_BUTTONS[button] ?? ""));
    addEventListener("mousemove", ({ movementX, movementY, buttons, target }) => {
      const dragging = buttons > 0 && target === canvas;
      if (this.locked || dragging) this.turn(-movementX * RADIANS_PER_PIXEL, -movementY * RADIANS_PER_PIXEL);
    });
    canvas.addEventListener("mousedown", ({ button }) => this.#mouseDown(MOUSE_BUTTONS[button]));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    document.addEventListener("pointerlockchange", () => document.body.classList.toggle("locked", this.locked));
    document.addEventListener("pointerlockerror", () => {
      this.#lockRefused = true;
    });
  }

  get locked(): boolean {
    return document.pointerLockElement === this.#canvas;
  }

  get aim(): Aim {
    return { yaw: this.yaw, pitch: this.pitch };
  }

  /** The keys that mods have actions on. */
  set actionKeys(names: readonly string[]) {
    this.#actionKeys = new Set(names);
    this.#forControl = names.includes("control")
      ? IN_PLACE_OF_CONTROL.find((name) => !names.includes(name))
      : undefined;
  }

  /** The label on the physical key for this key name. */
  readonly labelOf = (name: string): string =>
    this.#layout.labelOf(name === "control" ? (this.#forControl ?? name) : name);

  /** Call once for each tick. */
  intent(): Walk & Aim {
    const held = (...codes: string[]): number => Number(codes.some((code) => this.#held.has(code)));
    const turn = (held("ArrowLeft") - held("ArrowRight")) * TURN_PER_TICK;
    this.turn(turn, ((held("ArrowUp") - held("ArrowDown")) * TURN_PER_TICK) / 2);
    const [ahead, right] = [held("KeyW") - held("KeyS"), held("KeyD") - held("KeyA")];
    const jump = this.#jumpTapped || this.#held.has("Space");
    this.#jumpTapped = false;
    return { ...directionOfInput(ahead, right, this.yaw), jump, ...this.aim };
  }

  releaseAll(): void {
    for (const code of [...this.#held.keys()]) this.#release(code);
  }

  turn(yaw: number, pitch: number): void {
    this.yaw = wrapAngle(this.yaw + yaw);
    this.pitch = Math.max(-MAX_PITCH, Math.min(MAX_PITCH, this.pitch + pitch));
  }

  #keyDown(event: KeyboardEvent): void {
    const { code, key, target } = event;
    const hasFocus = target instanceof Element && target.matches("input, a, button");
    if (this.#isShortcut(event)) {
      this.releaseAll();
      return;
    }
    if (hasFocus && (!this.enabled || key === "Enter" || key === " ")) return;
    if (this.#held.has(code)) event.preventDefault();
    if (this.#held.has(code) || event.repeat) return;
    const opensChat = key === "Enter" || key === "/";
    if (this.enabled) {
      const own = this.#layout.nameOf(code);
      const name = own === this.#forControl ? "control" : own;
      this.#press(code, name);
      if (this.#actionKeys.has(name) || OWN_KEYS.test(code)) event.preventDefault();
      if (code === "Space") this.#jumpTapped = true;
      else if (code === "KeyE") this.#listener.use();
      else if (key === "Escape") this.#listener.escape();
    }
    if (!opensChat) return;
    event.preventDefault();
    this.releaseAll();
    this.#listener.chat(key === "/" ? "/" : "");
  }

  /** Whether this is a browser shortcut, such as Ctrl+R. If an action uses that modifier, game keys still work. */
  #isShortcut(event: KeyboardEvent): boolean {
    const { code, metaKey, ctrlKey, altKey } = event;
    if (event.getModifierState("AltGraph") || /^(Control|Alt|Shift)/.test(code)) return false;
    if (ctrlKey) return !(this.#holdsAction("control", "Control") && OWN_KEYS.test(code));
    return metaKey || (altKey && !this.#holdsAction("alt", "Alt"));
  }

  #holdsAction(name: string, code: string): boolean {
    return this.#actionKeys.has(name) && (this.#held.has(`${code}Left`) || this.#held.has(`${code}Right`));
  }

  /** The click that locks the pointer triggers no action, unless the browser refuses the lock. */
  #mouseDown(name: string | undefined): void {
    if (!this.enabled || !name) return;
    if (this.locked || this.#lockRefused) this.#press(name, name);
    this.#lockRefused = false;
    if (!this.locked) this.#canvas.requestPointerLock?.()?.catch(() => {});
  }

  #press(code: string, name: string): void {
    this.#listener.beforeChange();
    // Both shift keys are one action.
    const again = [...this.#held.values()].includes(name);
    this.#held.set(code, name);
    if (!again) this.#listener.key(name, true);
  }

  #release(code: string): void {
    const name = this.#held.get(code);
    if (name === undefined) return;
    this.#listener.beforeChange();
    this.#held.delete(code);
    if (![...this.#held.values()].includes(name)) this.#listener.key(name, false);
  }
}
