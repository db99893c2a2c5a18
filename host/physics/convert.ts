import type { Rotation, Vector } from "@dimforge/rapier3d-compat";
import type { Quat, Vec3 } from "../../sdk/vectors.ts";

export const UPRIGHT: Rotation = { x: 0, y: 0, z: 0, w: 1 };

export function toVector(vector: Vec3): Vector {
  return { x: vector[0], y: vector[1], z: vector[2] };
}

export function toRotation(rotation: Quat): Rotation {
  return { x: rotation[0], y: rotation[1], z: rotation[2], w: rotation[3] };
}

export function fromVector({ x, y, z }: Vector): Vec3 {
  return [x, y, z];
}

export function fromRotation({ x, y, z, w }: Rotation): Quat {
  return [x, y, z, w];
}
