import { ImageUtils } from "@gltf-transform/core";
import { attempt } from "../../runtime/attempt.ts";
import { quote } from "../wording.ts";
import type { Faults } from "./faults.ts";
import { SCENE_LIMITS } from "./limits.ts";
import { isDataUri } from "./resources.ts";
import { entry, type Gltf } from "./schema.ts";

/** How the files that every browser decodes begin: PNG, JPEG, WebP and AVIF, and GIF and BMP, which glTF does not have. */
const DECODED = /^(\x89PNG|\xff\xd8\xff|RIFF.{4}WEBP|.{4}ftyp.*avi[fs]|GIF8|BM)/s;
const HEADER_BYTES = 64;
const CONVERT = "save the texture as PNG, JPEG, WebP or AVIF, and export the model again";

/** `images` has the bytes of each, or null for one that has been reported as unreadable. */
export function checkImages(gltf: Gltf, images: readonly (Uint8Array | null)[], faults: Faults): void {
  const drawn = new Set<number>();
  gltf.textures.forEach(({ source, extensions }, index) => {
    const sources = [extensions?.EXT_texture_webp?.source, extensions?.EXT_texture_avif?.source, source];
    const chosen = sources.find((image) => image !== undefined && images[image]);
    if (chosen !== undefined) drawn.add(chosen);
    if (sources.some((image) => image !== undefined)) return;
    const message = `textures[${index}] has no image in a format that loads, so the model is drawn without it`;
    faults.warn("unsupported-texture", ["textures", index], message, CONVERT);
  });
  images.forEach((bytes, index) => {
    if (!bytes) return;
    const at = ["images", index, "uri"];
    // If the header cannot be read, the browser decides what to make of the image.
    const side = Math.max(...(attempt(() => ImageUtils.getSize(bytes, ImageUtils.getMimeType(bytes) ?? "")) ?? [0]));
    if (side > SCENE_LIMITS.textureSide) {
      faults.tooLarge(at, `pixels along images[${index}]`, side, SCENE_LIMITS.textureSide, "scale it down");
    }
    if (!drawn.has(index) || DECODED.test(String.fromCharCode(...bytes.subarray(0, HEADER_BYTES)))) return;
    const { uri } = entry(gltf.images, index);
    const name = uri === undefined || isDataUri(uri) ? `images[${index}]` : quote(uri);
    const message = `the texture ${name} is not PNG, JPEG, WebP or AVIF, so the model is drawn without it`;
    faults.warn("unsupported-texture", at, message, CONVERT);
  });
}
