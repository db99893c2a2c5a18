import type { Walk } from "../../physics/character.ts";
import { type Aim, directionOfInput, wrapAngle } from "../../wire/peer-messages.ts";
import { Gamepads } from "../input/gamepad.ts";
import { type Actions, type Controls, type Device, HeldControls } from "../input/held-controls.ts";
import { Keyboard } from "../input/keyboard.ts";
import { TouchScreen } from "../input/touch.ts";
import { showControls } from "../ui/cards.ts";
import { Menu } from "../ui/menu.ts";

interface InputListener {
  /** Called just before the held controls change, so that the ticks up to now run with the old ones. */
  beforeChange(): void;
  /** `name` is as mod.toml spells keys. */
  key(name: string, pressed: boolean): void;
  use(): void;
  chat(start: string): void;
  /** Closes the chat or a panel, and returns whether either was open. */
  escape(): boolean;
}

const TURN_PER_TICK = 0.035;
const MAX_PITCH = Math.PI / 2 - 0.01;

/** Makes one player's aim, walk and presses out of all devices. */
export class PlayerInput implements Aim, Controls {
  yaw = 0;
  pitch = 0;
  /** False while there is no connection. Only the chat and the menu can then be opened. */
  enabled = false;
  readonly held: HeldControls;
  readonly gamepads = new Gamepads(this);
  readonly menu: Menu;

  readonly #listener: InputListener;
  readonly #keyboard: Keyboard;
  readonly #touch: TouchScreen;
  #actions: Actions = [];
  #device: Device | undefined;
  /** A tap can be shorter than a tick. */
  #jumpTapped = false;

  constructor(canvas: HTMLElement, listener: InputListener) {
    this.#listener = listener;
    this.held = new HeldControls({
      beforeChange: listener.beforeChange,
      changed: (control, pressed) => {
        listener.key(control, pressed);
        if (pressed && control === "space") this.#jumpTapped = true;
        if (pressed && control === "e") listener.use();
      },
    });
    this.#keyboard = new Keyboard(canvas, this, () => this.#relabel());
    this.#touch = new TouchScreen(canvas, this);
    this.menu = new Menu(this.#keyboard, () => this.#device === "keyboard" && this.#keyboard.lockMouse());
    this.noteDevice(matchMedia("(pointer: coarse)").matches ? "touch" : "keyboard");
    addEventListener(
      "pointerdown",
      ({ pointerType }) => this.noteDevice(pointerType === "mouse" ? "keyboard" : "touch"),
      { capture: true },
    );
    addEventListener("blur", () => this.releaseAll());
    document.addEventListener("visibilitychange", () => this.releaseAll());
    addEventListener(
      "focusin",
      ({ target }) => target instanceof Element && target.matches("input, select") && this.releaseAll(),
    );
  }

  get aim(): Aim {
    return { yaw: this.yaw, pitch: this.pitch };
  }

  get isActive(): boolean {
    return this.enabled && !this.menu.isOpen;
  }

  set actions(actions: Actions) {
    this.#actions = this.#keyboard.actions = this.#touch.actions = this.gamepads.actions = actions;
    this.#relabel();
  }

  /** Call once for each tick. */
  intent(): Walk & Aim {
    const { held } = this;
    this.turn(held.axis("left", "right") * TURN_PER_TICK, (held.axis("up", "down") * TURN_PER_TICK) / 2);
    const jump = this.#jumpTapped || held.has("space");
    this.#jumpTapped = false;
    return { ...directionOfInput(...held.walk, this.yaw), jump, ...this.aim };
  }

  releaseAll(): void {
    this.held.releaseAll();
  }

  turn(yaw: number, pitch: number): void {
    this.yaw = wrapAngle(this.yaw + yaw);
    this.pitch = Math.max(-MAX_PITCH, Math.min(MAX_PITCH, this.pitch + pitch));
  }

  look(yaw: number, pitch: number): void {
    const { sensitivity, invertLook } = this.menu.preferences.values;
    this.turn(yaw * sensitivity, pitch * sensitivity * (invertLook ? -1 : 1));
  }

  noteDevice(device: Device): void {
    if (device === this.#device) return;
    this.#device = document.documentElement.dataset.device = device;
    this.#relabel();
  }

  chat(start: string): void {
    this.releaseAll();
    this.#listener.chat(start);
  }

  back(): boolean {
    return this.menu.close() || this.#listener.escape();
  }

  openMenu(): void {
    this.releaseAll();
    this.menu.open(this.#actions);
  }

  #relabel(): void {
    const device = this.#device ?? "keyboard";
    const labeller = device === "gamepad" ? this.gamepads : this.#keyboard;
    showControls(device, this.#actions, (control) => labeller.labelOf(control));
    this.menu.keys.relabel();
  }
}
