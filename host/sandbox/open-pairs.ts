import type { GuestEvent } from "../../sdk/abi.ts";
import { SerialMap } from "../../sdk/serial-map.ts";

/** A touch's number, or a text that names a player's join, a held key or a loaded level. */
export type PairKey = number | string;

/** The first event of each pair that still awaits its second. */
export class OpenPairs {
  #touches = new SerialMap<GuestEvent>();
  /** Joins, held keys and loaded levels, oldest first. */
  readonly byName = new Map<string, GuestEvent>();

  get size(): number {
    return this.#touches.size + this.byName.size;
  }

  has(key: PairKey): boolean {
    return typeof key === "number" ? this.#touches.get(key) !== undefined : this.byName.has(key);
  }

  /** The pair must not be open yet. */
  add(key: PairKey, event: GuestEvent): void {
    if (typeof key === "number") this.#touches.add(key, event);
    else this.byName.set(key, event);
  }

  /** Returns whether it was open. */
  delete(key: PairKey): boolean {
    return typeof key === "number" ? this.#touches.delete(key) : this.byName.delete(key);
  }

  /** In order of dependence: a player's touches come after their join. */
  values(): GuestEvent[] {
    return [...this.byName.values(), ...this.#touches.values()];
  }

  clear(): void {
    this.#touches = new SerialMap();
    this.byName.clear();
  }
}
