import type { Rotation, Vector } from "@dimforge/rapier3d-compat";
import type { Quat, Vec3 } from "../../sdk/vectors.ts";

export const UPRIGHT: Rotation = { x: 0, y: 0, z: 0, w: 1 };

export function toVector([x, y, z]: Vec3): Vector {
  return { x, y, z };
}

export function toRotation([x, y, z, w]: Quat): Rotation {
  return { x, y, z, w };
}

export function fromVector({ x, y, z }: Vector): Vec3 {
  return [x, y, z];
}

export function fromRotation({ x, y, z, w }: Rotation): Quat {
  return [x, y, z, w];
}
