import { plainTargetOf } from "../../../formats/gltf/animation-pointer.ts";
import { getOrCreate } from "../../../formats/multimap.ts";
import type { GltfJson, NodeJson } from "./gltf-json.ts";

const PATHS = /^(translation|rotation|scale|weights)$/;

/** Keeps only the channels that three.js can play. Returns the nodes whose morph weights are animated. */
export function adaptAnimations({ animations = [], nodes = [] }: GltfJson): ReadonlySet<NodeJson> {
  const holders = new Map<NodeJson, number>();
  // three.js gives a node's weights to its children's meshes too, and to none if the node is a joint. So the mesh moves
  // to a new child, which is neither a parent nor a joint.
  const addHolder = (node: NodeJson): number => {
    const { mesh, skin, weights } = node;
    const extensions = { EXT_mesh_gpu_instancing: node.extensions?.EXT_mesh_gpu_instancing };
    const holder = nodes.push({ name: `morphed-${nodes.length}`, mesh, skin, weights, extensions }) - 1;
    Object.assign(node, { mesh: undefined, skin: undefined, children: [holder, ...(node.children ?? [])] });
    return holder;
  };
  const count = nodes.length;
  for (const animation of animations) {
    animation.name =
      typeof animation.name === "string" || typeof animation.name === "number" ? `${animation.name}` : "";
    animation.channels = (animation.channels ?? []).flatMap((channel) => {
      const pointer = channel.target.extensions?.KHR_animation_pointer?.pointer;
      const { node: index = count, path = "" } = plainTargetOf(String(pointer)) ?? channel.target;
      const node = index < count ? nodes[index] : undefined;
      if (!node || !PATHS.test(path)) return [];
      const target = path === "weights" ? getOrCreate(holders, node, () => addHolder(node)) : index;
      return { ...channel, target: { node: target, path } };
    });
  }
  return new Set([...holders.values()].flatMap((holder) => nodes[holder] ?? []));
}
