import { BufferAttribute } from "three";
import type { GLTFParser } from "three/addons/loaders/GLTFLoader.js";
import type { AccessorJson, GltfJson } from "./gltf-json.ts";

const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT2: 4, MAT3: 9, MAT4: 16 };
const ARRAYS = {
  5120: Int8Array,
  5121: Uint8Array,
  5122: Int16Array,
  5123: Uint16Array,
  5125: Uint32Array,
  5126: Float32Array,
};

/**
 * Reads the accessors that three.js misreads or throws on: sparse ones over interleaved data or of matrices,
 * interleaved ones whose buffer view ends with their last element, and unaligned ones. Returns null for any other.
 */
export function loadAccessor(parser: GLTFParser, index: number): Promise<BufferAttribute> | null {
  const { accessors = [], bufferViews = [] } = parser.json as GltfJson;
  const accessor = accessors[index] as AccessorJson;
  const { byteOffset = 0, count, componentType, sparse } = accessor;
  const { byteStride = 0, byteLength = 0 } = bufferViews[accessor.bufferView ?? -1] ?? {};
  const isCutShort = byteStride > 0 && byteOffset - (byteOffset % byteStride) + count * byteStride > byteLength;
  const isUnaligned = [byteOffset, byteStride].some((bytes) => bytes % ARRAYS[componentType].BYTES_PER_ELEMENT !== 0);
  return sparse || isCutShort || isUnaligned ? unpack(parser, accessor, byteStride) : null;
}

async function unpack(parser: GLTFParser, accessor: AccessorJson, byteStride: number): Promise<BufferAttribute> {
  const { bufferView, byteOffset, count, type, componentType, normalized, sparse } = accessor;
  const size = WIDTHS[type] * ARRAYS[componentType].BYTES_PER_ELEMENT;
  const bytes = new Uint8Array(count * size);
  const bytesOf = async (view: number, offset = 0) =>
    new Uint8Array((await parser.getDependency("bufferView", view)) as ArrayBuffer, offset);
  const copy = (from: Uint8Array, start: number, element: number) =>
    bytes.set(from.subarray(start, start + size), element * size);
  if (bufferView !== undefined) {
    const stored = await bytesOf(bufferView, byteOffset);
    for (let element = 0; element < count; element++) copy(stored, element * (byteStride || size), element);
  }
  if (sparse) {
    const values = await bytesOf(sparse.values.bufferView, sparse.values.byteOffset);
    const Indices = ARRAYS[sparse.indices.componentType];
    const packed = await bytesOf(sparse.indices.bufferView, sparse.indices.byteOffset);
    new Indices(packed.slice(0, sparse.count * Indices.BYTES_PER_ELEMENT).buffer).forEach((element, at) => {
      if (element < count) copy(values, at * size, element);
    });
  }
  return new BufferAttribute(new ARRAYS[componentType](bytes.buffer), WIDTHS[type], normalized);
}
