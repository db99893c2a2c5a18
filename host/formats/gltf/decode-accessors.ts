import { type Accessor, type GLTF, Logger, MathUtils, WebIO } from "@gltf-transform/core";
import { EXTMeshoptCompression, KHRDracoMeshCompression } from "@gltf-transform/extensions";
import type { ValuePath } from "../value-node.ts";
import { messageOf, quote } from "../wording.ts";
import { DRACO } from "./check-extensions.ts";
import { EXPORT_AGAIN, type Faults } from "./faults.ts";
import type { Buffers } from "./resources.ts";
import { entry, type Gltf, meshoptOf } from "./schema.ts";

/**
 * Has glTF-Transform undo interleaving, sparseness and compression. It is given the data alone, already in memory,
 * so it fetches nothing and builds no graph of nodes and materials.
 */
export async function decodeAccessors(gltf: Gltf, buffers: Buffers, faults: Faults): Promise<Accessors> {
  const io = new WebIO().setLogger(new Logger(Logger.Verbosity.SILENT));
  const extensionsUsed: string[] = [];
  const primitives = gltf.meshes.flatMap((mesh) => mesh.primitives).filter((each) => each.extensions?.[DRACO]);
  if (primitives.length > 0) {
    const { default: draco } = await import("draco3dgltf");
    io.registerExtensions([KHRDracoMeshCompression]);
    io.registerDependencies({ "draco3d.decoder": await draco.createDecoderModule() });
    extensionsUsed.push(DRACO);
  }
  if (gltf.bufferViews.some(meshoptOf)) {
    const { MeshoptDecoder } = await import("meshoptimizer/decoder");
    await MeshoptDecoder.ready;
    io.registerExtensions([EXTMeshoptCompression]).registerDependencies({ "meshopt.decoder": MeshoptDecoder });
    extensionsUsed.push(EXTMeshoptCompression.EXTENSION_NAME);
  }
  const json = {
    asset: { version: "2.0" },
    extensionsUsed,
    buffers: gltf.buffers.map(({ byteLength }, index) => ({ uri: `${index}.bin`, byteLength })),
    bufferViews: gltf.bufferViews.map((view) => ({
      ...view,
      extensions: { EXT_meshopt_compression: meshoptOf(view) },
    })),
    accessors: gltf.accessors,
    meshes: [
      { primitives: primitives.map(({ attributes, indices, extensions }) => ({ attributes, indices, extensions })) },
    ],
  } as GLTF.IGLTF;
  const resources = Object.fromEntries(
    buffers.map((bytes, index) => [`${index}.bin`, (bytes ?? new Uint8Array()) as Uint8Array<ArrayBuffer>]),
  );
  try {
    return new Accessors((await io.readJSON({ json, resources })).getRoot().listAccessors(), faults);
  } catch (error) {
    if (extensionsUsed.length === 0) throw error;
    const reason = quote(messageOf(error));
    throw faults.fatal("invalid-scene", ["bufferViews"], `the compressed data is damaged: ${reason}`, EXPORT_AGAIN);
  }
}

/** A file's decoded data. In each method, `at` is the place that names the accessor, where any fault is reported. */
export class Accessors {
  readonly #accessors: readonly Accessor[];
  readonly #faults: Faults;
  readonly #numbers = new Map<number, Float32Array>();

  constructor(accessors: readonly Accessor[], faults: Faults) {
    this.#accessors = accessors;
    this.#faults = faults;
  }

  count(index: number): number {
    return Math.floor(entry(this.#accessors, index).getCount());
  }

  /** At least `count` elements, finite and no longer quantised. */
  numbers(index: number, type: GLTF.AccessorType, at: ValuePath, count = 0): Float32Array {
    const stored = this.#stored(index, type, at);
    if (this.count(index) < count) throw this.#faults.invalid(at, `has ${this.count(index)} elements, not ${count}`);
    const known = this.#numbers.get(index);
    if (known) return known;
    const accessor = entry(this.#accessors, index);
    let numbers = stored instanceof Float32Array ? stored : new Float32Array(stored);
    const componentType = accessor.getComponentType();
    if (accessor.getNormalized() && componentType !== 5125) {
      numbers = numbers.map((value) => MathUtils.decodeNormalizedInt(value, componentType));
    }
    for (let place = 0; place < numbers.length; place++) {
      if (Number.isFinite(numbers[place])) continue;
      const element = Math.floor(place / accessor.getElementSize());
      throw this.#faults.invalid(at, `is not finite: element ${element} of accessors[${index}] is ${numbers[place]}`);
    }
    this.#numbers.set(index, numbers);
    return numbers;
  }

  indices(index: number, at: ValuePath): ArrayLike<number> {
    const stored = this.#stored(index, "SCALAR", at);
    if (stored instanceof Uint8Array || stored instanceof Uint16Array || stored instanceof Uint32Array) return stored;
    throw this.#faults.invalid(at, `must be unsigned integers, and accessors[${index}] is not`);
  }

  #stored(index: number, type: GLTF.AccessorType, at: ValuePath): ArrayLike<number> {
    const accessor = entry(this.#accessors, index);
    if (accessor.getType() === type) return accessor.getArray() ?? [];
    throw this.#faults.invalid(at, `must be ${type}, but accessors[${index}] is ${accessor.getType()}`);
  }
}
