import { grown } from "../../physics/grown.ts";

/** A set of slots that is cleared in constant time. */
export class SlotSet {
  #rounds = new Int32Array(256);
  #round = 1;

  /** Also makes room for this many slots. */
  clear(slots: number): void {
    if (this.#rounds.length < slots) this.#rounds = grown(this.#rounds, slots);
    if (this.#round === 2 ** 30) this.#rounds.fill(0);
    this.#round = (this.#round % 2 ** 30) + 1;
  }

  has(slot: number): boolean {
    return this.#rounds[slot] === this.#round;
  }

  add(slot: number): void {
    this.#rounds[slot] = this.#round;
  }

  delete(slot: number): void {
    this.#rounds[slot] = 0;
  }
}
