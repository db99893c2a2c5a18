/** The walk and use keys go by position. These are their letters on a US keyboard. */
const BY_PLACE = "wasde";
const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];

/** Chromium has it, in a secure context. */
interface KeyboardLayouts {
  readonly keyboard?: { getLayoutMap?(): Promise<ReadonlyMap<string, string>> };
}

/**
 * Maps physical keys to letters. A mod's action goes by the letter, unless that letter is on a movement key: on AZERTY,
 * Q walks left, so an action on "q" moves to the key labelled A, which is free there.
 */
export class KeyLayout {
  /** By `KeyboardEvent.code`. No two keys have the same letter. */
  readonly #letters = new Map(LETTERS.map((letter) => [codeOf(letter), letter]));
  readonly #onChange: () => void;

  /** Asks the browser for the layout where it can, and otherwise learns it from what the player types. */
  constructor(onChange: () => void) {
    this.#onChange = onChange;
    (navigator as KeyboardLayouts).keyboard
      ?.getLayoutMap?.()
      .then((layout) => [...layout].map(([code, letter]) => this.#learn(code, letter)))
      .catch(() => {});
    const watch = ({ code, key, shiftKey, altKey }: KeyboardEvent): void => {
      if (!altKey && (!shiftKey || /^[a-z]$/i.test(key))) this.#learn(code, key.toLowerCase());
    };
    addEventListener("keydown", watch, { capture: true });
  }

  /** The name of a key, as mod.toml spells them. */
  nameOf(code: string): string {
    const [, place = ""] = /^Key(\w)$/.exec(code) ?? [];
    if (place && BY_PLACE.includes(place.toLowerCase())) return place.toLowerCase();
    let letter = this.#letters.get(code);
    while (letter && BY_PLACE.includes(letter)) letter = this.#letters.get(codeOf(letter));
    if (letter !== undefined) return letter;
    return code
      .replace(/^(Digit|Arrow|Numpad)|(?<=Shift|Control|Alt)(Left|Right)$/, "")
      .replace(/^Page/, "page-")
      .toLowerCase();
  }

  /** The label on the key that has this name. */
  labelOf(name: string): string {
    return [...this.#letters].find(([code]) => this.nameOf(code) === name)?.[1] || name;
  }

  /** A layout with no Latin letters is ignored, so its keys keep their US names. */
  #learn(code: string, letter: string): void {
    const old = this.#letters.get(code);
    const matters = LETTERS.includes(letter) || (old !== undefined && /^[!-/:-@[-`{-~]$/.test(letter));
    if (!matters || old === letter || code === "") return;
    for (const [other, borne] of this.#letters) if (borne === letter) this.#letters.set(other, old ?? "");
    this.#letters.set(code, letter);
    this.#onChange();
  }
}

function codeOf(letter: string): string {
  return `Key${letter.toUpperCase()}`;
}
