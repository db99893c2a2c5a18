import type { GameMap, MapGround, SceneAsset } from "../../../content/content.ts";
import { findFineMesh } from "../../../content/fine-mesh.ts";
import { SceneGround } from "../../../content/ground/scene-ground.ts";
import { type Ground, Terrain } from "../../../content/ground/terrain.ts";
import type { BuildState } from "../../../content/loading/load-step.ts";
import { FLAT_MAP, fullMapName, GREYBOX, mapPath } from "../../../content/names.ts";
import type { ModsById } from "../../../content/order/load-order.ts";
import type { InstalledMod } from "../../../content/workshop.ts";
import { BLOCKS } from "../declare.ts";
import type { MapFile } from "../file/map-file.ts";
import { MAP_LIMITS } from "../file/map-limits.ts";
import { placeMarkers, placeSpawns } from "../file/place-on-ground.ts";
import { readMap } from "../file/read-map.ts";
import { type MapSource, mapSources } from "./read-map-files.ts";
import { blockSetsFor } from "./unneeded-mods.ts";

/** The ground's colour if the workshop's own copy of the block set has no grass. */
const PLAIN_GROUND = 0x808080ff;

/** A map of an enabled mod, as far as it could be read. It is refused when `file.node.document.hasErrors`. */
export interface LoadedMap extends Pick<GameMap, "name" | "spawns" | "markers"> {
  readonly mod: InstalledMod;
  readonly path: string;
  readonly text: string;
  readonly file: MapFile;
  /** Null when its cells or its scene cannot be read. */
  readonly ground: Ground | null;
  readonly scene: SceneAsset | null;
}

/** Text to use instead of the file of the map with this full name. */
interface MapDraft {
  readonly name: string;
  readonly text: string;
}

/** Every map of the enabled mods, or only the `draft`. A faulty map is refused, and its mod still loads. */
export function loadMaps({ loadable: { enabled }, assets, monitor }: BuildState, draft?: MapDraft): LoadedMap[] {
  const maps = [...enabled.values()].flatMap((mod) =>
    sourcesOf(mod, assets.get(mod.id)?.state.get(mapSources) ?? [], draft).map((source) => {
      const path = mod.folder.shown(mapPath(source.name));
      monitor.nowReading({ mod: mod.id, file: path });
      const text = draft?.text ?? source.text;
      return { ...loadMap(mod, source, readMap(path, text, blockSetsFor(mod, enabled))), path, text };
    }),
  );
  monitor.nowReading(null);
  return maps;
}

/** The session's map: the flat one when `map` is undefined. A glTF map's scene is added to `scenes`. */
export function gameMapOf(map: LoadedMap | undefined, enabled: ModsById, scenes: SceneAsset[]): GameMap {
  const grass = enabled
    .get(GREYBOX)
    ?.manifest.get(BLOCKS)
    .find(({ id }) => id === "grass");
  let ground: MapGround = { kind: "flat", color: grass?.color ?? PLAIN_GROUND };
  if (!map) return { name: FLAT_MAP, ground, spawns: [{ position: [0, 0, 0], yaw: 0 }], markers: [], props: [] };
  const { name, file, scene, spawns, markers } = map;
  if (file.terrain) ground = { kind: "terrain", grid: file.terrain };
  if (scene && !scenes.includes(scene)) scenes.push(scene);
  if (scene) ground = { kind: "scene", scene: scenes.indexOf(scene) };
  return { name, ground, spawns, markers, props: [] };
}

/** The maps of a mod to read. A draft needs no file, and is read alone because that happens at every edit. */
function sourcesOf({ id }: InstalledMod, sources: readonly MapSource[], draft?: MapDraft): readonly MapSource[] {
  const prefix = fullMapName(id, "");
  if (!draft) return sources;
  if (!draft.name.startsWith(prefix)) return [];
  const name = draft.name.slice(prefix.length);
  return [sources.find((source) => source.name === name) ?? { name, text: "", scene: null }];
}

function loadMap(mod: InstalledMod, source: MapSource, file: MapFile): Omit<LoadedMap, "path" | "text"> {
  const scene = file.scene === null ? null : checkScene(source, file);
  const ground = file.terrain ? new Terrain(file.terrain) : scene && new SceneGround(scene.scene);
  const [spawns, markers] = ground ? [placeSpawns(file, ground), placeMarkers(file, ground)] : [[], []];
  return { name: fullMapName(mod.id, source.name), mod, file, ground, scene, spawns, markers };
}

function checkScene({ scene: asset }: MapSource, file: MapFile): SceneAsset | null {
  const node = file.node.child("scene");
  if (!asset || "code" in asset) return (asset && node.report(asset)) ?? null;
  const { nodes, meshes, drawnBounds } = asset.scene;
  const triangles = nodes.reduce((sum, { mesh }) => sum + (meshes[mesh]?.indices.length ?? 0) / 3, 0);
  if (triangles === 0 || !drawnBounds)
    return node.refuse("a scene with triangles", "export it with its meshes") ?? null;
  const reach = Math.ceil(Math.max(...[...drawnBounds.min, ...drawnBounds.max].map(Math.abs)));
  if (triangles <= MAP_LIMITS.sceneTriangles && reach <= MAP_LIMITS.reach) {
    const fine = findFineMesh(asset.scene, "simplify it, and put fine detail into a normal map");
    if (fine) node.report(fine);
    return asset;
  }
  const message = `the scene has ${triangles} triangles and reaches ${reach} m, and the limits for a map are ${MAP_LIMITS.sceneTriangles} and ${MAP_LIMITS.reach} m`;
  return node.report({ code: "map-too-large", message, hint: "simplify it, and check that it is in metres" }) ?? null;
}
