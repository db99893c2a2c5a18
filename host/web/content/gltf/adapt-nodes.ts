import { Matrix4, type Object3D, Quaternion, Vector3 } from "three";
import type { GltfJson, NodeJson } from "./gltf-json.ts";

const NODE_PREFIX = "node-";

/** The name that the object for a node has here. three.js would change the file's own names. */
export function nodeName(fileIndex: number): string {
  return NODE_PREFIX + fileIndex;
}

/** Null for an object that is no node of the file's scene, such as one of a mesh's several primitives. */
export function fileIndexOf({ name }: Object3D): number | null {
  return name.startsWith(NODE_PREFIX) ? Number(name.slice(NODE_PREFIX.length)) : null;
}

/** Leaves the file with one scene, whose nodes are those that the host gives colliders, placed as the host places them. */
export function adaptNodes(json: GltfJson): void {
  const { nodes = [], scenes, scene = 0, skins = [] } = json;
  const named = scenes?.[scene];
  const tops = new Set(named ? named.nodes : rootsOf(nodes));
  const inScene = new Set(tops);
  for (const index of inScene) for (const child of nodes[index]?.children ?? []) inScene.add(child);

  for (const [index, node] of nodes.entries()) {
    node.name = inScene.has(index) ? nodeName(index) : `outside-${index}`;
    node.children = node.children?.filter((child) => !tops.has(child)) ?? [];
    if (!inScene.has(index)) node.mesh = node.skin = undefined;
    // three.js acts on some extras, which the host's colliders would not follow.
    delete node.extras;
    delete node.camera;
    // Each light that came or went would recompile every shader.
    delete node.extensions?.KHR_lights_punctual;
    adaptTransform(node);
  }
  // three.js neither places nor copies a joint that is not in the scene.
  const hasOuterJoints = skins.some(({ joints }) => joints.some((joint) => !inScene.has(joint)));
  json.scenes = [{ nodes: [...new Set([...tops, ...(hasOuterJoints ? rootsOf(nodes) : [])])] }];
  json.scene = 0;
}

function rootsOf(nodes: readonly NodeJson[]): number[] {
  const children = new Set(nodes.flatMap((node) => node.children ?? []));
  return [...nodes.keys()].filter((index) => !children.has(index));
}

/** three.js scales a node by the length of its quaternion, and draws at full size one whose matrix flattens it. */
function adaptTransform(node: NodeJson): void {
  if (node.rotation) node.rotation = new Quaternion().fromArray(node.rotation).normalize().toArray();
  const matrix = node.matrix && new Matrix4().fromArray(node.matrix);
  if (matrix?.determinant() !== 0) return;
  node.translation = new Vector3().setFromMatrixPosition(matrix).toArray();
  node.scale = new Vector3().setFromMatrixScale(matrix).toArray();
  delete node.rotation;
  delete node.matrix;
}
