import type { Vec3 } from "../../sdk/vectors.ts";

export type { Quat, Vec3 } from "../../sdk/vectors.ts";

export interface Bounds {
  readonly min: Vec3;
  readonly max: Vec3;
}

export function boundsOf(points: Float32Array): Bounds {
  const min: [number, number, number] = [Infinity, Infinity, Infinity];
  const max: [number, number, number] = [-Infinity, -Infinity, -Infinity];
  for (let at = 0; at < points.length; at++) {
    const axis = (at % 3) as 0 | 1 | 2;
    min[axis] = Math.min(min[axis], points[at] as number);
    max[axis] = Math.max(max[axis], points[at] as number);
  }
  return { min, max };
}
