// The scene that we and every peer are given.

export const DT = 1 / 60;
export const SPACING = 3;
/** The heights that movers stay between, so that players meet some of them. */
export const [LOW, HIGH] = [0.5, 6.5];

/** Movers that go straight turn back this far from the origin, along x and z. */
export const reachOf = (count: number) => (Math.ceil(Math.sqrt(count)) * SPACING) / 2;

/**
 * Where a mover starts and how it goes, as `[x, y, z, vx, vy, vz, cos, sin]`. Every second one curves: the last two are
 * of the angle by which it turns in a tick. Scripts get this function's text, so it uses nothing from outside but the constants
 * above.
 */
export function planMover(index, count) {
  let seed = index;
  const random = () => {
    seed = Math.imul(seed ^ (seed >>> 15), 0x2c1b3c6d) + 0x6d2b79f5;
    return (Math.imul(seed ^ (seed >>> 13), 0x297a2d39) >>> 0) / 2 ** 32;
  };
  const side = Math.ceil(Math.sqrt(count));
  const along = (place) => (place - (side - 1) / 2) * SPACING;
  const [speed, rise, turn] = [2 + 4 * random(), 2 * random() - 1, 2 * Math.PI * random()];
  const level = speed * Math.sqrt(1 - rise * rise);
  const position = [along(index % side), LOW + (HIGH - LOW) * random(), along(Math.floor(index / side))];
  const curve = index % 2 === 0 ? 0 : ((random() < 0.5 ? -1 : 1) * (0.5 + 1.5 * random())) / 60;
  return [...position, level * Math.cos(turn), speed * rise, level * Math.sin(turn), Math.cos(curve), Math.sin(curve)];
}

export const planMovers = (count: number) => Array.from({ length: count }, (_, index) => planMover(index, count));

/** Where the movers ought to be, worked out apart from whatever is measured. */
export class Truth {
  /** x, y and z of each. */
  readonly positions: Float64Array;
  readonly #plans: number[][];

  constructor(count: number) {
    this.#plans = planMovers(count);
    this.positions = new Float64Array(count * 3);
  }

  /** Going straight and turning back at the walls is a straight line folded up. Curving is a polygon's chord. */
  at(tick: number) {
    const reach = reachOf(this.#plans.length);
    this.#plans.forEach((plan, index) => {
      for (let axis = 0; axis < 3; axis++) {
        const low = axis === 1 ? LOW : -reach;
        const width = (axis === 1 ? HIGH : reach) - low;
        const way = Math.abs(plan[axis] + plan[axis + 3] * tick * DT - low) % (2 * width);
        this.positions[index * 3 + axis] = low + Math.min(way, 2 * width - way);
      }
      const [x, , z, vx, , vz, cos, sin] = plan;
      if (sin === 0) return;
      const angle = Math.atan2(sin, cos);
      const chord = (Math.hypot(vx, vz) * DT * Math.sin((tick * angle) / 2)) / Math.sin(angle / 2);
      const heading = Math.atan2(vz, vx) + ((tick - 1) * angle) / 2;
      this.positions[index * 3] = x + chord * Math.cos(heading);
      this.positions[index * 3 + 2] = z + chord * Math.sin(heading);
    });
    return this;
  }

  distance(index: number, point: ArrayLike<number>) {
    const { positions } = this;
    const x = positions[index * 3] - point[0];
    const y = positions[index * 3 + 1] - point[1];
    const z = positions[index * 3 + 2] - point[2];
    return Math.sqrt(x * x + y * y + z * z);
  }

  /** Throws unless every mover is where it ought to be. */
  check(positionOf: (index: number) => ArrayLike<number> | undefined, metres = 1e-6) {
    for (let index = 0; index < this.#plans.length; index++) {
      const position = positionOf(index);
      if (!position) throw new Error(`mover ${index} is missing`);
      const error = this.distance(index, position);
      if (!(error <= metres)) throw new Error(`mover ${index} is ${error} m from where it ought to be`);
    }
  }
}
