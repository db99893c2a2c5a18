import { getOrCreate } from "../multimap.ts";
import type { ValuePath } from "../value-node.ts";
import type { Accessors } from "./decode-accessors.ts";
import type { Faults } from "./faults.ts";
import { entry, type Gltf, type GltfPrimitive } from "./schema.ts";

/** A file that has passed its checks, with its data decoded. */
export interface Decoded {
  readonly gltf: Gltf;
  readonly accessors: Accessors;
  readonly faults: Faults;
}

/** A primitive cut down to the vertices that it uses: many may share one large accessor. */
export interface MeshPiece {
  readonly primitive: GltfPrimitive;
  readonly at: ValuePath;
  /** Where each vertex lies in the primitive's accessors. */
  readonly sources: Uint32Array;
  /** How many elements those accessors must have. */
  readonly sourceCount: number;
  readonly positions: Float32Array;
  /** A plain triangle list; empty for points and lines. */
  readonly indices: Uint32Array;
}

const TRIANGLES = 4;
const TRIANGLE_STRIP = 5;
const TRIANGLE_FAN = 6;

/** Reads the primitives of meshes, and caches them. */
export function pieceReader(file: Decoded) {
  const pieces = new Map<number, MeshPiece[]>();
  /** For each source vertex, its index in the piece being read, plus 1. It is all zeros between pieces. */
  let places = new Uint32Array();

  function read(primitive: GltfPrimitive, at: ValuePath): MeshPiece[] {
    const { accessors, faults } = file;
    const position = primitive.attributes.POSITION;
    if (position === undefined) return [];
    const stored = accessors.numbers(position, "VEC3", [...at, "attributes", "POSITION"]);
    const sourceCount = accessors.count(position);
    const listed = primitive.indices === undefined ? null : accessors.indices(primitive.indices, [...at, "indices"]);
    if (places.length < sourceCount) places = new Uint32Array(Math.max(sourceCount, places.length * 2));

    const corners = new Uint32Array(listed?.length ?? sourceCount);
    const used = new Uint32Array(Math.min(corners.length, sourceCount));
    let count = 0;
    for (let corner = 0; corner < corners.length; corner++) {
      const source = listed ? (listed[corner] as number) : corner;
      if (source >= sourceCount) {
        throw faults.invalid([...at, "indices"], `names vertex ${source}, but there are ${sourceCount}`);
      }
      if (places[source] === 0) {
        used[count] = source;
        places[source] = ++count;
      }
      corners[corner] = (places[source] as number) - 1;
    }
    const sources = used.subarray(0, count);
    const positions = new Float32Array(count * 3);
    sources.forEach((source, vertex) => {
      places[source] = 0;
      for (let axis = 0; axis < 3; axis++) positions[vertex * 3 + axis] = stored[source * 3 + axis] as number;
    });
    return [{ primitive, at, sources, sourceCount, positions, indices: triangleList(primitive.mode, corners) }];
  }

  return (mesh: number): readonly MeshPiece[] => {
    const { primitives } = entry(file.gltf.meshes, mesh);
    return getOrCreate(pieces, mesh, () =>
      primitives.flatMap((primitive, index) => read(primitive, ["meshes", mesh, "primitives", index])),
    );
  };
}

/** Whether a primitive's mode is triangles. three.js neither skins nor instances points and lines. */
export function isSurface(mode: number): boolean {
  return mode >= TRIANGLES;
}

export function countTriangles(mode: number, corners: number): number {
  if (!isSurface(mode)) return 0;
  return mode === TRIANGLES ? Math.floor(corners / 3) : Math.max(0, corners - 2);
}

/** Converts a strip, fan or list to a list. It drops degenerate triangles, which exporters use to join strips. */
function triangleList(mode: number, corners: Uint32Array): Uint32Array {
  const count = countTriangles(mode, corners.length);
  const list = new Uint32Array(count * 3);
  let length = 0;
  for (let triangle = 0; triangle < count; triangle++) {
    const first = mode === TRIANGLES ? triangle * 3 : triangle;
    const turn = mode === TRIANGLE_STRIP ? triangle % 2 : 0;
    const a = corners[mode === TRIANGLE_FAN ? 0 : first] as number;
    const b = corners[first + 1 + turn] as number;
    const c = corners[first + 2 - turn] as number;
    if (a === b || b === c || a === c) continue;
    list[length++] = a;
    list[length++] = b;
    list[length++] = c;
  }
  return list.subarray(0, length);
}
