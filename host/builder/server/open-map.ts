import { dirname, resolve } from "node:path";
import { ModFolder } from "../../content/mod-folder.ts";
import { isName, MAPS_FOLDER, mapPath } from "../../content/names.ts";
import { editMapText } from "../../features/maps/file/edit-map-text.ts";
import { MAP_VERSION } from "../../features/maps/file/map-file.ts";
import { diagnoseFile } from "../../formats/diagnostic.ts";
import { quote } from "../../formats/wording.ts";
import { ContentError } from "../../load/content-error.ts";
import type { LoadRequest } from "../../load/load.ts";
import type { WarmLoader } from "../../load/process/warm-loader.ts";

const NEW_SIDE = 32;
/** The codes for a file in a later format, or from another program. */
const FOREIGN = ["map-version", "wrong-file-type"];

export interface MapLocation {
  /** The full name: author:mod/map/name. */
  readonly name: string;
  /** As diagnostics show it. */
  readonly file: string;
  readonly path: string;
}

/** Finds a map's file, or where it will be. Rejects with a `ContentError` when there is no such map or mod. */
export async function locateMap(loader: WarmLoader, request: LoadRequest & { map: string }): Promise<MapLocation> {
  const [, bare] = /^[^/]+\/map\/(.+)$/.exec(request.map) ?? [];
  let found = await loader.run("previewMap", request);
  const isUnknown = !("file" in found) && found.diagnostics.some(({ code }) => code === "unknown-map");
  if (isUnknown && bare && isName(bare)) found = await loader.run("previewMap", { ...request, text: newMapText() });
  if (!("file" in found)) {
    const creating = "; to make a new map, name it in full: author:mod/map/<name>, in lower case";
    const faults = found.diagnostics.map((each) =>
      each.code === "unknown-map" ? { ...each, hint: (each.hint + creating).replace("?; to", "? To") } : each,
    );
    const message = `the map ${quote(request.map)} has no file to edit`;
    const none = diagnoseFile("(options)", { code: "unknown-map", message, hint: `choose another${creating}` });
    throw new ContentError(faults.some(({ severity }) => severity === "error") ? faults : [none]);
  }
  const { file } = found;
  const foreign = found.diagnostics.filter((each) => each.file === file && FOREIGN.includes(each.code));
  if (foreign.length > 0) throw new ContentError(foreign);
  const path = resolve(file);
  // A new file must not be written through a link that leads out of the mod.
  const folder = new ModFolder(dirname(dirname(path)));
  const way = folder.find(bare ? mapPath(bare) : MAPS_FOLDER);
  if ("code" in way && way.code !== "missing-file") throw new ContentError([diagnoseFile(found.file, way)]);
  return { name: found.map?.name ?? request.map, file: found.file, path };
}

/** The text of a new map, before its first save. */
export function newMapText(): string {
  const cells = Array.from({ length: NEW_SIDE }, () => "g".repeat(NEW_SIDE));
  return editMapText("", { version: MAP_VERSION, blockSet: "greybox", legend: { g: "grass" }, cells });
}
