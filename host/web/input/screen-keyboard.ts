import { element } from "../../page/dom.ts";
import type { Direction } from "./focus-navigation.ts";

const ROWS = [
  ..."1234567890 qwertyuiop asdfghjkl' zxcvbnm,./".split(" ").map((row) => [...row]),
  ["Shift", "Space", "-", "!", "?", "Erase", "Done"],
];

/** Lets a gamepad type. The focus stays in the text field, so the keys have a cursor of their own. */
export class ScreenKeyboard {
  readonly #root = element("div", "card screen-keyboard");
  #input: HTMLInputElement | null = null;
  #row = 1;
  #column = 0;
  #isShifted = false;

  get isOpen(): boolean {
    return this.#input !== null;
  }

  open(input: HTMLInputElement): void {
    this.#input = input;
    input.addEventListener("keydown", this.close);
    document.body.append(this.#root);
    this.#draw();
  }

  readonly close = (): void => {
    this.#input?.removeEventListener("keydown", this.close);
    this.#input = null;
    this.#root.remove();
  };

  /** Not every browser reports a blur when a field is removed, so call this in each frame. */
  closeIfLeft(): void {
    if (this.#input && this.#input !== document.activeElement) this.close();
  }

  move([x, y]: Direction): void {
    this.#row = (this.#row + y + ROWS.length) % ROWS.length;
    const length = ROWS[this.#row]?.length ?? 1;
    this.#column = (Math.min(this.#column, length - 1) + x + length) % length;
    this.#draw();
  }

  press(): void {
    const key = ROWS[this.#row]?.[this.#column] ?? "";
    const input = this.#input;
    if (key === "Shift") this.#isShifted = !this.#isShifted;
    else if (key === "Erase") this.erase();
    else if (key !== "Done") this.#edit((text) => text + (key === "Space" ? " " : this.#shifted(key)));
    // The chat has no button to send with.
    else if (input?.id === "chat-input") input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
    else this.close();
    this.#draw();
  }

  erase(): void {
    this.#edit((text) => [...text].slice(0, -1).join(""));
    this.#draw();
  }

  #edit(change: (text: string) => string): void {
    const input = this.#input;
    if (!input) return;
    input.value = change(input.value).slice(0, input.maxLength < 0 ? undefined : input.maxLength);
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  #shifted(key: string): string {
    return this.#isShifted && key.length === 1 ? key.toUpperCase() : key;
  }

  #draw(): void {
    if (!this.#input) return;
    const { type, value } = this.#input;
    const rows = ROWS.map((keys, row) => {
      const drawn = keys.map((key, column) =>
        element("span", row === this.#row && column === this.#column ? "current" : "", this.#shifted(key)),
      );
      return element("div", "", ...drawn);
    });
    const hints = [
      ["A", " Type "],
      ["X", " Erase "],
      ["B", " Close"],
    ].flatMap(([button = "", text = ""]) => [element("kbd", "", button), text]);
    // The keys may cover the field, so its text is repeated here.
    const typed = element("p", "typed", type === "password" ? "•".repeat(value.length) : value.slice(-40));
    this.#root.replaceChildren(typed, ...rows, element("p", "", ...hints));
  }
}
