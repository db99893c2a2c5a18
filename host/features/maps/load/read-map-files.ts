import { isRecord } from "../../../../sdk/checks.ts";
import type { SceneAsset } from "../../../content/content.ts";
import { CONTENT_LIMITS } from "../../../content/content-limits.ts";
import type { ModFiles } from "../../../content/loading/mod-files.ts";
import { MAPS_FOLDER, mapPath } from "../../../content/names.ts";
import { diagnoseFile, type Fault } from "../../../formats/diagnostic.ts";
import { parseJson } from "../../../formats/json-document.ts";
import { SCENES } from "../declare.ts";
import { findMaps, warnOfMisnamedMaps } from "./find-maps.ts";

export interface MapSource {
  /** Without the mod's id. */
  readonly name: string;
  readonly text: string;
  /** The scene that the map's `scene` key names, or the reason why it cannot be read. */
  readonly scene: SceneAsset | Fault | null;
}

/** A mod's map files, in `ModAssets.state`. */
export const mapSources = (): MapSource[] => [];

/** Adds a mod's maps, their scenes, and the scenes that its manifest lists. */
export async function readMapFiles(files: ModFiles): Promise<void> {
  const { mod } = files;
  for (const written of mod.manifest.get(SCENES)) {
    const file = files.addDeclared(written);
    const asset = file && (await files.readScene(file));
    if (asset) files.extraScenes.push(asset);
  }
  warnOfMisnamedMaps(mod);
  for (const name of findMaps(mod)) {
    files.reading(mapPath(name));
    const file = files.addText(mapPath(name), CONTENT_LIMITS.mapBytes);
    if ("code" in file) {
      mod.diagnostics.push(diagnoseFile(mod.folder.shown(mapPath(name)), file));
      continue;
    }
    const written = scenePathIn(file.text);
    const found = written === undefined ? null : files.add(written, MAPS_FOLDER);
    const scene = !found || "code" in found ? found : await files.readScene(found);
    files.state.get(mapSources).push({ name, text: file.text, scene });
  }
}

/** Finds the `scene` key alone, because a peer hashes a map's scene without reading the rest of the map. */
function scenePathIn(text: string): string | undefined {
  const parsed = /\.gl(b|tf)"/i.test(text) ? parseJson(text) : {};
  const scene = "value" in parsed && isRecord(parsed.value) ? parsed.value.scene : undefined;
  return typeof scene === "string" && /\.gl(b|tf)$/i.test(scene) ? scene : undefined;
}
