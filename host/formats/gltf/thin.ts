import type { TriangleMesh } from "./scene.ts";

/** When a scene's GPU instances draw more triangles than this, their collision meshes are thinned toward it. */
export const INSTANCED_COLLISION_TRIANGLES = 250_000;
/** How far a thinned mesh may stray from the drawn one, as a share of its size. */
const MOST_ERROR = 0.02;

/** Keeps about `share` of a mesh's triangles, or as few as keep its form. Instances are costly to collide with. */
export async function thin(mesh: TriangleMesh, share: number): Promise<TriangleMesh> {
  const { MeshoptSimplifier: simplifier } = await import("meshoptimizer/simplifier");
  await simplifier.ready;
  // Vertices that differ only in normals or UVs would pin the seams between them.
  const welds = simplifier.generatePositionRemap(mesh.positions, 3);
  const welded = mesh.indices.map((index) => welds[index] as number);
  const target = Math.ceil((welded.length / 3) * share) * 3;
  const [indices] = simplifier.simplify(welded, mesh.positions, 3, target, MOST_ERROR);
  if (indices.length === 0) return mesh;
  const [places, count] = simplifier.compactMesh(indices);
  const positions = new Float32Array(count * 3);
  places.forEach((place, vertex) => {
    if (place < count) positions.set(mesh.positions.subarray(vertex * 3, vertex * 3 + 3), place * 3);
  });
  return { positions, indices };
}
