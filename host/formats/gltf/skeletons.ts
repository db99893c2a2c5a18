import type { SceneNode } from "./scene.ts";

/**
 * Gives each skinned node its `skeleton`: the lowest node at or above all the joints that move its vertices. Moving that
 * node moves the whole mesh rigidly, so a collider can follow it. `joints` goes by the file's indices.
 */
export function withSkeletons(
  nodes: readonly SceneNode[],
  joints: ReadonlyMap<number, ReadonlySet<number>>,
): readonly SceneNode[] {
  if (joints.size === 0) return nodes;
  const places = new Map(nodes.map(({ fileIndex }, index) => [fileIndex, index]));
  return nodes.map((node) => {
    const own = [...(joints.get(node.fileIndex) ?? [])].map((joint) => places.get(joint) ?? -1).sort((a, b) => a - b);
    const [first] = own;
    if (first === undefined) return node;
    // Nodes are depth first, so the last joint's first ancestor that is no later than the first joint is above them all.
    let skeleton = own.at(-1) ?? first;
    while (skeleton > first) skeleton = nodes[skeleton]?.parent ?? -1;
    return { ...node, skeleton };
  });
}
