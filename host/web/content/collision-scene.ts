import { Box3, type BufferGeometry, InstancedMesh, Matrix4, Mesh, type Object3D, SkinnedMesh, Vector3 } from "three";
import { repeat } from "../../formats/gltf/repeat.ts";
import type { Scene, SceneNode, TriangleMesh } from "../../formats/gltf/scene.ts";
import { withSkeletons } from "../../formats/gltf/skeletons.ts";
import { INSTANCED_COLLISION_TRIANGLES, thin } from "../../formats/gltf/thin.ts";
import { fileIndexOf } from "./gltf/adapt-nodes.ts";
import { drawablesIn, type Model } from "./model.ts";

/** Builds the same scene as the host's glTF reader does, so that prediction has the same colliders. */
export async function collisionSceneOf({ template }: Model): Promise<Scene> {
  const instanced = drawablesIn(template).filter((object) => object instanceof InstancedMesh);
  const share =
    INSTANCED_COLLISION_TRIANGLES / instanced.reduce((sum, mesh) => sum + (mesh.count * cornersOf(mesh)) / 3, 0);
  const nodes: SceneNode[] = [];
  const meshes: TriangleMesh[] = [];
  /** Mesh indices by geometry, so that a mesh that many nodes use is read, and made a collider, once. */
  const shared = new Map<string, number>();
  const joints = new Map<number, Set<number>>();

  const meshOf = async (node: Object3D): Promise<number> => {
    const own = ownMeshes(node);
    const [first] = own;
    if (!first) return -1;
    const plain = !own.some(
      (mesh) => mesh instanceof InstancedMesh || "skeleton" in mesh || mesh.morphTargetInfluences,
    );
    const key = plain ? own.map(({ geometry }) => geometry.id).join() : node.uuid;
    let index = shared.get(key);
    if (index === undefined) {
      let mesh = trianglesOf(own);
      if (first instanceof InstancedMesh && mesh.indices.length > 0) {
        const matrixAt = (at: number) => new Matrix4().fromArray(first.instanceMatrix.array, at * 16).elements;
        const instances = Array.from({ length: first.count }, (_, at) => matrixAt(at));
        mesh = repeat(share < 1 ? await thin(mesh, share) : mesh, instances);
      }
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
      visible: object.visible,
    } as const;
    const skinned = ownMeshes(object).filter((mesh) => mesh instanceof SkinnedMesh);
    if (skinned.length > 0) joints.set(fileIndex, jointsMoving(skinned));
    const index = nodes.push({ name: "", parent, fileIndex, ...pose, mesh: await meshOf(object) }) - 1;
    for (const child of object.children) await visit(child, index);
  };
  for (const root of template.children) await visit(root, -1);

  const bounds = drawnBoundsOf(template);
  const triangles = meshes.reduce((sum, { indices }) => sum + indices.length / 3, 0);
  return { nodes: withSkeletons(nodes, joints), meshes, bounds, drawnBounds: bounds, triangles, animations: [] };
}

/** Exact bounds, for a sphere collider. Those of three.js count unused vertices, and box each instance. */
function drawnBoundsOf(template: Object3D): Scene["drawnBounds"] {
  const [box, point, matrix] = [new Box3(), new Vector3(), new Matrix4()];
  for (const object of drawablesIn(template)) {
    const vertices = verticesOf(object.geometry);
    const positions = new Float64Array(vertices.length * 3);
    vertices.forEach((vertex, at) => {
      if (object instanceof Mesh) object.getVertexPosition(vertex, point);
      else point.fromBufferAttribute(object.geometry.getAttribute("position"), vertex);
      point.toArray(positions, at * 3);
    });
    const instances = object instanceof InstancedMesh ? object : null;
    for (let instance = 0; instance < (instances?.count ?? 1); instance++) {
      instances?.getMatrixAt(instance, matrix);
      const placed = instances ? matrix.premultiply(object.matrixWorld) : object.matrixWorld;
      for (let at = 0; at < positions.length; at += 3)
        box.expandByPoint(point.fromArray(positions, at).applyMatrix4(placed));
    }
  }
  return box.isEmpty() ? null : { min: box.min.toArray(), max: box.max.toArray() };
}

/** The file indices of the joints that move these meshes; -1 for a joint outside the scene. */
function jointsMoving(meshes: readonly SkinnedMesh[]): Set<number> {
  const bones = new Set<Object3D | undefined>();
  for (const { geometry, skeleton } of meshes) {
    const [joints, weights] = [geometry.getAttribute("skinIndex"), geometry.getAttribute("skinWeight")];
    for (const vertex of verticesOf(geometry)) {
      for (let slot = 0; slot < 4; slot++) {
        if (weights.getComponent(vertex, slot) !== 0) bones.add(skeleton.bones[joints.getComponent(vertex, slot)]);
      }
    }
  }
  return new Set([...bones].map((bone) => (bone && fileIndexOf(bone)) ?? -1));
}

/** The indices of the vertices that are drawn. */
function verticesOf({ index, attributes }: BufferGeometry): Uint32Array {
  if (!index) return new Uint32Array(attributes.position?.count ?? 0).map((_, vertex) => vertex);
  return Uint32Array.from(index.array)
    .sort()
    .filter((vertex, at, sorted) => vertex !== sorted[at - 1]);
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

function cornersOf({ geometry: { index, attributes } }: Mesh): number {
  return attributes.position ? Math.floor((index ?? attributes.position).count / 3) * 3 : 0;
}

function ownMeshes(object: Object3D): Mesh[] {
  const below = object.children.filter((child) => fileIndexOf(child) === null).flatMap(ownMeshes);
  return object instanceof Mesh ? [object, ...below] : below;
}
