/**
 * Microseconds, for cases like those of test/bench/physics.ts. They are only compared with each other and with
 * generous thresholds, so being a few times off does no harm.
 */
export const COST = {
  /** A journey's or an attachment's step, and telling peers of it. */
  change: 1,
  move: 1,
  /** Looking a stride ahead of a walker. */
  segment: 30,
  /** Of physics, by a spawner that looks for room. */
  query: 8,
  awake: 15,
  newCollider: 10,
  newTriangle: 1,
  /** Of the reserve, that something has come to reach into. */
  cube: 0.05,
  /** Times a collider's weight, times that of the others in its cube. */
  crowd: 0.008,
  overlap: 0.5,
  newOverlap: 20,
  /** Of a mesh that something moves against. */
  triangle: 4,
  /** Of a mesh that a body has come close to in this step. */
  nearTriangle: 2,
  /** Moving a player, and sending them their view. */
  player: 60,
  /** Of a checkpoint. */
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

  /** A body that is awake now will be so in the next step. */
  addAhead(mod: number, micros: number): void {
    this.#ahead[mod + 1] = (this.#ahead[mod + 1] ?? 0) + micros;
  }

  get totalMs(): number {
    return (this.#other.reduce(sum, 0) + this.#bodies.reduce(sum, 0)) / 1000;
  }

  /** Of the mods that have any. */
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
