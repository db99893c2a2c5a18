// The page uses this file too, and does not load glTF-Transform, so only a type is imported from it.
import type { mat4 } from "@gltf-transform/core";
import type { TriangleMesh } from "./scene.ts";

/** Affine, in glTF's column-major order. */
export type Matrix = Readonly<mat4>;

/** One mesh that holds a copy of `mesh` for each instance. */
export function repeat(mesh: TriangleMesh, instances: readonly Matrix[]): TriangleMesh {
  const positions = new Float32Array(mesh.positions.length * instances.length);
  const indices = new Uint32Array(mesh.indices.length * instances.length);
  instances.forEach((matrix, instance) => {
    transformInto(positions, instance * mesh.positions.length, mesh.positions, matrix);
    const firstVertex = (instance * mesh.positions.length) / 3;
    const copy = indices.subarray(instance * mesh.indices.length, (instance + 1) * mesh.indices.length);
    for (let corner = 0; corner < copy.length; corner++) copy[corner] = firstVertex + (mesh.indices[corner] as number);
    // A mirror turns triangles inside out.
    if (determinant(matrix) < 0) copy.reverse();
  });
  return { positions, indices };
}

/** Negative for a transform that mirrors, and 0 for one that flattens. */
export function determinant([a, b, c, , d, e, f, , g, h, i]: Matrix): number {
  return a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g);
}

/** Transforms `points` by `m`, and writes them into `target` from `start`. */
function transformInto(target: Float32Array, start: number, points: Float32Array, m: Matrix): void {
  for (let at = 0; at < points.length; at += 3) {
    const x = points[at] as number;
    const y = points[at + 1] as number;
    const z = points[at + 2] as number;
    target[start + at] = m[0] * x + m[4] * y + m[8] * z + m[12];
    target[start + at + 1] = m[1] * x + m[5] * y + m[9] * z + m[13];
    target[start + at + 2] = m[2] * x + m[6] * y + m[10] * z + m[14];
  }
}
