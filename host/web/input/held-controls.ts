import type { WorldInfo } from "../../wire/packet.ts";

export type Device = "keyboard" | "touch" | "gamepad";
export type Actions = WorldInfo["actions"];

/** What each device reports to. A control has the name of its usual key, as mod.toml spells it: "space" is jump. */
export interface Controls {
  readonly held: HeldControls;
  /** Whether the player's controls reach the game now. */
  readonly isActive: boolean;
  /** The player is using this device. */
  noteDevice(device: Device): void;
  /** Turns the view by these radians, before the player's sensitivity. */
  look(yaw: number, pitch: number): void;
  chat(start: string): void;
  /** Closes the menu, the chat or a panel, and returns whether any was open. */
  back(): boolean;
  openMenu(): void;
}

interface HeldListener {
  /** Called just before anything changes, so that the ticks up to now run with the old controls. */
  beforeChange(): void;
  changed(control: string, pressed: boolean): void;
}

/** The controls that are held, on all devices together. A source is one key, button or finger. */
export class HeldControls {
  readonly #listener: HeldListener;
  readonly #controlBySource = new Map<string, string>();
  readonly #sticks = new Map<Device, readonly [forward: number, right: number]>();

  constructor(listener: HeldListener) {
    this.#listener = listener;
  }

  /** Each from -1 to 1. */
  get walk(): [forward: number, right: number] {
    const sum = (axis: 0 | 1, keys: number): number =>
      Math.max(
        -1,
        Math.min(
          1,
          [...this.#sticks.values()].reduce((total, stick) => total + stick[axis], keys),
        ),
      );
    return [sum(0, this.axis("w", "s")), sum(1, this.axis("d", "a"))];
  }

  has(control: string): boolean {
    return [...this.#controlBySource.values()].includes(control);
  }

  hasSource(source: string): boolean {
    return this.#controlBySource.has(source);
  }

  axis(positive: string, negative: string): number {
    return Number(this.has(positive)) - Number(this.has(negative));
  }

  press(source: string, control: string): void {
    this.release(source);
    this.#listener.beforeChange();
    // Both shift keys are one control, as are a key and a gamepad's button.
    const again = this.has(control);
    this.#controlBySource.set(source, control);
    if (!again) this.#listener.changed(control, true);
  }

  release(source: string): void {
    const control = this.#controlBySource.get(source);
    if (control === undefined) return;
    this.#listener.beforeChange();
    this.#controlBySource.delete(source);
    if (!this.has(control)) this.#listener.changed(control, false);
  }

  /** Takes a point in the unit circle, and stretches it to the square that keys reach, so a diagonal is full speed. */
  setStick(device: Device, forward: number, right: number): void {
    const longer = Math.max(Math.abs(forward), Math.abs(right));
    if (longer === 0 && !this.#sticks.has(device)) return;
    this.#listener.beforeChange();
    const stretch = Math.min(1, Math.hypot(forward, right)) / longer;
    if (longer === 0) this.#sticks.delete(device);
    else this.#sticks.set(device, [forward * stretch, right * stretch]);
  }

  releaseAll(): void {
    for (const source of [...this.#controlBySource.keys()]) this.release(source);
    for (const device of [...this.#sticks.keys()]) this.setStick(device, 0, 0);
  }
}

/** A stick's position with its slack taken out: nothing within `slack` of the centre, and then up to a length of 1. */
export function pastDeadZone(x: number, y: number, slack: number): [x: number, y: number] {
  const length = Math.hypot(x, y);
  if (!(length > slack)) return [0, 0];
  const scale = (Math.min(1, length) - slack) / (1 - slack) / length;
  return [x * scale, y * scale];
}

/** Each control that mods have actions on, with their labels. */
export function labelsByControl(actions: Actions): Map<string, string> {
  const labels = new Map<string, string>();
  for (const { key, label } of actions) labels.set(key, labels.has(key) ? `${labels.get(key)} / ${label}` : label);
  return labels;
}
