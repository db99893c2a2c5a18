import * as z from "zod";
import { quote } from "../wording.ts";
import { EXPORT_AGAIN, type Faults } from "./faults.ts";
import { SCENE_LIMITS } from "./limits.ts";

/** The parts of a glTF file that the host reads, or that the browser would trip over. */
export type Gltf = z.infer<typeof gltf>;
export type GltfNode = Gltf["nodes"][number];
export type GltfPrimitive = z.infer<typeof primitive>;

export function parseGltf(json: unknown, faults: Faults): Gltf {
  const version = z.object({ asset: z.object({ version: z.coerce.string() }) }).safeParse(json).data?.asset.version;
  if (version === undefined || version === "undefined") {
    throw faults.fatal("not-gltf", [], "this JSON has no asset.version, so it is not glTF 2.0", EXPORT_AGAIN);
  }
  if (!/^2(\.\d+)*$/.test(version)) {
    throw faults.fatal("gltf-version", ["asset", "version"], `this is glTF ${quote(version)}, not 2.0`, EXPORT_AGAIN);
  }
  const least = z.object({ asset: z.object({ minVersion: z.string() }) }).safeParse(json).data?.asset.minVersion;
  if (least !== undefined && least !== "2.0") {
    const message = `the model needs glTF ${quote(least)}, and only what 2.0 has of it is read`;
    faults.warn("gltf-version", ["asset", "minVersion"], message, EXPORT_AGAIN);
  }
  for (const [key, list] of Object.entries(json as object)) {
    if (!Object.hasOwn(gltf.shape, key) || !Array.isArray(list) || list.length <= SCENE_LIMITS.listLength) continue;
    throw faults.tooLarge([key], key, list.length, SCENE_LIMITS.listLength, "join objects, or split the model");
  }
  const parsed = gltf.safeParse(json, { reportInput: true });
  for (const issue of parsed.error?.issues ?? []) {
    const at = issue.path.filter((step) => typeof step !== "symbol");
    if (issue.input === undefined) faults.invalid(at, "is missing");
    else if (issue.input === Infinity || issue.input === -Infinity) faults.invalid(at, "is not a finite number");
    else faults.invalid(at, `is wrong: ${issue.message.replace(/^Invalid \w+: /, "")}`);
  }
  faults.stopIfAny();
  return parsed.data as Gltf;
}

/** `list[index]`, for an index that `checkIndices` has passed. */
export function entry<T>(list: ArrayLike<T>, index: number): T {
  const found = list[index];
  if (found === undefined) throw new RangeError(`index ${index} was never checked against ${list.length}`);
  return found;
}

const whole = z.int().min(0);
const number = z.number();
const offset = whole.default(0);
const name = z.union([z.string(), number.transform(String)]).catch("");
const attributes = z.record(z.string(), whole);
const listOf = <T extends z.ZodType>(item: T) => z.array(item).default([]);
const extension = <T extends z.ZodRawShape>(shape: T) => z.object(shape).optional();

const meshopt = extension({
  buffer: whole,
  byteOffset: offset,
  byteLength: whole,
  byteStride: whole.min(1).max(256),
  count: whole,
  mode: z.enum(["ATTRIBUTES", "TRIANGLES", "INDICES"]),
  filter: z.enum(["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"]).default("NONE"),
});
const fallback = extension({ fallback: z.boolean().optional() });

const accessor = z.object({
  bufferView: whole.optional(),
  byteOffset: offset,
  componentType: z.literal([5120, 5121, 5122, 5123, 5125, 5126]),
  normalized: z.boolean().default(false),
  count: whole,
  type: z.enum(["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]),
  sparse: extension({
    count: whole,
    indices: z.object({ bufferView: whole, byteOffset: offset, componentType: z.literal([5121, 5123, 5125]) }),
    values: z.object({ bufferView: whole, byteOffset: offset }),
  }),
});

const primitive = z.object({
  attributes,
  indices: whole.optional(),
  material: whole.optional(),
  mode: whole.max(6).default(4),
  targets: listOf(attributes),
  extensions: extension({ KHR_draco_mesh_compression: extension({ bufferView: whole, attributes }) }),
});

const node = z.object({
  name,
  children: listOf(whole),
  mesh: whole.optional(),
  skin: whole.optional(),
  camera: whole.optional(),
  weights: z.array(number).optional(),
  matrix: z.array(number).length(16).optional(),
  translation: z.tuple([number, number, number]).default([0, 0, 0]),
  rotation: z.tuple([number, number, number, number]).default([0, 0, 0, 1]),
  scale: z.tuple([number, number, number]).default([1, 1, 1]),
  extensions: extension({
    EXT_mesh_gpu_instancing: extension({ attributes }),
    KHR_node_visibility: extension({ visible: z.unknown().optional() }).catch(undefined),
  }),
});

const channelTarget = z.object({
  node: whole.optional(),
  extensions: extension({ KHR_animation_pointer: extension({ pointer: z.string() }) }).catch(undefined),
});

const textureUse = extension({ index: whole });
const imageUse = extension({ source: whole.optional() });

const gltf = z.object({
  extensionsUsed: listOf(z.string()),
  extensionsRequired: listOf(z.string()),
  scene: whole.optional(),
  scenes: listOf(z.object({ nodes: listOf(whole) })),
  nodes: listOf(node),
  meshes: listOf(z.object({ primitives: z.array(primitive), weights: listOf(number) })),
  skins: listOf(z.object({ joints: z.array(whole), inverseBindMatrices: whole.optional() })),
  animations: listOf(
    z.object({
      name,
      samplers: listOf(z.object({ input: whole, output: whole })),
      channels: listOf(z.object({ sampler: whole, target: channelTarget })),
    }),
  ),
  accessors: listOf(accessor),
  bufferViews: listOf(
    z.object({
      buffer: whole,
      byteOffset: offset,
      byteLength: whole,
      // Some exporters write 0 for "tightly packed".
      byteStride: whole.transform((stride) => stride || undefined).optional(),
      extensions: extension({ EXT_meshopt_compression: meshopt, KHR_meshopt_compression: meshopt }),
    }),
  ),
  buffers: listOf(
    z.object({
      uri: z.string().optional(),
      byteLength: whole,
      extensions: extension({ EXT_meshopt_compression: fallback, KHR_meshopt_compression: fallback }),
    }),
  ),
  images: listOf(z.object({ uri: z.string().optional(), bufferView: whole.optional() })),
  textures: listOf(
    z.object({
      source: whole.optional(),
      extensions: extension({ EXT_texture_webp: imageUse, EXT_texture_avif: imageUse }),
    }),
  ),
  materials: listOf(
    z.object({
      pbrMetallicRoughness: extension({ baseColorTexture: textureUse, metallicRoughnessTexture: textureUse }),
      normalTexture: textureUse,
      occlusionTexture: textureUse,
      emissiveTexture: textureUse,
    }),
  ),
  cameras: listOf(z.object({})),
});

/** Meshopt compression goes by two names, with one layout. */
export function meshoptOf<T>(owner: {
  readonly extensions?: { EXT_meshopt_compression?: T; KHR_meshopt_compression?: T } | undefined;
}): T | undefined {
  return owner.extensions?.KHR_meshopt_compression ?? owner.extensions?.EXT_meshopt_compression;
}
