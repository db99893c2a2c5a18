import { InstancedMesh, Matrix4, Mesh, type Object3D, Vector3 } from "three";
import type { Scene, SceneNode, TriangleMesh } from "../../formats/gltf/scene.ts";
import { fileIndexOf } from "./load-gltf.ts";
import type { Model } from "./model.ts";

/** A node with more GPU-instanced triangles is left to the host, whose corrections then keep the player out of it. */
const MAX_INSTANCED_TRIANGLES = 250_000;

/** What the host's own reader makes of the same file, so that prediction meets the same colliders. */
export function collisionSceneOf({ template, bounds }: Model): Scene {
  const nodes: SceneNode[] = [];
  const meshes: TriangleMesh[] = [];
  const visit = (object: Object3D, parent: number): void => {
    const fileIndex = fileIndexOf(object);
    if (fileIndex === null) return;
    const triangles = trianglesOf(object);
    const { position, quaternion, scale } = object;
    const index = nodes.length;
    nodes.push({
      name: "",
      parent,
      fileIndex,
      position: position.toArray(),
      rotation: [quaternion.x, quaternion.y, quaternion.z, quaternion.w],
      scale: scale.toArray(),
      mesh: triangles.indices.length > 0 ? meshes.push(triangles) - 1 : -1,
    });
    for (const child of object.children) visit(child, index);
  };
  for (const root of template.children) visit(root, -1);
  const box = { min: bounds.min.toArray(), max: bounds.max.toArray() };
  const triangles = meshes.reduce((sum, { indices }) => sum + indices.length / 3, 0);
  return { nodes, meshes, bounds: box, drawnBounds: box, triangles, animations: [] };
}

function trianglesOf(node: Object3D): TriangleMesh {
  const positions: number[] = [];
  const indices: number[] = [];
  const [point, matrix] = [new Vector3(), new Matrix4()];
  for (const mesh of ownMeshes(node)) {
    const { index, attributes } = mesh.geometry;
    const corners = Math.floor((index ?? attributes.position ?? { count: 0 }).count / 3) * 3;
    const copies = mesh instanceof InstancedMesh ? mesh.count : 1;
    if (copies > 1 && (copies * corners) / 3 > MAX_INSTANCED_TRIANGLES) continue;
    for (let copy = 0; copy < copies; copy++) {
      if (mesh instanceof InstancedMesh) mesh.getMatrixAt(copy, matrix);
      // Only the vertices that triangles use: primitives may share one buffer, and a hull takes in every point.
      const placed = new Map<number, number>();
      for (let corner = 0; corner < corners; corner++) {
        const vertex = index ? index.getX(corner) : corner;
        if (!placed.has(vertex)) {
          placed.set(vertex, positions.length / 3);
          mesh.getVertexPosition(vertex, point).applyMatrix4(matrix);
          positions.push(point.x, point.y, point.z);
        }
        indices.push(placed.get(vertex) as number);
      }
    }
  }
  return { positions: Float32Array.from(positions), indices: Uint32Array.from(indices) };
}

function ownMeshes(object: Object3D): Mesh[] {
  const below = object.children.filter((child) => fileIndexOf(child) === null).flatMap(ownMeshes);
  return object instanceof Mesh ? [object, ...below] : below;
}
