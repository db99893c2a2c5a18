import { type Vec3, vec, ZERO } from "../../../sdk/vectors.ts";
import type { Scene, SceneNode, TriangleMesh } from "./scene.ts";

/** A node's origin and its x, y and z axes. This avoids matrices.ts, whose library the page does not load. */
type Frame = readonly [Vec3, Vec3, Vec3, Vec3];

const ROOT: Frame = [ZERO, [1, 0, 0], [0, 1, 0], [0, 0, 1]];

/** All of a scene's triangles as one mesh in the scene's own space. It is empty when the scene has none. */
export function flattenScene({ nodes, meshes }: Scene): TriangleMesh {
  const total = (key: keyof TriangleMesh) =>
    nodes.reduce((sum, { mesh }) => sum + (meshes[mesh]?.[key].length ?? 0), 0);
  const [positions, indices] = [new Float32Array(total("positions")), new Uint32Array(total("indices"))];
  const frames: Frame[] = [];
  let [numbers, corners] = [0, 0];
  for (const node of nodes) {
    const frame = frameOf(node, frames[node.parent] ?? ROOT);
    frames.push(frame);
    const mesh = meshes[node.mesh];
    if (!mesh) continue;
    for (let at = 0; at < mesh.positions.length; at += 3) {
      const [x = 0, y = 0, z = 0] = mesh.positions.subarray(at, at + 3);
      positions.set(vec.add(frame[0], along(frame, [x, y, z])), numbers + at);
    }
    const moved = mesh.indices.map((vertex) => vertex + numbers / 3);
    // A mirror turns triangles inside out.
    indices.set(vec.dot(vec.cross(frame[1], frame[2]), frame[3]) < 0 ? moved.reverse() : moved, corners);
    numbers += mesh.positions.length;
    corners += mesh.indices.length;
  }
  return { positions, indices };
}

function frameOf({ position, rotation, scale: [x, y, z] }: SceneNode, parent: Frame): Frame {
  const axis = (own: Vec3) => along(parent, vec.rotate(own, rotation));
  return [vec.add(parent[0], along(parent, position)), axis([x, 0, 0]), axis([0, y, 0]), axis([0, 0, z])];
}

function along([, x, y, z]: Frame, point: Vec3): Vec3 {
  return vec.add(vec.add(vec.scale(x, point[0]), vec.scale(y, point[1])), vec.scale(z, point[2]));
}
