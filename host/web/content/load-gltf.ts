import { LoadingManager } from "three";
import type { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { loaderPlugin } from "./gltf/loader-plugin.ts";

/** Loads models from downloaded bytes alone. A decoder is fetched from the host when a model first needs it. */
export class GltfLoading {
  #draco: Promise<DRACOLoader> | null = null;

  /** `references` holds the files that the model names, by their `uri`. */
  async load(file: Blob, references: ReadonlyMap<string, Blob>): Promise<GLTF> {
    const bytes = await file.arrayBuffer();
    const urls = new Map([...references].map(([uri, blob]) => [uri, URL.createObjectURL(blob)]));
    const manager = new LoadingManager().setURLModifier((url) => (/^(blob|data):/i.test(url) ? url : "data:,"));
    const loader = new GLTFLoader(manager).register((parser) => loaderPlugin(parser, urls));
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

function jsonTextOf(bytes: ArrayBuffer): string {
  const decode = (start: number, length: number): string =>
    new TextDecoder().decode(bytes.slice(start, start + length));
  return decode(0, 4) === "glTF" ? decode(20, new DataView(bytes).getUint32(12, true)) : decode(0, bytes.byteLength);
}
