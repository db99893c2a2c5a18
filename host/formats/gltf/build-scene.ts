import { refuseTooMuchData } from "./check-accessors.ts";
import { countSceneTriangles } from "./count-triangles.ts";
import type { PlacedNodes } from "./hierarchy.ts";
import { instancesOf } from "./instances.ts";
import { BoundsBuilder, IDENTITY, multiply } from "./matrices.ts";
import { poser } from "./pose.ts";
import { type Decoded, isSurface, pieceReader } from "./primitives.ts";
import { repeat } from "./repeat.ts";
import type { Scene, SceneNode, TriangleMesh } from "./scene.ts";
import { entry } from "./schema.ts";
import { withSkeletons } from "./skeletons.ts";
import { INSTANCED_COLLISION_TRIANGLES, thin } from "./thin.ts";

export async function buildScene(file: Decoded, placed: PlacedNodes): Promise<Scene> {
  const triangles = countSceneTriangles(file, placed);
  const share = INSTANCED_COLLISION_TRIANGLES / triangles.instanced;
  const piecesOf = pieceReader(file);
  const jointsUsed = new Map<number, Set<number>>();
  const positionsOf = poser(file, placed.matrices, jointsUsed);
  const [stored, drawn] = [new BoundsBuilder(), new BoundsBuilder()];
  const meshes: TriangleMesh[] = [];
  /** Maps the file's mesh indices to ours, for the meshes that a node uses unchanged. */
  const shared = new Map<number, number>();
  let meshBytes = 0;

  const meshOf = async (fileIndex: number): Promise<number> => {
    const { mesh: fileMesh } = entry(file.gltf.nodes, fileIndex);
    if (fileMesh === undefined) return -1;
    const matrix = entry(placed.matrices, fileIndex);
    const instances = instancesOf(file, fileIndex);
    let unchanged = instances === null;
    const posed = piecesOf(fileMesh).map((piece) => {
      const positions = positionsOf(piece, fileIndex);
      unchanged &&= positions === piece.positions;
      stored.add(piece.positions, matrix);
      const copies = (isSurface(piece.primitive.mode) && instances) || [IDENTITY];
      for (const instance of copies) drawn.add(positions, multiply(matrix, instance));
      return { positions, indices: piece.indices };
    });
    const tooLarge = () => file.faults.invalid(["nodes", fileIndex], "has vertices too far out for 32-bit numbers");
    if (!stored.fitsFloat32() || !drawn.fitsFloat32()) throw tooLarge();
    const known = unchanged ? shared.get(fileMesh) : undefined;
    if (known !== undefined) return known;

    let mesh = join(posed.filter((piece) => piece.indices.length > 0));
    if (instances && mesh.indices.length > 0 && share < 1) mesh = await thin(mesh, share);
    meshBytes += (mesh.positions.byteLength + mesh.indices.byteLength) * (instances?.length ?? 1);
    refuseTooMuchData(meshBytes, ["nodes", fileIndex], file.faults);
    if (instances) mesh = repeat(mesh, instances);
    if (!unchanged && !mesh.positions.every(Number.isFinite)) throw tooLarge();
    const index = mesh.indices.length > 0 ? meshes.push(mesh) - 1 : -1;
    if (unchanged) shared.set(fileMesh, index);
    return index;
  };

  const nodes: SceneNode[] = [];
  for (const node of placed.nodes) nodes.push({ ...node, mesh: await meshOf(node.fileIndex) });
  return {
    nodes: withSkeletons(nodes, jointsUsed),
    meshes,
    bounds: stored.bounds(),
    drawnBounds: drawn.bounds(),
    triangles: triangles.stored,
    animations: animationsOf(file),
  };
}

function join(pieces: readonly TriangleMesh[]): TriangleMesh {
  const positions = new Float32Array(pieces.reduce((sum, piece) => sum + piece.positions.length, 0));
  const indices = new Uint32Array(pieces.reduce((sum, piece) => sum + piece.indices.length, 0));
  let [vertices, corners] = [0, 0];
  for (const piece of pieces) {
    positions.set(piece.positions, vertices * 3);
    for (const index of piece.indices) indices[corners++] = vertices + index;
    vertices += piece.positions.length / 3;
  }
  return { positions, indices };
}

/** Lists the animations. An unnamed one gets the name that three.js gives it. */
function animationsOf({ gltf, accessors }: Decoded): Scene["animations"] {
  return gltf.animations.map(({ name, samplers }, index) => {
    const ends = samplers.map(({ input }, sampler) => {
      const at = ["animations", index, "samplers", sampler, "input"];
      return accessors.numbers(input, "SCALAR", at).at(-1) ?? 0;
    });
    return { name: name || `animation_${index}`, seconds: ends.reduce((a, b) => Math.max(a, b), 0) };
  });
}
