import type { Quat, Vec3 } from "../vectors.ts";
import { compose, type Matrix } from "./matrices.ts";
import type { Decoded } from "./primitives.ts";
import { entry, type GltfNode } from "./schema.ts";

/** How many GPU instances a node has; null when it is drawn once, in the plain way. */
export function countInstances({ accessors }: Decoded, node: GltfNode): number | null {
  const [first] = Object.values(node.extensions?.EXT_mesh_gpu_instancing?.attributes ?? {});
  return first === undefined ? null : accessors.count(first);
}

/** Each instance's transform within the node `fileIndex`. */
export function instancesOf(file: Decoded, fileIndex: number): Matrix[] | null {
  const node = entry(file.gltf.nodes, fileIndex);
  const length = countInstances(file, node);
  if (length === null) return null;
  const reader = <T extends Vec3 | Quat>(name: string, type: "VEC3" | "VEC4", otherwise: T) => {
    const accessor = node.extensions?.EXT_mesh_gpu_instancing?.attributes[name];
    if (accessor === undefined) return () => otherwise;
    const at = ["nodes", fileIndex, "extensions", "EXT_mesh_gpu_instancing", "attributes", name];
    const numbers = file.accessors.numbers(accessor, type, at, length);
    return (index: number) => otherwise.map((_, axis) => numbers[index * otherwise.length + axis]) as unknown as T;
  };
  const position = reader<Vec3>("TRANSLATION", "VEC3", [0, 0, 0]);
  const rotation = reader<Quat>("ROTATION", "VEC4", [0, 0, 0, 1]);
  const scale = reader<Vec3>("SCALE", "VEC3", [1, 1, 1]);
  return Array.from({ length }, (_, index) => compose(position(index), rotation(index), scale(index)));
}
