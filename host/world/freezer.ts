import { nearTriangles } from "../physics/near-triangles.ts";
import type { ColliderLimiter } from "./collider-limiter.ts";
import { Flag } from "./entity-table.ts";
import { COST } from "./workload.ts";
import type { WorldCore } from "./world-core.ts";

/**
 * Takes a mod's costliest entities out of the physics step, and puts them back. A frozen body stays where it is, solid,
 * and keeps its velocity. A frozen mesh lets other entities through, and still holds players. A frozen trigger senses nothing.
 */
export class Freezer {
  readonly #world: WorldCore;
  readonly #limiter: ColliderLimiter;
  /** Slots by the mod that pays for them, in the order of freezing. */
  readonly #frozen = new Map<number, Set<number>>();
  /** The meshes that the last `chargeTriangles` charged for other mods' bodies. */
  readonly #costlyMeshes = new Set<number>();

  constructor(world: WorldCore, limiter: ColliderLimiter) {
    this.#limiter = limiter;
    this.#world = world;
  }

  countOf(mod: number): number {
    return this.#frozen.get(mod)?.size ?? 0;
  }

  /**
   * Adds a cost that is known only after a step: the triangles that bodies came near. A mesh that is too fine is charged
   * to its own mod, and any other mesh to the body's mod.
   */
  chargeTriangles(): void {
    const { physics, table, workload } = this.#world;
    this.#costlyMeshes.clear();
    for (const { key: slot, body } of physics.awakeBodies()) {
      for (const [owner, triangles] of body ? nearTriangles(physics, body) : []) {
        const mesh = owner.kind === "entity" ? owner.instance.key : -1;
        const meshPays = this.#limiter.fineMeshes.has(mesh) && table.payer(mesh) !== table.payer(slot);
        if (meshPays) this.#costlyMeshes.add(mesh);
        workload.addBodies(table.payer(meshPays ? mesh : slot), triangles * COST.nearTriangle);
      }
    }
  }

  /** Freezes a mod's costly meshes, or else `share` of its awake bodies and large triggers, newest first. Returns how many. */
  freeze(mod: number, share: number): number {
    const { physics, table } = this.#world;
    const isCandidate = (slot: number): boolean =>
      table.payer(slot) === mod && table.isAlive(slot) && !table.has(slot, Flag.frozen);
    const newest = (all: readonly number[]): number[] => {
      const own = all.filter(isCandidate).sort((a, b) => table.uid(b) - table.uid(a));
      return own.slice(0, Math.ceil(own.length * share));
    };
    let slots = [...this.#costlyMeshes].filter(isCandidate);
    if (slots.length === 0) {
      const awake = physics.awakeBodies().map(({ key }) => key);
      slots = [...new Set([...newest(awake), ...newest(this.#limiter.busyTriggers())])];
    }
    const frozen = this.#frozen.get(mod) ?? new Set<number>();
    this.#frozen.set(mod, frozen);
    for (const slot of slots) {
      frozen.add(slot);
      this.#set(slot, true);
    }
    return slots.length;
  }

  /** Thaws the `count` entities that have been frozen longest. */
  thaw(mod: number, count: number): void {
    const frozen = this.#frozen.get(mod);
    let left = count;
    for (const slot of frozen ?? []) {
      if (left-- <= 0) return;
      frozen?.delete(slot);
      this.#set(slot, false);
    }
  }

  despawned(slot: number): void {
    const { table } = this.#world;
    this.#costlyMeshes.delete(slot);
    if (table.has(slot, Flag.frozen)) this.#frozen.get(table.payer(slot))?.delete(slot);
  }

  #set(slot: number, frozen: boolean): void {
    this.#world.table.setFlag(slot, Flag.frozen, frozen);
    this.#world.noteTraits(slot);
  }
}
