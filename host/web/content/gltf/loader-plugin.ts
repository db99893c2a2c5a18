import { InstancedMesh, type Object3D } from "three";
import type { GLTF, GLTFLoaderPlugin, GLTFParser } from "three/addons/loaders/GLTFLoader.js";
import { adaptAnimations } from "./adapt-animations.ts";
import { adaptMeshes, isInstanced } from "./adapt-meshes.ts";
import { adaptNodes } from "./adapt-nodes.ts";
import type { GltfJson, NodeJson } from "./gltf-json.ts";
import { loadAccessor } from "./load-accessor.ts";

/**
 * Makes three.js draw what the host reads, where its loader departs from glTF. The JSON is rewritten at once, because the
 * loader takes notes on it before it calls any hook. `urls` has the address of each file that the model names.
 */
export function loaderPlugin(parser: GLTFParser, urls: ReadonlyMap<string, string>): GLTFLoaderPlugin {
  const json = parser.json as GltfJson;
  // three.js reads these two only if the file has declared them.
  json.extensionsUsed = [...(json.extensionsUsed ?? []), "KHR_materials_unlit", "KHR_texture_transform"];
  adaptNodes(json);
  adaptMeshes(json, adaptAnimations(json));
  adaptFiles(json, urls);
  const [loadInPlace, loadTexture] = [parser.loadAccessor.bind(parser), parser.loadTexture.bind(parser)];
  Object.assign(parser, {
    loadAccessor: (index: number) => loadAccessor(parser, index) ?? loadInPlace(index),
    // The host has warned of a texture with no image; the material goes without it.
    loadTexture: async (index: number) => (json.textures?.[index]?.source === undefined ? null : loadTexture(index)),
  });
  return {
    name: "modyard",
    loadNode: async (index) => finishNode(await parser.loadNode(index), json.nodes?.[index] ?? {}, json),
    afterRoot: (gltf) => lengthenClips(gltf, json),
  };
}

function adaptFiles({ buffers = [], images = [], textures = [] }: GltfJson, urls: ReadonlyMap<string, string>): void {
  for (const resource of [...buffers, ...images]) {
    if (resource.uri === undefined || /^data:/i.test(resource.uri)) continue;
    const url = urls.get(resource.uri);
    if (url) resource.uri = url;
    else delete resource.uri;
  }
  const exists = (index = -1) => (images[index]?.uri ?? images[index]?.bufferView) !== undefined;
  for (const texture of textures) {
    const { extensions, source } = texture;
    const chosen = [extensions?.EXT_texture_webp?.source, extensions?.EXT_texture_avif?.source, source].find(exists);
    delete texture.extensions;
    if (chosen === undefined) delete texture.source;
    else texture.source = chosen;
  }
}

function finishNode(object: Object3D, node: NodeJson, { meshes = [] }: GltfJson): Object3D {
  object.visible = node.extensions?.KHR_node_visibility?.visible !== false;
  if (!isInstanced(node)) return object;
  // three.js leaves an instanced mesh without morph weights, and then throws when it draws it.
  const { weights = [] } = meshes[node.mesh ?? -1] ?? {};
  for (const mesh of [object, ...object.children]) {
    if (!(mesh instanceof InstancedMesh)) continue;
    const [targets] = Object.values<unknown[]>(mesh.geometry.morphAttributes);
    if (targets) mesh.morphTargetInfluences ??= targets.map((_, target) => weights[target] ?? 0);
  }
  return object;
}

/** A clip lasts as long as the host says, even if its longest channel is one that is not played. */
async function lengthenClips({ animations, parser }: GLTF, json: GltfJson): Promise<void> {
  for (const [index, clip] of animations.entries()) {
    for (const { input } of json.animations?.[index]?.samplers ?? []) {
      const times = await parser.getDependency("accessor", input);
      clip.duration = Math.max(clip.duration, times.getX(times.count - 1) ?? 0);
    }
  }
}
