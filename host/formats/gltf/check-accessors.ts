import { Accessor } from "@gltf-transform/core";
import type { ValuePath } from "../value-node.ts";
import { DRACO } from "./check-extensions.ts";
import type { Faults } from "./faults.ts";
import { SCENE_LIMITS } from "./limits.ts";
import type { Buffers } from "./resources.ts";
import { entry, type Gltf, meshoptOf } from "./schema.ts";

const MIB = 2 ** 20;
/** Three 32-bit indices, and room for the vertices that they may bring. */
const DRACO_BYTES_A_FACE = 24;

/** Checks that all data lies where the file says, and that decoding it fits the limit, before any of it is decoded. */
export function checkAccessors(gltf: Gltf, buffers: Buffers, faults: Faults): void {
  let decodedBytes = 0;

  gltf.bufferViews.forEach((view, index) => {
    const at = ["bufferViews", index];
    const compressed = meshoptOf(view);
    const { buffer, byteOffset, byteLength } = compressed ?? view;
    const bytes = buffers[buffer];
    if (!bytes) faults.invalid(at, `lies in buffers[${buffer}], which has no uri and no data`);
    else if (byteOffset + byteLength > bytes.length) {
      faults.invalid(at, `ends at byte ${byteOffset + byteLength}, but buffers[${buffer}] has ${bytes.length}`);
    }
    if (!compressed) return;
    const size = compressed.count * compressed.byteStride;
    if (size < view.byteLength) faults.invalid(at, `has ${view.byteLength} bytes, but decodes to ${size}`);
    decodedBytes += size;
  });

  const checkRun = (at: ValuePath, run: { bufferView: number; byteOffset: number }, count: number, size: number) => {
    const { byteStride = size, byteLength } = entry(gltf.bufferViews, run.bufferView);
    const view = `bufferViews[${run.bufferView}]`;
    const end = run.byteOffset + (count === 0 ? 0 : (count - 1) * byteStride + size);
    if (byteStride < size) faults.invalid(at, `has elements of ${size} bytes, but ${view} steps by ${byteStride}`);
    else if (end > byteLength) faults.invalid(at, `ends at byte ${end}, but ${view} has ${byteLength}`);
  };
  gltf.accessors.forEach(({ bufferView, byteOffset, count, type, componentType, sparse }, index) => {
    const at = ["accessors", index];
    const size = Accessor.getElementSize(type) * Accessor.getComponentSize(componentType);
    decodedBytes += count * size;
    if (bufferView !== undefined) checkRun(at, { bufferView, byteOffset }, count, size);
    if (!sparse) return;
    if (sparse.count > count) faults.invalid([...at, "sparse", "count"], `is more than the accessor's ${count}`);
    const indexSize = Accessor.getComponentSize(sparse.indices.componentType);
    checkRun([...at, "sparse", "indices"], sparse.indices, sparse.count, indexSize);
    checkRun([...at, "sparse", "values"], sparse.values, sparse.count, size);
  });
  faults.stopIfAny();

  gltf.meshes.forEach((mesh, meshIndex) => {
    mesh.primitives.forEach((primitive, index) => {
      const draco = primitive.extensions?.[DRACO];
      if (!draco) return;
      const view = entry(gltf.bufferViews, draco.bufferView);
      const faces = dracoFaces(buffers[view.buffer]?.subarray(view.byteOffset, view.byteOffset + view.byteLength));
      if (faces === null) faults.invalid(["meshes", meshIndex, "primitives", index], "has damaged Draco data");
      else decodedBytes += faces * DRACO_BYTES_A_FACE;
    });
  });
  refuseTooMuchData(decodedBytes, ["accessors"], faults);
  faults.stopIfAny();
}

export function refuseTooMuchData(bytes: number, at: ValuePath, faults: Faults): void {
  if (bytes <= SCENE_LIMITS.decodedBytes) return;
  const hint = "decimate the meshes, or split the model";
  throw faults.tooLarge(at, "MiB of decoded data", bytes / MIB, SCENE_LIMITS.decodedBytes / MIB, hint);
}

/**
 * Draco allocates what its own header says, whatever the accessors claim. After "DRACO" come the version (2 bytes), the
 * geometry type, the method and flags (2 bytes); Edgebreaker then has a byte and a vertex count before the face count.
 * Gives 0 for the layouts that glTF exporters do not write (before 2.2, or with metadata), and null for no Draco at all.
 */
function dracoFaces(data: Uint8Array | undefined): number | null {
  if (!data || data.length < 12 || String.fromCharCode(...data.subarray(0, 5)) !== "DRACO") return null;
  const [major, minor, , method, , highFlags] = data.subarray(5, 11);
  if (major !== 2 || minor !== 2 || highFlags !== 0) return 0;
  let at = 11;
  const varint = (): number => {
    let value = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80 && shift < 35; shift += 7) {
      byte = data[at++] ?? 0;
      value += (byte & 0x7f) * 2 ** shift;
    }
    return value;
  };
  if (method === 1) {
    at++;
    varint();
  }
  return varint();
}
