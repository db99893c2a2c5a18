import { getOrCreate } from "../formats/multimap.ts";
import type { Instance } from "../physics/instance.ts";
import type { WorldCore } from "./world-core.ts";

/** An entity counts for this many if the work is done for its sake, and again if it is large. */
const WEIGHT = 8;

/**
 * Decides who pays when a fast mover meets another mod's entity: the side that has more entities in the meeting. So no
 * mod can run up another's bill, whether with many movers or with many things in their way.
 */
export class Meetings {
  readonly #world: WorldCore;
  readonly #needsWork: (instance: Instance) => boolean;
  /** By mod: how many of its movers each instance has met in this step. */
  readonly #met = new Map<number, Map<Instance, number>>();

  constructor(world: WorldCore, needsWork: (instance: Instance) => boolean) {
    this.#world = world;
    this.#needsWork = needsWork;
  }

  /** For each of `others`, which of it and the mover pays for their meeting. */
  payersOf(mover: Instance, others: readonly Instance[]): Instance[] {
    const { table } = this.#world;
    const met = getOrCreate(this.#met, table.payer(mover.key), () => new Map());
    const counts = new Map<number, number>();
    for (const { key } of others) counts.set(table.payer(key), (counts.get(table.payer(key)) ?? 0) + 1);
    const weight = this.#weightOf(mover);
    return others.map((other) => {
      const movers = (met.get(other) ?? 0) + 1;
      met.set(other, movers);
      return movers * weight > (counts.get(table.payer(other.key)) as number) * this.#weightOf(other) ? mover : other;
    });
  }

  /** Work for a body or a large collider goes on while its script waits, so it counts as that of bodies. */
  charge(payer: Instance, mover: Instance, micros: number): void {
    const { table, workload, colliders } = this.#world;
    const mod = table.payer(payer.key);
    const goesOn = mod !== table.payer(mover.key) && (payer.body || colliders.limiter.isLarge(payer.key));
    if (goesOn) workload.addBodies(mod, micros);
    else workload.add(mod, micros);
  }

  endStep(): void {
    if (this.#met.size > 0) this.#met.clear();
  }

  #weightOf(instance: Instance): number {
    return (
      (this.#needsWork(instance) ? WEIGHT : 1) * (this.#world.colliders.limiter.isLarge(instance.key) ? WEIGHT : 1)
    );
  }
}
