import { ROTATION } from "../../../sdk/abi.ts";
import { type Quat, readQuat, readVec3, type Vec3 } from "../../../sdk/vectors.ts";
import type { Bounds } from "../../formats/vectors.ts";
import { grown } from "../grown.ts";

/** What every move reads is one cache line: position, half extents, the cube's key, and that cube's size while culled. */
export const POSE_SIZE = 8;
export const HALF = 3;
export const CUBE = 6;
export const CULLED_CUBE_SIZE = 7;
/** The rest: rotation, and the half extents before it. */
const TURN_SIZE = 7;
const OWN_HALF = 4;
const REACH_SIZE = 6;

/** Where the culler's instances are, by their keys, and what its activators reach, by their numbers. */
export class Poses {
  numbers = new Float64Array(256 * POSE_SIZE);
  #turns = new Float64Array(256 * TURN_SIZE);
  #reaches = new Float64Array(256 * REACH_SIZE);

  makeRoomFor(key: number): void {
    if ((key + 1) * POSE_SIZE <= this.numbers.length) return;
    this.numbers = grown(this.numbers, (key + 1) * POSE_SIZE);
    this.#turns = grown(this.#turns, (this.numbers.length / POSE_SIZE) * TURN_SIZE);
  }

  /** `half` is the half extents of a box round the instance's origin. They count from the next `turn`. */
  setHalf(key: number, half: Vec3): void {
    this.#turns.set(half, key * TURN_SIZE + OWN_HALF);
  }

  /** Takes the transform's rotation, and works out the axis-aligned half extents. */
  turn(key: number, transform: ArrayLike<number>, at: number): void {
    const turns = this.#turns;
    const from = key * TURN_SIZE;
    for (let part = 0; part < 4; part++) turns[from + part] = transform[at + ROTATION + part] as number;
    const x = turns[from] as number;
    const y = turns[from + 1] as number;
    const z = turns[from + 2] as number;
    const w = turns[from + 3] as number;
    const a = turns[from + OWN_HALF] as number;
    const b = turns[from + OWN_HALF + 1] as number;
    const c = turns[from + OWN_HALF + 2] as number;
    const { abs } = Math;
    const to = key * POSE_SIZE + HALF;
    this.numbers[to] = 2 * (a * abs(0.5 - y * y - z * z) + b * abs(x * y - z * w) + c * abs(x * z + y * w));
    this.numbers[to + 1] = 2 * (a * abs(x * y + z * w) + b * abs(0.5 - x * x - z * z) + c * abs(y * z - x * w));
    this.numbers[to + 2] = 2 * (a * abs(x * z - y * w) + b * abs(y * z + x * w) + c * abs(0.5 - x * x - y * y));
  }

  positionOf(key: number): Vec3 {
    return readVec3(this.numbers, key * POSE_SIZE);
  }

  rotationOf(key: number): Quat {
    return readQuat(this.#turns, key * TURN_SIZE);
  }

  setReach(activator: number, { min, max }: Bounds): void {
    const at = activator * REACH_SIZE;
    if (at >= this.#reaches.length) this.#reaches = grown(this.#reaches, at + REACH_SIZE);
    for (let axis = 0; axis < 3; axis++) {
      this.#reaches[at + axis] = min[axis] as number;
      this.#reaches[at + 3 + axis] = max[axis] as number;
    }
  }

  isReachedBy(key: number, activator: number): boolean {
    const { numbers } = this;
    const reaches = this.#reaches;
    for (let axis = 0; axis < 3; axis++) {
      const middle = numbers[key * POSE_SIZE + axis] as number;
      const half = numbers[key * POSE_SIZE + HALF + axis] as number;
      const at = activator * REACH_SIZE + axis;
      if (middle + half < (reaches[at] as number) || middle - half > (reaches[at + 3] as number)) return false;
    }
    return true;
  }

  /** Whether the instance's box meets the bounds. */
  meets(key: number, { min, max }: Bounds): boolean {
    const { numbers } = this;
    for (let axis = 0; axis < 3; axis++) {
      const middle = numbers[key * POSE_SIZE + axis] as number;
      const half = numbers[key * POSE_SIZE + HALF + axis] as number;
      if (middle + half < (min[axis] as number) || middle - half > (max[axis] as number)) return false;
    }
    return true;
  }
}
