import type { PlacedNodes } from "./hierarchy.ts";
import { countInstances } from "./instances.ts";
import { SCENE_LIMITS } from "./limits.ts";
import { weightsOf } from "./pose.ts";
import { countTriangles, type Decoded } from "./primitives.ts";
import { entry } from "./schema.ts";

/** Even a tiny primitive or instance has a cost, so each counts as at least this many triangles. */
const LEAST_COST = 20;

/**
 * Counts triangles from the accessors' lengths, so that a scene over the limit is refused before any mesh is built.
 * `stored` counts a mesh once for each node, and `instanced` counts what GPU instances draw.
 */
export function countSceneTriangles(file: Decoded, { nodes }: PlacedNodes): { stored: number; instanced: number } {
  const { gltf, accessors, faults } = file;
  const meshes = gltf.meshes.map((mesh) => {
    const counts = { triangles: 0, cost: 0 };
    for (const { attributes, indices, mode, targets } of mesh.primitives) {
      if (attributes.POSITION === undefined) continue;
      const corners = accessors.count(indices ?? attributes.POSITION);
      const triangles = countTriangles(mode, corners);
      counts.triangles += triangles;
      counts.cost += Math.max(triangles, corners / 3, targets.length, LEAST_COST);
    }
    return counts;
  });
  let [stored, instanced, cost] = [0, 0, 0];
  for (const { fileIndex } of nodes) {
    const node = entry(gltf.nodes, fileIndex);
    if (node.mesh === undefined) continue;
    const mesh = entry(meshes, node.mesh);
    const instances = countInstances(file, node);
    const weights = weightsOf(gltf, node);
    stored += mesh.triangles;
    instanced += mesh.triangles * (instances ?? 0);
    cost += Math.max(mesh.cost, weights.length, LEAST_COST) * ((instances || 1) + weights.filter(Boolean).length);
    if (cost > SCENE_LIMITS.triangles) {
      const hint = "decimate the meshes, or use fewer copies of them";
      throw faults.tooLarge(["nodes", fileIndex], "or more triangles to draw", cost, SCENE_LIMITS.triangles, hint);
    }
  }
  return { stored, instanced };
}
