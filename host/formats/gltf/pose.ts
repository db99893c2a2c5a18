import { getOrCreate } from "../multimap.ts";
import { countInstances } from "./instances.ts";
import { IDENTITY, invert, type Matrix, multiply } from "./matrices.ts";
import { type Decoded, isSurface, type MeshPiece } from "./primitives.ts";
import { entry, type Gltf, type GltfNode } from "./schema.ts";

/**
 * Puts vertices where they are drawn before any animation plays. Nodes go by their index in the file. For each skinned
 * node that is posed, `jointsUsed` gets the nodes of the joints that move its vertices.
 */
export function poser(file: Decoded, nodeMatrices: readonly Matrix[], jointsUsed: Map<number, Set<number>>) {
  const jointsBySkin = new Map<number, readonly Matrix[]>();

  function morph(piece: MeshPiece, weights: readonly number[]): Float32Array {
    let positions = piece.positions;
    piece.primitive.targets.forEach(({ POSITION }, target) => {
      const weight = weights[target];
      if (!weight || POSITION === undefined) return;
      const at = [...piece.at, "targets", target, "POSITION"];
      const moves = file.accessors.numbers(POSITION, "VEC3", at, piece.sourceCount);
      positions = positions.map((value, place) => {
        const source = piece.sources[Math.floor(place / 3)] as number;
        return value + weight * (moves[source * 3 + (place % 3)] as number);
      });
    });
    return positions;
  }

  /** Like three.js, takes a vertex's first four joints, and scales their weights to a sum of one. */
  function applySkin(piece: MeshPiece, positions: Float32Array, skin: number, fileIndex: number): Float32Array {
    const { accessors, faults } = file;
    const { JOINTS_0, WEIGHTS_0 } = piece.primitive.attributes;
    if (JOINTS_0 === undefined || WEIGHTS_0 === undefined) return positions;
    const at = [...piece.at, "attributes", "JOINTS_0"];
    const joints = accessors.numbers(JOINTS_0, "VEC4", at, piece.sourceCount);
    const weights = accessors.numbers(WEIGHTS_0, "VEC4", at.with(-1, "WEIGHTS_0"), piece.sourceCount);
    const matrices = getOrCreate(jointsBySkin, skin, () => jointsOf(skin));
    const jointNodes = entry(file.gltf.skins, skin).joints;
    const used = getOrCreate(jointsUsed, fileIndex, () => new Set());
    // Joints place a vertex in the scene's space, whatever the transform of the mesh's own node.
    const back = invert(entry(nodeMatrices, fileIndex));
    const skinned = new Float32Array(positions.length);
    piece.sources.forEach((source, vertex) => {
      const x = positions[vertex * 3] as number;
      const y = positions[vertex * 3 + 1] as number;
      const z = positions[vertex * 3 + 2] as number;
      let sum = 0;
      for (let slot = 0; slot < 4; slot++) sum += Math.abs(weights[source * 4 + slot] as number);
      let [u, v, w] = [0, 0, 0];
      for (let slot = 0; slot < 4; slot++) {
        const weight = sum === 0 ? Number(slot === 0) : (weights[source * 4 + slot] as number) / sum;
        if (weight === 0) continue;
        const joint = joints[source * 4 + slot] as number;
        const m = matrices[joint];
        if (!m) throw faults.invalid(at, `names joint ${joint}, but skins[${skin}] has ${matrices.length}`);
        used.add(entry(jointNodes, joint));
        u += weight * (m[0] * x + m[4] * y + m[8] * z + m[12]);
        v += weight * (m[1] * x + m[5] * y + m[9] * z + m[13]);
        w += weight * (m[2] * x + m[6] * y + m[10] * z + m[14]);
      }
      skinned[vertex * 3] = back[0] * u + back[4] * v + back[8] * w + back[12];
      skinned[vertex * 3 + 1] = back[1] * u + back[5] * v + back[9] * w + back[13];
      skinned[vertex * 3 + 2] = back[2] * u + back[6] * v + back[10] * w + back[14];
    });
    return skinned;
  }

  function jointsOf(skin: number): readonly Matrix[] {
    const { joints, inverseBindMatrices: accessor } = entry(file.gltf.skins, skin);
    const at = ["skins", skin, "inverseBindMatrices"];
    const binds = accessor === undefined ? null : file.accessors.numbers(accessor, "MAT4", at, joints.length);
    return joints.map((joint, index) => {
      const bind = binds ? ([...binds.subarray(index * 16, index * 16 + 16)] as unknown as Matrix) : IDENTITY;
      return multiply(entry(nodeMatrices, joint), bind);
    });
  }

  // A piece's posed positions in the space of the node `fileIndex`. With no morph or skin, they are not copied.
  return (piece: MeshPiece, fileIndex: number): Float32Array => {
    const node = entry(file.gltf.nodes, fileIndex);
    const morphed = morph(piece, weightsOf(file.gltf, node));
    const canSkin = isSurface(piece.primitive.mode) && countInstances(file, node) === null;
    return node.skin !== undefined && canSkin ? applySkin(piece, morphed, node.skin, fileIndex) : morphed;
  };
}

/** The weights of a node's morph targets. */
export function weightsOf(gltf: Gltf, node: GltfNode): readonly number[] {
  return node.weights ?? gltf.meshes[node.mesh ?? -1]?.weights ?? [];
}
