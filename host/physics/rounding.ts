import type RAPIER from "@dimforge/rapier3d-compat";
import { TICK_SECONDS } from "../../sdk/abi.ts";
import { type Vec3, vec } from "../../sdk/vectors.ts";
import { fromVector, toVector } from "./convert.ts";

/** In metres. Nearer to the origin, rounding changes the slowest body's speed by less than 4%. */
const FAR = 256;
/** Rapier's default, as `numSolverIterations`. */
const SUBSTEPS = 4;
/** In metres a second: Rapier puts a body to sleep once its position has changed more slowly for half a second. */
const SLEEP_SPEED = 0.05;

export function isFar([x, y, z]: Vec3): boolean {
  return Math.abs(x) >= FAR || Math.abs(y) >= FAR || Math.abs(z) >= FAR;
}

/**
 * Gives a body that is far from the origin the motion that Rapier rounds away. In each substep Rapier adds the distance
 * to a 32-bit position, whose values are 1 mm apart at 9 km. So a body at 0.1 m/s would not move, and then fall asleep.
 */
export class RoundingCarry {
  /** The body's true position, less Rapier's. */
  #remainder: Vec3;
  /** The body's velocity at the start of the next step. Null if it is not known. */
  velocity: Vec3 | null = null;

  constructor(position: Vec3) {
    this.#remainder = vec.sub(position, round(position));
  }

  /** Call after a step, with Rapier's position. Returns the true one. */
  correct(body: RAPIER.RigidBody, rounded: Vec3): Vec3 {
    const after = fromVector(body.linvel());
    const before = this.velocity ?? after;
    const lost = (axis: 0 | 1 | 2): number => lostAt(rounded[axis], before[axis], after[axis]);
    const position = vec.add(rounded, vec.add(this.#remainder, [lost(0), lost(1), lost(2)]));
    const nearest = round(position);
    if (vec.distance(nearest, rounded) > 0) body.setTranslation(toVector(nearest), false);
    if (vec.length(after) > SLEEP_SPEED) body.wakeUp();
    this.#remainder = vec.sub(position, nearest);
    this.velocity = after;
    return position;
  }
}

function round([x, y, z]: Vec3): Vec3 {
  return [Math.fround(x), Math.fround(y), Math.fround(z)];
}

/** What one step loses along an axis at this coordinate, if the speed changes evenly. */
function lostAt(coordinate: number, before: number, after: number): number {
  if (Math.abs(coordinate) < FAR) return 0;
  let lost = 0;
  for (let substep = 1; substep <= SUBSTEPS; substep++) {
    const wanted = coordinate + ((before + ((after - before) * substep) / SUBSTEPS) * TICK_SECONDS) / SUBSTEPS;
    lost += wanted - Math.fround(wanted);
  }
  return lost;
}
