import type { World } from "../../../world/world.ts";

/** Each mod's allowance of some work, in estimated microseconds. It never reads the clock, so a replay does the same. */
export class WorkBudget {
  readonly #world: World;
  readonly #perTick: number;
  /** The tick, with its fraction, up to which each mod has used its allowance. */
  readonly #usedUntil = new Map<number, number>();

  constructor(world: World, perTick: number) {
    this.#world = world;
    this.#perTick = perTick;
  }

  /** A piece of work may begin while anything is left. What it takes beyond that is owed from later ticks. */
  allows(mod: number): boolean {
    return (this.#usedUntil.get(mod) ?? 0) < this.#world.tick + 1;
  }

  /** Uses the allowance, and leaves it to the caller to say in the tick's workload whose work it was. */
  use(mod: number, micros: number): void {
    this.#usedUntil.set(mod, Math.max(this.#world.tick, this.#usedUntil.get(mod) ?? 0) + micros / this.#perTick);
  }

  charge(mod: number, micros: number): void {
    this.use(mod, micros);
    this.#world.workload.add(mod, micros);
  }
}
