import { MathUtils } from "@gltf-transform/core";
import type { Bounds, Quat, Vec3 } from "../vectors.ts";
import { determinant, type Matrix } from "./repeat.ts";

export type { Matrix };

export const IDENTITY: Matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

export function compose(position: Vec3, rotation: Quat, scale: Vec3): Matrix {
  return MathUtils.compose([...position], [...rotation], [...scale], [...IDENTITY]);
}

/** The transform that applies `b` first, then `a`. */
export function multiply(a: Matrix, b: Matrix): Matrix {
  const column = (x: number, y: number, z: number, w: number): [number, number, number, number] => [
    a[0] * x + a[4] * y + a[8] * z + a[12] * w,
    a[1] * x + a[5] * y + a[9] * z + a[13] * w,
    a[2] * x + a[6] * y + a[10] * z + a[14] * w,
    w,
  ];
  return [
    ...column(b[0], b[1], b[2], 0),
    ...column(b[4], b[5], b[6], 0),
    ...column(b[8], b[9], b[10], 0),
    ...column(b[12], b[13], b[14], 1),
  ];
}

/** The inverse matrix. If there is none, the result collapses a mesh to a point. */
export function invert(matrix: Matrix): Matrix {
  const [a, b, c, , d, e, f, , g, h, i, , x, y, z] = matrix;
  const k = 1 / (determinant(matrix) || Infinity);
  // biome-ignore format: a column to a line
  const turnBack: Matrix = [
    (e * i - f * h) * k, (c * h - b * i) * k, (b * f - c * e) * k, 0,
    (f * g - d * i) * k, (a * i - c * g) * k, (c * d - a * f) * k, 0,
    (d * h - e * g) * k, (b * g - a * h) * k, (a * e - b * d) * k, 0,
    0, 0, 0, 1,
  ];
  return multiply(turnBack, compose([-x, -y, -z], [0, 0, 0, 1], [1, 1, 1]));
}

/** Computes the bounds of transformed points, as they are added. */
export class BoundsBuilder {
  readonly #min: [number, number, number] = [Infinity, Infinity, Infinity];
  readonly #max: [number, number, number] = [-Infinity, -Infinity, -Infinity];

  add(points: Float32Array, m: Matrix): void {
    for (const axis of [0, 1, 2] as const) {
      const [a, b, c, d] = [m[axis], m[axis + 4] as number, m[axis + 8] as number, m[axis + 12] as number];
      let min = this.#min[axis];
      let max = this.#max[axis];
      for (let at = 0; at < points.length; at += 3) {
        const value = a * (points[at] as number) + b * (points[at + 1] as number) + c * (points[at + 2] as number) + d;
        min = Math.min(min, value);
        max = Math.max(max, value);
      }
      // Adding zero turns -0 into 0.
      this.#min[axis] = min + 0;
      this.#max[axis] = max + 0;
    }
  }

  bounds(): Bounds | null {
    return this.#min[0] > this.#max[0] ? null : { min: [...this.#min], max: [...this.#max] };
  }

  /** Physics and graphics work in 32 bits. */
  fitsFloat32(): boolean {
    return this.bounds() === null || [...this.#min, ...this.#max].every((value) => Number.isFinite(Math.fround(value)));
  }
}
