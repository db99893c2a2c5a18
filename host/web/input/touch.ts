import { byId, element } from "../../page/dom.ts";
import { type Actions, type Controls, labelsByControl, pastDeadZone } from "./held-controls.ts";

/** A finger's part in the game, until it lifts. */
interface Finger {
  move(event: PointerEvent): void;
  lift(): void;
}

const RADIANS_PER_PIXEL = 0.005;
/** In pixels: how far the stick goes. */
const STICK_RADIUS = 44;
const STICK_SLACK = 0.12;
/** The stick comes to a finger that lands left of this share of the width, and below this share of the height. */
const STICK_AREA = { width: 0.45, height: 0.4 } as const;
/** More actions than this are shown in turns, with a button for the next ones. */
const MAX_ACTION_BUTTONS = 4;

/** The touch screen: a stick, a drag to look, and buttons. Each finger works by itself. */
export class TouchScreen {
  readonly #controls: Controls;
  readonly #stick = byId("stick");
  readonly #fingers = new Map<number, Finger>();
  #actions: (readonly [control: string, label: string])[] = [];

  constructor(canvas: HTMLElement, controls: Controls) {
    this.#controls = controls;
    for (const area of [canvas, byId("touch")])
      area.addEventListener("pointerdown", (event) => this.#land(event, canvas));
    addEventListener("pointermove", (event) => this.#fingers.get(event.pointerId)?.move(event));
    for (const type of ["pointerup", "pointercancel"] as const)
      addEventListener(type, ({ pointerId }) => this.#lift(pointerId));
    // A tap would otherwise end in a click on whatever it has opened under the finger.
    for (const area of [canvas, byId("touch")])
      area.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
    byId("touch").addEventListener("contextmenu", (event) => event.preventDefault());
    // A phone shows its keyboard only for a click.
    byId("open-chat").addEventListener("click", () => controls.chat(""));
    byId("open-menu").addEventListener("click", () => controls.openMenu());
  }

  set actions(actions: Actions) {
    const labelled = [...labelsByControl(actions)];
    if (JSON.stringify(labelled) === JSON.stringify(this.#actions)) return;
    this.#actions = labelled;
    this.#showActions(0);
  }

  #showActions(first: number): void {
    const fit = this.#actions.length <= MAX_ACTION_BUTTONS;
    const end = first + MAX_ACTION_BUTTONS - (fit ? 0 : 1);
    const buttons = this.#actions.slice(first, end).map(([control, label]) => {
      const button = element("button", "", element("span", "", label));
      button.dataset.control = control;
      return button;
    });
    if (!fit) {
      const more = element("button", "more", "More");
      more.addEventListener("pointerdown", () => this.#showActions(end < this.#actions.length ? end : 0));
      buttons.unshift(more);
    }
    byId("touch-actions").replaceChildren(...buttons);
  }

  #land(event: PointerEvent, canvas: HTMLElement): void {
    const { target, pointerId, pointerType, clientX, clientY } = event;
    if (pointerType === "mouse" || !(target instanceof Element)) return;
    // Otherwise the browser follows a tap with a mouse's events.
    event.preventDefault();
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    if (!this.#controls.isActive) return;
    this.#lift(pointerId);
    const button = target.closest<HTMLElement>("[data-control]");
    const isInStickArea = clientX < innerWidth * STICK_AREA.width && clientY > innerHeight * STICK_AREA.height;
    if (button) this.#fingers.set(pointerId, this.#press(event, button));
    else if (target !== canvas) return;
    else if (isInStickArea && !this.#stick.classList.contains("held")) this.#fingers.set(pointerId, this.#walk(event));
    else this.#fingers.set(pointerId, this.#look(event));
  }

  #lift(pointerId: number): void {
    this.#fingers.get(pointerId)?.lift();
    this.#fingers.delete(pointerId);
  }

  /** A finger on a button also looks, so that the player can aim while they hold it. */
  #press(start: PointerEvent, button: HTMLElement): Finger {
    const source = `finger ${start.pointerId}`;
    button.classList.add("held");
    this.#controls.held.press(source, button.dataset.control ?? "");
    return {
      move: this.#look(start).move,
      lift: () => {
        button.classList.remove("held");
        this.#controls.held.release(source);
      },
    };
  }

  #look(start: PointerEvent): Finger {
    let last = start;
    return {
      move: (event) => {
        this.#controls.look(
          (last.clientX - event.clientX) * RADIANS_PER_PIXEL,
          (last.clientY - event.clientY) * RADIANS_PER_PIXEL,
        );
        last = event;
      },
      lift() {},
    };
  }

  #walk({ clientX: centerX, clientY: centerY }: PointerEvent): Finger {
    const { style, classList } = this.#stick;
    const { x, y, width, height } = this.#stick.getBoundingClientRect();
    classList.add("held");
    style.translate = `${centerX - x - width / 2}px ${centerY - y - height / 2}px`;
    return {
      move: ({ clientX, clientY }) => {
        const [right, down] = pastDeadZone(
          (clientX - centerX) / STICK_RADIUS,
          (clientY - centerY) / STICK_RADIUS,
          STICK_SLACK,
        );
        style.setProperty("--knob", `${right * STICK_RADIUS}px ${down * STICK_RADIUS}px`);
        if (this.#controls.isActive) this.#controls.held.setStick("touch", -down, right);
      },
      lift: () => {
        classList.remove("held");
        style.cssText = "";
        this.#controls.held.setStick("touch", 0, 0);
      },
    };
  }
}
