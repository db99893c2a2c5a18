import { InstancedMesh, Matrix4, Mesh, type Object3D, Vector3 } from "three";
import type { Scene, SceneNode, TriangleMesh } from "../../formats/gltf/scene.ts";
import { INSTANCED_COLLISION_TRIANGLES, thin } from "../../formats/gltf/thin.ts";
import { fileIndexOf } from "./load-gltf.ts";
import { drawablesIn, type Model } from "./model.ts";

/** What the host's own reader makes of the same file, so that prediction meets the same colliders. */
export async function collisionSceneOf({ template, bounds }: Model): Promise<Scene> {
  const instanced = drawablesIn(template).filter((object) => object instanceof InstancedMesh);
  const share =
    INSTANCED_COLLISION_TRIANGLES / instanced.reduce((sum, mesh) => sum + (mesh.count * cornersOf(mesh)) / 3, 0);
  const nodes: SceneNode[] = [];
  const meshes: TriangleMesh[] = [];
  /** By their geometries, so that a mesh that many nodes use is read, and made a collider, once. */
  const shared = new Map<string, number>();

  const meshOf = async (node: Object3D): Promise<number> => {
    const own = ownMeshes(node);
    const [first] = own;
    if (!first) return -1;
    const plain = !(first instanceof InstancedMesh || "skeleton" in first || first.morphTargetInfluences);
    const key = plain ? own.map(({ geometry }) => geometry.id).join() : node.uuid;
    let index = shared.get(key);
    if (index === undefined) {
      let mesh = trianglesOf(own);
      if (first instanceof InstancedMesh && mesh.indices.length > 0)
        mesh = repeat(share < 1 ? await thin(mesh, share) : mesh, first);
      index = mesh.indices.length > 0 ? meshes.push(mesh) - 1 : -1;
      shared.set(key, index);
    }
    return index;
  };
  const visit = async (object: Object3D, parent: number): Promise<void> => {
    const fileIndex = fileIndexOf(object);
    if (fileIndex === null) return;
    const { x, y, z, w } = object.quaternion;
    const pose = {
      position: object.position.toArray(),
      rotation: [x, y, z, w],
      scale: object.scale.toArray(),
    } as const;
    const index = nodes.push({ name: "", parent, fileIndex, ...pose, mesh: await meshOf(object) }) - 1;
    for (const child of object.children) await visit(child, index);
  };
  for (const root of template.children) await visit(root, -1);

  const box = { min: bounds.min.toArray(), max: bounds.max.toArray() };
  const triangles = meshes.reduce((sum, { indices }) => sum + indices.length / 3, 0);
  return { nodes, meshes, bounds: box, drawnBounds: box, triangles, animations: [] };
}

/** Only the vertices that triangles use: primitives may share one buffer, and a hull takes in every point. */
function trianglesOf(meshes: readonly Mesh[]): TriangleMesh {
  const positions: number[] = [];
  const indices = new Uint32Array(meshes.reduce((sum, mesh) => sum + cornersOf(mesh), 0));
  const point = new Vector3();
  let written = 0;
  for (const mesh of meshes) {
    const { index, attributes } = mesh.geometry;
    const places = new Int32Array(attributes.position?.count ?? 0).fill(-1);
    for (let corner = 0, corners = cornersOf(mesh); corner < corners; corner++) {
      const vertex = index ? index.getX(corner) : corner;
      if (places[vertex] === -1) {
        places[vertex] = positions.length / 3;
        mesh.getVertexPosition(vertex, point).toArray(positions, positions.length);
      }
      indices[written++] = places[vertex] as number;
    }
  }
  return { positions: Float32Array.from(positions), indices };
}

function repeat(mesh: TriangleMesh, instances: InstancedMesh): TriangleMesh {
  const positions = new Float32Array(mesh.positions.length * instances.count);
  const indices = new Uint32Array(mesh.indices.length * instances.count);
  const [point, matrix] = [new Vector3(), new Matrix4()];
  for (let instance = 0; instance < instances.count; instance++) {
    instances.getMatrixAt(instance, matrix);
    const first = instance * mesh.positions.length;
    for (let at = 0; at < mesh.positions.length; at += 3) {
      point
        .fromArray(mesh.positions, at)
        .applyMatrix4(matrix)
        .toArray(positions, first + at);
    }
    const corners = mesh.indices.map((vertex) => vertex + first / 3);
    indices.set(matrix.determinant() < 0 ? corners.reverse() : corners, instance * corners.length);
  }
  return { positions, indices };
}

function cornersOf({ geometry: { index, attributes } }: Mesh): number {
  return attributes.position ? Math.floor((index ?? attributes.position).count / 3) * 3 : 0;
}

function ownMeshes(object: Object3D): Mesh[] {
  const below = object.children.filter((child) => fileIndexOf(child) === null).flatMap(ownMeshes);
  return object instanceof Mesh ? [object, ...below] : below;
}
