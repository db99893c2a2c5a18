import { type AnimationClip, LoadingManager, type Object3D } from "three";
import type { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader, type GLTFParser } from "three/addons/loaders/GLTFLoader.js";

export interface LoadedGltf {
  readonly scene: Object3D;
  readonly animations: readonly AnimationClip[];
}

/** As much of the file's JSON as is edited before three.js reads it. */
interface GltfJson {
  scene?: number;
  scenes?: { name?: string; nodes?: number[] }[];
  nodes?: {
    name?: string;
    children?: number[];
    camera?: number;
    extras?: unknown;
    extensions?: Record<string, unknown>;
  }[];
  meshes?: { name?: string }[];
  buffers?: { uri?: string }[];
  images?: { uri?: string; bufferView?: number }[];
}

const NODE_PREFIX = "node-";

/** Loads models from downloaded bytes alone. A decoder is fetched from the host when a model first needs it. */
export class GltfLoading {
  #draco: Promise<DRACOLoader> | null = null;

  /** `references` holds the files that the model names, by their `uri`. */
  async load(file: Blob, references: ReadonlyMap<string, Blob>): Promise<LoadedGltf> {
    const bytes = await file.arrayBuffer();
    const urls = new Map([...references].map(([uri, blob]) => [uri, URL.createObjectURL(blob)]));
    const manager = new LoadingManager().setURLModifier((url) => (/^(blob|data):/i.test(url) ? url : "data:,"));
    const loader = new GLTFLoader(manager).register((parser) => ({
      name: "modyard",
      beforeRoot: async () => adapt(parser, urls),
    }));
    try {
      const json = jsonTextOf(bytes);
      if (json.includes("KHR_draco_mesh_compression")) loader.setDRACOLoader(await this.#dracoLoader());
      if (json.includes("_meshopt_compression")) {
        loader.setMeshoptDecoder((await import("three/addons/libs/meshopt_decoder.module.js")).MeshoptDecoder);
      }
      return await loader.parseAsync(bytes, "");
    } finally {
      for (const url of urls.values()) URL.revokeObjectURL(url);
    }
  }

  /** Ends the decoder's workers. */
  async close(): Promise<void> {
    (await this.#draco?.catch(() => null))?.dispose();
  }

  #dracoLoader(): Promise<DRACOLoader> {
    this.#draco ??= import("three/addons/loaders/DRACOLoader.js").then(({ DRACOLoader }) =>
      new DRACOLoader().setDecoderPath(new URL("./", document.baseURI).href).setWorkerLimit(2),
    );
    return this.#draco;
  }
}

/** The name that the object for a node has here. three.js would change the file's own names. */
export function nodeName(fileIndex: number): string {
  return NODE_PREFIX + fileIndex;
}

/** Null for an object that is no node of the file, such as one of a mesh's several primitives. */
export function fileIndexOf({ name }: Object3D): number | null {
  return name.startsWith(NODE_PREFIX) ? Number(name.slice(NODE_PREFIX.length)) : null;
}

function adapt(parser: GLTFParser, urls: ReadonlyMap<string, string>): void {
  const json = parser.json as GltfJson;
  json.scenes = [{ nodes: topNodesOf(json) }];
  json.scene = 0;
  for (const mesh of json.meshes ?? []) delete mesh.name;
  for (const [index, node] of (json.nodes ?? []).entries()) {
    node.name = nodeName(index);
    // three.js acts on some extras, which the host's colliders would not follow.
    delete node.extras;
    delete node.camera;
    // Each light that came or went would recompile every shader.
    delete node.extensions?.KHR_lights_punctual;
  }
  for (const resource of [...(json.buffers ?? []), ...(json.images ?? [])]) {
    if (resource.uri === undefined || /^data:/i.test(resource.uri)) continue;
    const url = urls.get(resource.uri);
    if (url) resource.uri = url;
    else delete resource.uri;
  }
  // The host has warned of a missing texture; the material goes without it.
  const loadImage = parser.loadTextureImage.bind(parser);
  Object.assign(parser, {
    loadTextureImage: (...[texture, source, loader]: Parameters<typeof loadImage>) => {
      const image = json.images?.[source];
      return (image?.uri ?? image?.bufferView) === undefined
        ? Promise.resolve(null)
        : loadImage(texture, source, loader);
    },
  });
}

/** The same nodes that the host gives colliders: with no scene in the file, every tree of them. */
function topNodesOf({ scenes, scene = 0, nodes = [] }: GltfJson): number[] {
  if (scenes?.[scene]) return scenes[scene].nodes ?? [];
  const children = new Set(nodes.flatMap((node) => node.children ?? []));
  return [...nodes.keys()].filter((index) => !children.has(index));
}

function jsonTextOf(bytes: ArrayBuffer): string {
  const decode = (start: number, length: number): string =>
    new TextDecoder().decode(bytes.slice(start, start + length));
  return decode(0, 4) === "glTF" ? decode(20, new DataView(bytes).getUint32(12, true)) : decode(0, bytes.byteLength);
}
