import { ROTATION } from "../../../sdk/abi.ts";
import { type Quat, readQuat, readVec3, type Vec3 } from "../../../sdk/vectors.ts";
import type { Bounds } from "../../formats/vectors.ts";
import { grown } from "../grown.ts";

/**
 * What every move reads besides the position: the first corner of the instance's cube; that cube's size while the instance is
 * culled, else 0; the instance's half extents; and the cube's watcher.
 */
export const BOX_SIZE = 8;
export const CULLED_CUBE_SIZE = 3;
const HALF = 4;
export const WATCHER = 7;
/** The rest: rotation, and the half extents before it. */
const TURN_SIZE = 7;
const OWN_HALF = 4;
/** A reach is its box, and then the first corner of the bounds that were last given for it. */
const REACH_SIZE = 9;
const LAST = 6;
/** A reach is stretched along its activator's way by so many steps, up to so many metres. */
const AHEAD = { steps: 8, metres: 1 } as const;
/** In metres all round, for rounding, and for a way that bends. */
const SLACK = 0.05;

/** Where the culler's instances are, by their keys, and what its activators reach, by their numbers. */
export class Poses {
  positions = new Float64Array(256 * 3);
  boxes = new Float32Array(256 * BOX_SIZE);
  #turns = new Float64Array(256 * TURN_SIZE);
  #reaches = new Float64Array(256 * REACH_SIZE);

  makeRoomFor(key: number): void {
    if (key * BOX_SIZE < this.boxes.length) return;
    this.boxes = grown(this.boxes, (key + 1) * BOX_SIZE);
    this.positions = grown(this.positions, (this.boxes.length / BOX_SIZE) * 3);
    this.#turns = grown(this.#turns, (this.boxes.length / BOX_SIZE) * TURN_SIZE);
  }

  /** Takes the transform's position. Returns whether that is in another cube of this size. */
  shift(key: number, transform: ArrayLike<number>, at: number, cubeSize: number): boolean {
    let isNewCube = false;
    for (let axis = 0; axis < 3; axis++) {
      const metres = transform[at + axis] as number;
      const corner = Math.floor(metres / cubeSize) * cubeSize;
      isNewCube ||= corner !== this.boxes[key * BOX_SIZE + axis];
      this.positions[key * 3 + axis] = metres;
      this.boxes[key * BOX_SIZE + axis] = corner;
    }
    return isNewCube;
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
    const to = key * BOX_SIZE + HALF;
    this.boxes[to] = 2 * (a * abs(0.5 - y * y - z * z) + b * abs(x * y - z * w) + c * abs(x * z + y * w));
    this.boxes[to + 1] = 2 * (a * abs(x * y + z * w) + b * abs(0.5 - x * x - z * z) + c * abs(y * z - x * w));
    this.boxes[to + 2] = 2 * (a * abs(x * z - y * w) + b * abs(y * z + x * w) + c * abs(0.5 - x * x - y * y));
  }

  /** The square of how far a corner of the instance would move, at most, if it took the transform's rotation. */
  squaredSwing(key: number, transform: Float64Array, at: number): number {
    const turns = this.#turns;
    const from = key * TURN_SIZE;
    let cosine = 0;
    let squaredRadius = 0;
    for (let part = 0; part < 4; part++)
      cosine += (turns[from + part] as number) * (transform[at + ROTATION + part] as number);
    for (let part = OWN_HALF; part < TURN_SIZE; part++) squaredRadius += (turns[from + part] as number) ** 2;
    return 4 * (1 - cosine * cosine) * squaredRadius;
  }

  positionOf(key: number): Vec3 {
    return readVec3(this.positions, key * 3);
  }

  rotationOf(key: number): Quat {
    return readQuat(this.#turns, key * TURN_SIZE);
  }

  /** Makes the next `reach` start afresh. */
  forgetReach(activator: number): void {
    const at = activator * REACH_SIZE;
    if (at + REACH_SIZE > this.#reaches.length) this.#reaches = grown(this.#reaches, at + REACH_SIZE);
    this.#reaches.fill(Number.NaN, at, at + REACH_SIZE);
  }

  /** Has the activator's box cover the bounds. Returns the box if it had to change, which is seldom for a steady mover. */
  reach(activator: number, { min, max }: Bounds): Bounds | null {
    const reaches = this.#reaches;
    const at = activator * REACH_SIZE;
    let fits = true;
    for (let axis = 0; axis < 3; axis++) {
      const below = (min[axis] as number) - (reaches[at + axis] as number);
      const above = (reaches[at + 3 + axis] as number) - (max[axis] as number);
      fits &&= below >= 0 && above >= 0 && below + above <= 2 * AHEAD.metres;
    }
    for (let axis = 0; axis < 3; axis++) {
      const step = (min[axis] as number) - (reaches[at + LAST + axis] as number);
      reaches[at + LAST + axis] = min[axis] as number;
      if (fits) continue;
      const ahead = Math.max(-AHEAD.metres, Math.min(AHEAD.metres, step * AHEAD.steps)) || 0;
      reaches[at + axis] = (min[axis] as number) + Math.min(ahead, 0) - SLACK;
      reaches[at + 3 + axis] = (max[axis] as number) + Math.max(ahead, 0) + SLACK;
    }
    return fits ? null : { min: readVec3(reaches, at), max: readVec3(reaches, at + 3) };
  }

  isReachedBy(key: number, activator: number): boolean {
    const { positions, boxes } = this;
    const reaches = this.#reaches;
    for (let axis = 0; axis < 3; axis++) {
      const middle = positions[key * 3 + axis] as number;
      const half = boxes[key * BOX_SIZE + HALF + axis] as number;
      const at = activator * REACH_SIZE + axis;
      if (middle + half < (reaches[at] as number) || middle - half > (reaches[at + 3] as number)) return false;
    }
    return true;
  }

  /** Whether the instance's box meets the bounds. */
  meets(key: number, { min, max }: Bounds): boolean {
    const { positions, boxes } = this;
    for (let axis = 0; axis < 3; axis++) {
      const middle = positions[key * 3 + axis] as number;
      const half = (boxes[key * BOX_SIZE + HALF + axis] as number) + SLACK;
      if (middle + half < (min[axis] as number) || middle - half > (max[axis] as number)) return false;
    }
    return true;
  }
}
