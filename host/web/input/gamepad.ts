import { attempt } from "../../runtime/attempt.ts";
import { activate, type Direction, findScope, focusHudButton, moveFocus } from "./focus-navigation.ts";
import { type Actions, type Controls, pastDeadZone } from "./held-controls.ts";
import { ScreenKeyboard } from "./screen-keyboard.ts";

/** The buttons of the standard mapping, in its order, by their names on an Xbox pad. */
const BUTTONS = ["A", "B", "X", "Y", "LB", "RB", "LT", "RT", "View", "Start", "L3", "R3", "↑", "↓", "←", "→"] as const;
type Button = (typeof BUTTONS)[number];

const FIXED: Readonly<Record<string, Button>> = { space: "A", e: "X" };
const TRIGGERS: Readonly<Record<string, Button>> = { "mouse-left": "RT", "mouse-right": "LT" };
/** Other actions take these, in load order. */
const FOR_ACTIONS: readonly Button[] = ["Y", "B", "RB", "LB", "RT", "LT", "↑", "↓", "←", "→", "L3"];
const DIRECTIONS: readonly (readonly [Button, Direction])[] = [
  ["↑", [0, -1]],
  ["↓", [0, 1]],
  ["←", [-1, 0]],
  ["→", [1, 0]],
];
const STICK_SLACK = 0.18;
const RADIANS_PER_SECOND = { yaw: 3.2, pitch: 2 } as const;
const REPEAT_MS = { first: 400, next: 110 } as const;
const LONGEST_FRAME_MS = 200;

/** Gamepads in the standard mapping. Several act as one. */
export class Gamepads {
  readonly #controls: Controls;
  readonly #keyboard = new ScreenKeyboard();
  #buttonByControl = new Map(Object.entries(FIXED));
  #down: ReadonlySet<Button> = new Set();
  #polledAt = 0;
  #direction: Direction | undefined;
  #repeatAt = Infinity;

  constructor(controls: Controls) {
    this.#controls = controls;
  }

  set actions(actions: Actions) {
    const keys = actions.map(({ key }) => key);
    const triggers = Object.entries(TRIGGERS).filter(([key]) => keys.includes(key));
    const buttons = new Map([...Object.entries(FIXED), ...triggers]);
    for (const key of keys) {
      const free = FOR_ACTIONS.find((button) => ![...buttons.values()].includes(button));
      if (free && !buttons.has(key)) buttons.set(key, free);
    }
    this.#buttonByControl = buttons;
  }

  /** Undefined for an action that no button was left for. */
  labelOf(control: string): string | undefined {
    return this.#buttonByControl.get(control);
  }

  /** Call once for each frame: a gamepad sends no events. */
  poll(now: number): void {
    const seconds = Math.min(LONGEST_FRAME_MS, now - this.#polledAt) / 1000;
    this.#polledAt = now;
    // The call throws in a frame that may not use gamepads.
    const pads = (attempt(() => navigator.getGamepads()) ?? []).flatMap((pad) =>
      pad?.mapping === "standard" ? pad : [],
    );
    const { held } = this.#controls;
    this.#keyboard.closeIfLeft();
    if (pads.length === 0 && this.#down.size === 0) {
      held.setStick("gamepad", 0, 0);
      return;
    }

    const axis = (index: number): number => pads.reduce((sum, { axes }) => sum + (axes[index] ?? 0), 0);
    const [right, back] = pastDeadZone(axis(0), axis(1), STICK_SLACK);
    const [turn, tilt] = pastDeadZone(axis(2), axis(3), STICK_SLACK);
    const down = new Set(BUTTONS.filter((_, index) => pads.some(({ buttons }) => buttons[index]?.pressed)));
    const pressed = [...down].filter((button) => !this.#down.has(button));
    for (const button of this.#down) if (!down.has(button)) held.release(`pad ${button}`);
    this.#down = down;
    if (pressed.length > 0 || Math.hypot(right, back, turn, tilt) > 0.3) this.#controls.noteDevice("gamepad");

    const scope = findScope();
    const step = this.#stepOf(right, back, now, scope !== null);
    const walks = !scope && this.#controls.isActive;
    held.setStick("gamepad", walks ? -back : 0, walks ? right : 0);
    // Squared, so that a small push aims finely.
    const rate = Math.hypot(turn, tilt) * seconds;
    if (walks && rate > 0)
      this.#controls.look(-turn * rate * RADIANS_PER_SECOND.yaw, -tilt * rate * RADIANS_PER_SECOND.pitch);
    else if (scope && tilt !== 0) {
      const box = document.activeElement?.closest(".panel, dialog");
      (box?.querySelector(":scope > .item-column") ?? box)?.scrollBy(0, tilt * seconds * 800);
    }
    if (step && this.#keyboard.isOpen) this.#keyboard.move(step);
    else if (step && scope) moveFocus(scope, step);
    for (const button of pressed) this.#press(button, scope);
  }

  #press(button: Button, scope: HTMLElement | null): void {
    const controls = this.#controls;
    const focused = document.activeElement;
    if (button === "Start") {
      if (scope instanceof HTMLDialogElement) controls.back();
      else controls.openMenu();
    } else if (this.#keyboard.isOpen) {
      if (button === "A") this.#keyboard.press();
      else if (button === "X") this.#keyboard.erase();
      else if (button === "B") this.#keyboard.close();
    } else if (scope) {
      if (button === "A" && focused instanceof HTMLInputElement && ["text", "password"].includes(focused.type))
        this.#keyboard.open(focused);
      else if (button === "A") activate(scope);
      else if (button === "B" && !controls.back() && focused instanceof HTMLElement) focused.blur();
    } else if (button === "View") {
      controls.chat("");
      if (document.activeElement instanceof HTMLInputElement) this.#keyboard.open(document.activeElement);
    } else if (button === "R3") focusHudButton();
    else if (controls.isActive) {
      for (const [control, bound] of this.#buttonByControl)
        if (bound === button) controls.held.press(`pad ${button}`, control);
    }
  }

  /** A step through a panel: at once, and then again while it is held. One that was held for walking is no step. */
  #stepOf(x: number, y: number, now: number, isNavigating: boolean): Direction | undefined {
    const [, direction] =
      DIRECTIONS.find(([button, [dx, dy]]) => this.#down.has(button) || x * dx + y * dy > 0.6) ?? [];
    const isNew = direction !== this.#direction;
    this.#direction = direction;
    if (!isNavigating) this.#repeatAt = Infinity;
    if (!isNavigating || !(isNew || now >= this.#repeatAt)) return undefined;
    this.#repeatAt = now + (isNew ? REPEAT_MS.first : REPEAT_MS.next);
    return direction;
  }
}
