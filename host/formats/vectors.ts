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

export function enclose(points: Iterable<Vec3>): Bounds {
  const min: [number, number, number] = [Infinity, Infinity, Infinity];
  const max: [number, number, number] = [-Infinity, -Infinity, -Infinity];
  for (const point of points) {
    for (const axis of [0, 1, 2] as const) {
      min[axis] = Math.min(min[axis], point[axis]);
      max[axis] = Math.max(max[axis], point[axis]);
    }
  }
  return { min, max };
}

/** Bits 0, 1 and 2 of a corner's index choose the high side along x, y and z. */
export function cornersOf({ min, max }: Bounds): Vec3[] {
  return Array.from({ length: 8 }, (_, at) => [
    (at & 1 ? max : min)[0],
    (at & 2 ? max : min)[1],
    (at & 4 ? max : min)[2],
  ]);
}

/** Multiplies each axis by its own factor. */
export function scaleBy([x, y, z]: Vec3, scale: Vec3): Vec3 {
  return [x * scale[0], y * scale[1], z * scale[2]];
}
