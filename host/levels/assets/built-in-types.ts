import { decodeText } from "../../formats/decode-text.ts";
import { type Diagnostic, diagnoseFile } from "../../formats/diagnostic.ts";
import { parseJsonDocument } from "../../formats/json-node.ts";
import { type LevelData, type MapImage, objectLayersOf } from "../../formats/levels/level-data.ts";
import { fileNameOf } from "../../formats/levels/level-files.ts";
import { openProject, type ProjectData } from "../../formats/levels/open-project.ts";
import { missingImage, type ReadResult } from "../../formats/levels/parse-context.ts";
import { quote } from "../../formats/wording.ts";
import { MapProject } from "../map-project.ts";
import { MapWorld } from "../map-world.ts";
import type { MapLevelLoadContext } from "../map-world-runtime.ts";
import { TileMap } from "../tile-map.ts";
import { Asset, type AssetContext, type AssetType, type AssetTypes } from "./asset.ts";
import { MapFileError } from "./map-file-error.ts";

export const BUILT_IN_TYPES: { readonly [Name in keyof AssetTypes]: AssetType<AssetTypes[Name]> } = {
  ldtkProject: { load: loadProject },
  tiledWorld: { load: loadProject },
  tileMap: { load: loadLoneMap },
  image: { load: ({ read }) => read() },
  bytes: { load: ({ read }) => read() },
  text: { load: loadText },
  json: { load: loadJson },
};

async function loadProject(context: AssetContext): Promise<MapProject> {
  const opened = await openProject(context.path, context.files, context.signal);
  const project = valueOrThrow(opened);
  const { images, warnings } = await claimImages(project.images, context);
  return new MapProject({
    format: project.format,
    worlds: project.worlds.map((world) => new MapWorld(world)),
    images,
    warnings: [...opened.diagnostics, ...warnings],
    load: (level) => loadMap(project, level),
  });
}

async function loadLoneMap({ path, files, scope, signal }: AssetContext): Promise<TileMap> {
  const opened = await openProject(path, files, signal);
  const project = valueOrThrow(opened);
  const levels = project.worlds.flatMap((world) => world.levels);
  const [level] = levels;
  if (level && levels.length === 1) return loadMap(project, { level, scope, signal }, opened.diagnostics);
  const message = `${quote(fileNameOf(path))} has ${levels.length} levels, and a tileMap is one`;
  const hint = `load it as ${project.format === "ldtk" ? "an ldtkProject" : "a tiledWorld"}`;
  throw new MapFileError([diagnoseFile(path, { code: "wrong-file-type", message, hint })]);
}

async function loadMap(
  project: ProjectData,
  context: MapLevelLoadContext,
  earlier: readonly Diagnostic[] = [],
): Promise<TileMap> {
  const read = await project.readLevel(context.level.id, context.signal);
  const data = valueOrThrow(read);
  const { images, warnings } = await claimImages(imagesOf(data), context);
  return new TileMap({
    ...data,
    name: context.level.name,
    objectLayers: objectLayersOf(data, project.format),
    images,
    warnings: [...earlier, ...read.diagnostics, ...warnings],
  });
}

async function loadText({ path, read }: AssetContext): Promise<string> {
  const text = decodeText(path, await read());
  if (typeof text !== "string") throw new MapFileError([diagnoseFile(path, text)]);
  return text;
}

async function loadJson(context: AssetContext): Promise<unknown> {
  const { value, document } = parseJsonDocument(context.path, await loadText(context));
  if (document.hasErrors) throw new MapFileError(document.diagnostics);
  return value;
}

function imagesOf({ tilesets, layers }: LevelData): MapImage[] {
  const owners = [...tilesets, ...tilesets.flatMap(({ tiles }) => [...tiles.values()]), ...layers];
  return owners.flatMap((owner) => ("image" in owner && owner.image ? [owner.image] : []));
}

/** A level can be played without its pictures, so one that fails is a warning. */
async function claimImages(
  wanted: readonly MapImage[],
  { scope, signal }: Pick<AssetContext, "scope" | "signal">,
): Promise<{ images: Map<string, unknown>; warnings: Diagnostic[] }> {
  const paths = [...new Set(wanted.filter(({ missing }) => !missing).map(({ path }) => path))];
  const results = await Promise.allSettled(paths.map((path) => scope.load(Asset.type("image", path))));
  signal.throwIfAborted();
  const images = new Map<string, unknown>();
  const warnings: Diagnostic[] = [];
  for (const [index, path] of paths.entries()) {
    const result = results[index];
    if (result?.status === "fulfilled") images.set(path, result.value);
    else warnings.push(imageWarning(path, result?.reason));
  }
  return { images, warnings };
}

function imageWarning(path: string, error: unknown): Diagnostic {
  const [fault] = error instanceof MapFileError ? error.diagnostics : [];
  const cause = fault ?? { message: String(error), hint: "check that the file is an image" };
  return diagnoseFile(path, missingImage(fileNameOf(path), cause));
}

function valueOrThrow<T>({ value, diagnostics }: ReadResult<T>): T {
  if (value === undefined) throw new MapFileError(diagnostics);
  return value;
}
