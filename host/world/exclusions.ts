import type { WorldCore } from "./world-core.ts";

/**
 * The pairs of solids that do not collide: a dynamic body and all that is attached to it, and the two ends of a joint
 * with all that is attached to them.
 */
export class Exclusions {
  readonly #world: WorldCore;
  /** By slot: the slots that it was added with, and how often. */
  readonly #partners = new Map<number, Map<number, number>>();

  constructor(world: WorldCore) {
    this.#world = world;
  }

  /** Adds a pair with 1, and takes that back with -1. */
  change(a: number, b: number, by: 1 | -1): void {
    this.#count(a, b, by);
    this.#count(b, a, by);
  }

  /** Whether Rapier must ask `has` about each of the entity's contacts. */
  concerns(slot: number): boolean {
    return typeof this.#world.table.read(slot).attachment?.to === "number" || this.#partners.has(slot);
  }

  readonly has = (a: number, b: number): boolean => {
    const [rootOfA, rootOfB] = [this.#rootOf(a), this.#rootOf(b)];
    if (rootOfA !== rootOfB) return this.#isAdded(a, b) || this.#isAdded(rootOfA, rootOfB);
    const { table } = this.#world;
    return table.archetype(rootOfA).body === "dynamic" && !table.read(rootOfA).attachment;
  };

  #isAdded(a: number, b: number): boolean {
    return this.#partners.get(a)?.has(b) ?? false;
  }

  /** The entity at the top of its chain of attachments. */
  #rootOf(slot: number): number {
    const { table } = this.#world;
    const to = table.read(slot).attachment?.to;
    const holder = typeof to === "number" ? table.slotOf(to) : undefined;
    return holder === undefined ? slot : this.#rootOf(holder);
  }

  #count(slot: number, other: number, by: number): void {
    const partners = this.#partners.get(slot) ?? new Map<number, number>();
    const count = (partners.get(other) ?? 0) + by;
    if (count > 0) partners.set(other, count);
    else partners.delete(other);
    if (partners.size > 0) this.#partners.set(slot, partners);
    else this.#partners.delete(slot);
    this.#world.noteTraits(slot);
  }
}
