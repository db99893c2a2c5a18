import { MathUtils, type mat4, type vec3, type vec4 } from "@gltf-transform/core";
import type { Quat } from "../vectors.ts";
import type { Faults } from "./faults.ts";
import { SCENE_LIMITS } from "./limits.ts";
import { compose, IDENTITY, type Matrix, multiply } from "./matrices.ts";
import type { SceneNode } from "./scene.ts";
import { entry, type Gltf, type GltfNode } from "./schema.ts";

const { nesting, nameLength } = SCENE_LIMITS;

export interface PlacedNodes {
  /** The default scene's nodes, depth first. */
  readonly nodes: readonly Omit<SceneNode, "mesh">[];
  /** From each node's space to the scene's, by its index in the file. */
  readonly matrices: readonly Matrix[];
}

/**
 * Checks that the nodes form trees, and lists those of the default scene. That is the first scene if the file names
 * none, and every tree if it has no scenes.
 */
export function walkNodes(gltf: Gltf, faults: Faults): PlacedNodes {
  const parents = parentsOf(gltf, faults);
  const roots = [...gltf.nodes.keys()].filter((index) => parents[index] === -1);
  const poses = gltf.nodes.map(poseOf);
  const matrices = gltf.nodes.map(() => IDENTITY);
  const walk = (tops: readonly number[]): PlacedNodes["nodes"] => {
    const nodes: Omit<SceneNode, "mesh">[] = [];
    const seen = new Set<number>();
    const visit = (fileIndex: number, parent: number, above: Matrix, depth: number): void => {
      const at = ["nodes", fileIndex];
      if (seen.has(fileIndex)) throw faults.invalid(at, "is in the scene twice");
      if (depth > nesting) {
        throw faults.tooLarge(at, "or more levels of nodes", depth, nesting, "flatten the hierarchy");
      }
      seen.add(fileIndex);
      const { name, children, extensions } = entry(gltf.nodes, fileIndex);
      if (name.length > nameLength) {
        throw faults.tooLarge([...at, "name"], "characters in a name", name.length, nameLength, "shorten it");
      }
      const { translation: position, rotation: stored, scale } = entry(poses, fileIndex);
      const rotation = unit(stored);
      const matrix = multiply(above, compose(position, rotation, scale));
      if (![...matrix, ...position, ...scale].every((value) => Number.isFinite(Math.fround(value)))) {
        throw faults.invalid(at, "has a transform too large for 32-bit numbers");
      }
      matrices[fileIndex] = matrix;
      const visible = extensions?.KHR_node_visibility?.visible !== false;
      const index = nodes.push({ name, parent, fileIndex, position, rotation, scale, visible }) - 1;
      for (const child of children) visit(child, index, matrix, depth + 1);
    };
    for (const top of tops) visit(top, -1, IDENTITY, 1);
    return nodes;
  };

  // Every tree is walked, for the joints that lie outside the scene.
  const all = walk(roots);
  if (all.length < gltf.nodes.length) {
    const reached = new Set(all.map((node) => node.fileIndex));
    let inCycle = gltf.nodes.findIndex((_, index) => !reached.has(index));
    for (let step = 0; step < gltf.nodes.length; step++) inCycle = entry(parents, inCycle);
    throw faults.invalid(["nodes", inCycle, "children"], "makes a cycle: the node is its own ancestor");
  }
  const scene = gltf.scenes[gltf.scene ?? 0];
  return { nodes: scene ? walk(scene.nodes) : all, matrices };
}

function parentsOf(gltf: Gltf, faults: Faults): Int32Array {
  const parents = new Int32Array(gltf.nodes.length).fill(-1);
  gltf.nodes.forEach((node, index) => {
    node.children.forEach((child, place) => {
      if (parents[child] !== -1) {
        const problem = `is ${child}, which is already a child of nodes[${parents[child]}]: a cycle or a shared node`;
        throw faults.invalid(["nodes", index, "children", place], problem);
      }
      parents[child] = index;
    });
  });
  return parents;
}

/** A matrix is taken apart as three.js does it, so a shear is lost in the same way. */
function poseOf(node: GltfNode): Pick<GltfNode, "translation" | "rotation" | "scale"> {
  if (!node.matrix) return node;
  const translation: vec3 = [0, 0, 0];
  const rotation: vec4 = [0, 0, 0, 1];
  const scale: vec3 = [1, 1, 1];
  MathUtils.decompose(node.matrix as mat4, translation, rotation, scale);
  return { translation, rotation: rotation.every(Number.isFinite) ? rotation : [0, 0, 0, 1], scale };
}

function unit([x, y, z, w]: Quat): Quat {
  const length = Math.hypot(x, y, z, w);
  return length === 0 ? [0, 0, 0, 1] : [x / length, y / length, z / length, w / length];
}
