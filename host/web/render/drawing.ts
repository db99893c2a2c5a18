import type { Vec3 } from "../../../sdk/vectors.ts";
import type { Pose } from "../../peer/interpolation.ts";

/** Draws one instance: a slot in a batch, or a clone of its model. */
export interface Drawing {
  place(pose: Pose, size: Vec3): void;
  remove(): void;
}

/** Writes a column-major matrix, with no objects made on the way: this runs for each mover in each frame. */
export function writeMatrix(out: Float32Array | number[], at: number, pose: Pose, size: Vec3): void {
  const x = pose[3];
  const y = pose[4];
  const z = pose[5];
  const w = pose[6];
  const wide = pose[7] * size[0];
  const high = pose[8] * size[1];
  const deep = pose[9] * size[2];
  out[at] = (1 - 2 * (y * y + z * z)) * wide;
  out[at + 1] = 2 * (x * y + w * z) * wide;
  out[at + 2] = 2 * (x * z - w * y) * wide;
  out[at + 4] = 2 * (x * y - w * z) * high;
  out[at + 5] = (1 - 2 * (x * x + z * z)) * high;
  out[at + 6] = 2 * (y * z + w * x) * high;
  out[at + 8] = 2 * (x * z + w * y) * deep;
  out[at + 9] = 2 * (y * z - w * x) * deep;
  out[at + 10] = (1 - 2 * (x * x + y * y)) * deep;
  out[at + 12] = pose[0];
  out[at + 13] = pose[1];
  out[at + 14] = pose[2];
  out[at + 15] = 1;
}
