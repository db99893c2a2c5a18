import { buildScene } from "./build-scene.ts";
import { checkAccessors } from "./check-accessors.ts";
import { checkExtensions } from "./check-extensions.ts";
import { checkImages } from "./check-images.ts";
import { checkIndices } from "./check-indices.ts";
import { openContainer } from "./container.ts";
import { decodeAccessors } from "./decode-accessors.ts";
import { Faults, SceneRefused } from "./faults.ts";
import { walkNodes } from "./hierarchy.ts";
import { Resources } from "./resources.ts";
import type { SceneReading, SceneSource } from "./scene.ts";
import { parseGltf } from "./schema.ts";

/**
 * Reads a .glb or .gltf file. Each stage trusts what the ones before it checked, and reports all that it finds. The
 * checks are ours because glTF-Transform, which decodes the data, trusts whatever a file says.
 */
export async function readScene(source: SceneSource): Promise<SceneReading> {
  const faults = new Faults(source.file);
  const resources = new Resources(source, faults);
  try {
    const { json, binary } = openContainer(source.bytes, faults);
    const gltf = parseGltf(json, faults);
    checkExtensions(gltf, faults);
    checkIndices(gltf, faults);
    const buffers = resources.readBuffers(gltf, binary);
    checkImages(gltf, resources.readImages(gltf, buffers), faults);
    faults.stopIfAny();
    checkAccessors(gltf, buffers, faults);
    const placed = walkNodes(gltf, faults);
    faults.stopIfAny();
    const accessors = await decodeAccessors(gltf, buffers, faults);
    const scene = await buildScene({ gltf, accessors, faults }, placed);
    return { scene, references: resources.references(), diagnostics: faults.diagnostics };
  } catch (error) {
    if (!(error instanceof SceneRefused)) throw error;
    return { scene: null, references: resources.references(), diagnostics: faults.diagnostics };
  }
}
