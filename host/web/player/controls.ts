import type { Walk } from "../../physics/character.ts";
import type { Aim } from "../../wire/peer-messages.ts";

export interface ControlsListener {
  /** Just before what is held changes, so that the ticks up to now are run with what was held in them. */
  beforeChange(): void;
  /** `name` is as mod.toml spells keys. Returns whether a mod has an action on it. */
  key(name: string, pressed: boolean): boolean;
  use(): void;
  chat(start: string): void;
  escape(): void;
}

const RADIANS_PER_PIXEL = 0.0022;
const TURN_PER_TICK = 0.035;
const MAX_PITCH = Math.PI / 2 - 0.01;
/** The keys whose meaning to the browser would get in the way. */
const OWN_KEYS = /^(Key[WASDE]|Arrow\w+|Space)$/;
const MOUSE_BUTTONS = ["mouse-left", "mouse-middle", "mouse-right"];

/** Keyboard and mouse. Walking goes by where a key is, so it suits every layout; actions go by the letter on it. */
export class Controls implements Aim {
  yaw = 0;
  pitch = 0;
  enabled = false;

  readonly #canvas: HTMLElement;
  readonly #listener: ControlsListener;
  /** From `KeyboardEvent.code`, or a mouse button's name, to the name that its press was reported by. */
  readonly #held = new Map<string, string>();
  /** A tap can be shorter than a tick. */
  #jumpTapped = false;
  #lockRefused = false;

  constructor(canvas: HTMLElement, listener: ControlsListener) {
    this.#canvas = canvas;
    this.#listener = listener;
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", ({ code, key }) => (key === "Meta" ? this.releaseAll() : this.#release(code)));
    addEventListener("blur", () => this.releaseAll());
    addEventListener("mouseup", ({ button }) => this.#release(MOUSE_BUTTONS[button] ?? ""));
    addEventListener("mousemove", ({ movementX, movementY, buttons, target }) => {
      const dragging = buttons > 0 && target === canvas;
      if (this.locked || dragging) this.#turn(-movementX * RADIANS_PER_PIXEL, -movementY * RADIANS_PER_PIXEL);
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

  /** Once for each tick. */
  intent(): Walk & Aim {
    const held = (...codes: string[]): number => Number(codes.some((code) => this.#held.has(code)));
    const turn = (held("ArrowLeft") - held("ArrowRight")) * TURN_PER_TICK;
    this.#turn(turn, ((held("ArrowUp") - held("ArrowDown")) * TURN_PER_TICK) / 2);
    const [ahead, right] = [held("KeyW") - held("KeyS"), held("KeyD") - held("KeyA")];
    const [sin, cos] = [Math.sin(this.yaw), Math.cos(this.yaw)];
    const length = Math.hypot(ahead, right) || 1;
    const jump = this.#jumpTapped || this.#held.has("Space");
    this.#jumpTapped = false;
    return { x: (ahead * sin - right * cos) / length, z: (ahead * cos + right * sin) / length, jump, ...this.aim };
  }

  releaseAll(): void {
    for (const code of [...this.#held.keys()]) this.#release(code);
  }

  #turn(yaw: number, pitch: number): void {
    if (yaw !== 0) this.yaw = Math.atan2(Math.sin(this.yaw + yaw), Math.cos(this.yaw + yaw));
    this.pitch = Math.max(-MAX_PITCH, Math.min(MAX_PITCH, this.pitch + pitch));
  }

  #keyDown(event: KeyboardEvent): void {
    const { code, key, target } = event;
    if (!this.enabled || event.metaKey) return;
    if (target instanceof HTMLButtonElement && (key === "Enter" || key === " ")) return;
    if (this.#held.has(code)) {
      if (!event.ctrlKey) event.preventDefault();
      return;
    }
    if (event.repeat) return;
    const declared = this.#press(code, nameOf(event));
    const opensChat = key === "Enter" || key === "/";
    if (declared || opensChat || OWN_KEYS.test(code)) event.preventDefault();
    if (code === "Space") this.#jumpTapped = true;
    else if (code === "KeyE") this.#listener.use();
    else if (key === "Escape") this.#listener.escape();
    else if (opensChat) {
      this.releaseAll();
      this.#listener.chat(key === "/" ? "/" : "");
    }
  }

  /** The click that takes the mouse is no action, unless the browser will not give it up. */
  #mouseDown(name: string | undefined): void {
    if (!this.enabled || !name) return;
    if (this.locked || this.#lockRefused) this.#press(name, name);
    this.#lockRefused = false;
    if (!this.locked) this.#canvas.requestPointerLock?.()?.catch(() => {});
  }

  #press(code: string, name: string): boolean {
    this.#listener.beforeChange();
    // Both shift keys are one action.
    const again = [...this.#held.values()].includes(name);
    this.#held.set(code, name);
    return !again && this.#listener.key(name, true);
  }

  #release(code: string): void {
    const name = this.#held.get(code);
    if (name === undefined) return;
    this.#listener.beforeChange();
    this.#held.delete(code);
    if (![...this.#held.values()].includes(name)) this.#listener.key(name, false);
  }
}

function nameOf({ key, code }: KeyboardEvent): string {
  if (/^[a-z\d]$/i.test(key)) return key.toLowerCase();
  // Shift turns a digit into a sign, and some layouts have no Latin letters.
  return code
    .replace(/^(Key|Digit|Arrow|Numpad)|(?<=Shift|Control|Alt)(Left|Right)$/, "")
    .replace(/^Page/, "page-")
    .toLowerCase();
}
