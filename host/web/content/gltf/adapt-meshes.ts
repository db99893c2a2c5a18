import { getOrCreate } from "../../../formats/multimap.ts";
import type { AccessorJson, GltfJson, MeshJson, NodeJson } from "./gltf-json.ts";

const TRIANGLES = 4;
const MORPHED = ["POSITION", "NORMAL", "COLOR_0"];

/**
 * three.js builds a mesh once, and copies it for each node. That goes wrong where nodes use it in different ways, so each way
 * gets a mesh of its own; they still share their geometry. Names and extras, which three.js acts on, are left behind.
 */
export function adaptMeshes(json: GltfJson, animated: ReadonlySet<NodeJson>): void {
  const { meshes: originals = [], nodes = [], accessors = [] } = json;
  for (const { primitives } of originals) for (const primitive of primitives) completeTargets(primitive, accessors);
  const meshes: MeshJson[] = [];
  const indices = new Map<string, number>();
  // The loop also reaches the nodes that it adds.
  for (const node of nodes) {
    const original = originals[node.mesh ?? -1];
    if (!original) continue;
    const weights = node.weights ?? original.weights;
    let primitives = original.primitives.filter(({ attributes }) => attributes.POSITION !== undefined);
    const instanced = isInstanced(node);
    if (instanced) {
      node.skin = undefined;
      // One line or point in a mesh would stop three.js from instancing its triangles.
      const others = primitives.filter(({ mode = TRIANGLES }) => mode < TRIANGLES);
      primitives = primitives.filter(({ mode = TRIANGLES }) => mode >= TRIANGLES);
      if (others.length > 0) {
        const child = nodes.push({ mesh: originals.push({ primitives: others, weights }) - 1 }) - 1;
        node.children = [...(node.children ?? []), child];
      }
    }
    const key = `${node.mesh} ${node.skin !== undefined} ${instanced} ${node.weights} ${animated.has(node) && node.name}`;
    node.mesh = getOrCreate(indices, key, () => meshes.push({ primitives, weights }) - 1);
    delete node.weights;
  }
  json.meshes = meshes;
}

export function isInstanced({ extensions }: NodeJson): boolean {
  return Object.keys(extensions?.EXT_mesh_gpu_instancing?.attributes ?? {}).length > 0;
}

/** A morph target leaves alone an attribute that it lacks, but three.js would add that attribute to itself. */
function completeTargets(
  { attributes, targets = [] }: MeshJson["primitives"][number],
  accessors: AccessorJson[],
): void {
  for (const name of MORPHED) {
    const base = accessors[attributes[name] ?? -1];
    if (!base) for (const target of targets) delete target[name];
    const lacking = targets.filter((target) => target[name] === undefined);
    if (!base || lacking.length === 0 || lacking.length === targets.length) continue;
    // An accessor with no data holds zeros.
    const { type, count } = base;
    const zeros = accessors.push({ type, count, componentType: 5126, min: [0, 0, 0], max: [0, 0, 0] }) - 1;
    for (const target of lacking) target[name] = zeros;
  }
}
