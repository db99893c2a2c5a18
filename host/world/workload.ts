/**
 * Estimated costs in microseconds, for cases like those of test/bench/physics.ts. They are only compared with each other
 * and with generous thresholds, so being a few times off does no harm.
 */
export const COST = {
  /** A journey's or an attachment's step, and telling peers of it. */
  change: 1,
  move: 1,
  /** Planning one segment of a walk. */
  segment: 30,
  /** One physics query by a spawner. */
  query: 8,
  awake: 15,
  /** A scripted solid's kinematic body, for one step. */
  proxy: 10,
  /** A joint with an end that is awake, for one step. */
  joint: 5,
  newCollider: 10,
  newTriangle: 1,
  /** One cube that the culler reads for an activator. */
  cube: 0.05,
  /** Multiplied by a collider's weight, and by the weight of the others in its cube. */
  crowd: 0.008,
  overlap: 0.5,
  newOverlap: 20,
  /** One triangle of a dense mesh that something moves against. */
  triangle: 4,
  /** One triangle that a body has come close to in this step. */
  nearTriangle: 2,
  /** Moving a player, and sending them their view. */
  player: 60,
  /** One entity in a checkpoint. */
  savedEntity: 2,
  savedByte: 0.01,
} as const;

/** One mod's part of a step, in milliseconds. */
interface Load {
  readonly mod: number;
  /** For dynamic bodies and large colliders, which go on whatever its script does. */
  readonly bodiesMs: number;
  readonly otherMs: number;
}

/** The work that each mod's entities are expected to give the host in this tick. It never depends on the clock. */
export class Workload {
  /** In microseconds, by the mod's index plus one, so that the host has a place. */
  #other: number[] = [];
  #bodies: number[] = [];
  #ahead: number[] = [];

  add(mod: number, micros: number): void {
    this.#other[mod + 1] = (this.#other[mod + 1] ?? 0) + micros;
  }

  addBodies(mod: number, micros: number): void {
    this.#bodies[mod + 1] = (this.#bodies[mod + 1] ?? 0) + micros;
  }

  /** Adds work to the next tick, because a body that is awake now will be awake in the next step. */
  addAhead(mod: number, micros: number): void {
    this.#ahead[mod + 1] = (this.#ahead[mod + 1] ?? 0) + micros;
  }

  get totalMs(): number {
    return (this.#other.reduce(sum, 0) + this.#bodies.reduce(sum, 0)) / 1000;
  }

  /** The loads of the mods that have any work. */
  loads(): Load[] {
    const loads: Load[] = [];
    for (let at = 1; at < Math.max(this.#other.length, this.#bodies.length); at++) {
      const [bodiesMs, otherMs] = [(this.#bodies[at] ?? 0) / 1000, (this.#other[at] ?? 0) / 1000];
      if (bodiesMs + otherMs > 0) loads.push({ mod: at - 1, bodiesMs, otherMs });
    }
    return loads;
  }

  heaviest(): Load | undefined {
    return this.loads().sort((a, b) => b.bodiesMs + b.otherMs - a.bodiesMs - a.otherMs)[0];
  }

  nextTick(): void {
    if (this.#other.length + this.#bodies.length + this.#ahead.length === 0) return;
    this.#other = [];
    this.#bodies = this.#ahead;
    this.#ahead = [];
  }
}

function sum(a: number, b: number): number {
  return a + b;
}
