import { quote } from "../wording.ts";
import { plainTargetOf } from "./animation-pointer.ts";
import type { Faults } from "./faults.ts";
import type { Gltf } from "./schema.ts";

export const DRACO = "KHR_draco_mesh_compression";

/** What a model may require. docs/models.md says how much the player draws of each. */
const SUPPORTED: ReadonlySet<string> = new Set([
  DRACO,
  "EXT_materials_bump",
  "EXT_mesh_gpu_instancing",
  "EXT_meshopt_compression",
  "EXT_texture_avif",
  "EXT_texture_webp",
  "KHR_animation_pointer",
  "KHR_lights_punctual",
  "KHR_materials_anisotropy",
  "KHR_materials_clearcoat",
  "KHR_materials_diffuse_roughness",
  "KHR_materials_dispersion",
  "KHR_materials_emissive_strength",
  "KHR_materials_ior",
  "KHR_materials_iridescence",
  "KHR_materials_sheen",
  "KHR_materials_specular",
  "KHR_materials_transmission",
  "KHR_materials_unlit",
  "KHR_materials_volume",
  "KHR_mesh_quantization",
  "KHR_meshopt_compression",
  "KHR_node_visibility",
  "KHR_texture_transform",
  "KHR_xmp_json_ld",
]);

/** Checks the required extensions. An unknown optional extension is ignored, as glTF intends. */
export function checkExtensions(gltf: Gltf, faults: Faults): void {
  gltf.extensionsRequired.forEach((name, index) => {
    if (SUPPORTED.has(name)) return;
    const at = ["extensionsRequired", index];
    const message = `the model requires ${quote(name)}, which the player cannot draw`;
    if (name === "KHR_texture_basisu") {
      faults.error("unsupported-extension", at, message, "export its KTX2 textures as PNG, JPEG or WebP");
    } else if (name.startsWith("KHR_materials_")) {
      const hint = "export it with metallic-roughness materials; until then they are drawn plain";
      faults.warn("unsupported-extension", at, message, hint);
    } else {
      faults.error("unsupported-extension", at, message, "export the model without that extension");
    }
  });
  gltf.animations.forEach(({ channels }, index) => {
    const pointers = channels.flatMap(({ target }) => target.extensions?.KHR_animation_pointer?.pointer ?? []);
    const unplayed = pointers.find((pointer) => !plainTargetOf(pointer));
    if (unplayed === undefined) return;
    const message = `animations[${index}] changes ${quote(unplayed)}, which the player does not animate`;
    const hint = "animate only transforms and morph weights; a script can change a part's color and visible";
    faults.warn("unsupported-extension", ["animations", index], message, hint);
  });
  const compressed = gltf.meshes.some((mesh) => mesh.primitives.some((primitive) => primitive.extensions?.[DRACO]));
  if (compressed && !gltf.extensionsUsed.includes(DRACO)) {
    faults.invalid(["extensionsUsed"], `leaves out ${DRACO}, which its meshes use`);
  }
}
