import { TRANSFORM_SIZE } from "../../sdk/abi.ts";
import { toVector } from "../physics/convert.ts";
import { hasColliders, Instance, type Traits } from "../physics/instance.ts";
import type { Physics } from "../physics/physics.ts";
import { Change, ChangeList } from "./changes.ts";
import { type EntityTable, Flag } from "./entity-table.ts";

const RESHAPES = Change.scale | Change.parts;
const MOVES = Change.position | Change.rotation;
/** Anything else that physics must hear of. */
export const TRAITS = Change.private;

/** The one layer between entities and Rapier: it decides which colliders exist, and batches their changes. */
export class Colliders {
  readonly #table: EntityTable;
  readonly #physics: Physics;
  readonly #instances: (Instance | undefined)[] = [];
  readonly #stale = new ChangeList();

  constructor(table: EntityTable, physics: Physics) {
    this.#table = table;
    this.#physics = physics;
  }

  note(slot: number, changes: number): void {
    if (this.#instances[slot] || (changes & ~MOVES && this.#wantsInstance(slot))) this.#stale.mark(slot, changes);
  }

  /** Brings Rapier up to date with all that was noted. */
  sync(): void {
    for (const slot of this.#stale.slots) this.#update(slot, this.#stale.of(slot));
    this.#stale.clear();
  }

  /** As of the last `sync`. */
  instanceOf(slot: number): Instance | undefined {
    return this.#instances[slot];
  }

  remove(slot: number): void {
    this.#instances[slot]?.remove();
    this.#instances[slot] = undefined;
  }

  #wantsInstance(slot: number): boolean {
    const table = this.#table;
    const archetype = table.archetype(slot);
    return (
      (hasColliders(archetype) || archetype.body === "dynamic") && table.isAlive(slot) && !table.has(slot, Flag.worn)
    );
  }

  #update(slot: number, changes: number): void {
    const { transforms, parts } = this.#table;
    const at = slot * TRANSFORM_SIZE;
    const instance = this.#instances[slot];
    if (!instance || changes & TRAITS) {
      if (!this.#wantsInstance(slot)) {
        this.remove(slot);
        return;
      }
      const traits = this.#traitsOf(slot);
      if (!instance?.retrait(traits)) {
        this.#replace(slot, traits);
        return;
      }
    }
    if (changes & RESHAPES) instance.reshape(transforms, at, parts[slot]);
    else if (changes & MOVES) instance.move(transforms, at, (changes & Change.rotation) !== 0);
  }

  #replace(slot: number, traits: Traits): void {
    const table = this.#table;
    const old = this.#instances[slot];
    const motion = old?.body ? ([old.velocity, old.angularVelocity] as const) : null;
    old?.remove();
    const at = slot * TRANSFORM_SIZE;
    const instance = new Instance(
      this.#physics,
      slot,
      table.archetype(slot),
      traits,
      table.transforms,
      at,
      table.parts[slot],
    );
    this.#instances[slot] = instance;
    if (!motion) return;
    instance.body?.setLinvel(toVector(motion[0]), true);
    instance.body?.setAngvel(toVector(motion[1]), true);
  }

  #traitsOf(slot: number): Traits {
    const archetype = this.#table.archetype(slot);
    const { attachment, gravityScale, continuous, group, ignoreGroups } = this.#table.read(slot);
    const dynamic = archetype.body === "dynamic" && !attachment;
    // A solid that a player carries would push her for ever.
    const solid = archetype.solid && typeof attachment?.to !== "string";
    const meetsMap = dynamic || this.#table.has(slot, Flag.moved);
    return { dynamic, solid, meetsMap, gravityScale, continuous, group, ignoreGroups };
  }
}
