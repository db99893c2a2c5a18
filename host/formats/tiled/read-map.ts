import type { LayerBase, LevelData, MapLayer } from "../levels/level-data.ts";
import { MapBudget } from "./budget.ts";
import { listChunks } from "./chunks.ts";
import type { Element } from "./element.ts";
import { type FlatLayer, flattenLayers } from "./flatten-layers.ts";
import { measureMap, readTiledGrid } from "./grid.ts";
import type { ProjectClasses } from "./project-classes.ts";
import { PropertyReader } from "./properties.ts";
import { readCells } from "./read-cells.ts";
import { type ImageSizes, readImage } from "./read-image.ts";
import { objectReader } from "./read-objects.ts";
import { type MapContext, Tilesets } from "./tilesets.ts";

/** A whole map, with the tilesets and templates that it names. It throws `MapRefused` if it cannot go on. */
export async function readTiledMap(
  map: Element,
  classes: ProjectClasses,
  sizes: ImageSizes,
): Promise<LevelData | undefined> {
  const { grid, flat, bounds, budget, reader, properties } = outlineMap(map, classes);
  if (map.document.parsing.hasErrors) return undefined;
  const tilesets = new Tilesets({ budget, properties: reader, sizes });
  const ranges = await tilesets.add(map.list("tilesets", "tileset"), "map");
  const context = { grid, budget, properties: reader, sizes, tilesets, ranges };
  const readObjects = objectReader(map, elementsOf(flat, "objects"), context);
  const layers: MapLayer[] = [];
  for (const layer of flat) {
    map.document.parsing.signal?.throwIfAborted();
    layers.push(await readLayer(layer, layers.length, readObjects, context));
  }
  const { orientation, tileWidth, tileHeight } = grid;
  const background = map.color("backgroundcolor") ?? null;
  return { orientation, bounds, tileWidth, tileHeight, background, tilesets: tilesets.list, layers, properties };
}

/** Reads a map's grid, layer list, bounds and properties, without decoding a layer or opening another file. */
export function outlineMap(map: Element, classes: ProjectClasses) {
  const budget = new MapBudget();
  const reader = new PropertyReader(classes, budget, map.document);
  const grid = readTiledGrid(map);
  const flat = flattenLayers(map, budget);
  const chunks = elementsOf(flat, "tiles").flatMap((layer) => {
    const listed = listChunks(layer, grid);
    budget.spend("chunks", listed.length, layer);
    for (const { width, height } of listed) budget.spend("cells", width * height, layer);
    return listed;
  });
  return { grid, flat, bounds: measureMap(map, grid, chunks), properties: reader.withDefaults(map), budget, reader };
}

function elementsOf(flat: readonly FlatLayer[], kind: FlatLayer["kind"]): Element[] {
  return flat.filter((layer) => layer.kind === kind).map((layer) => layer.element);
}

async function readLayer(
  { element, kind, style }: FlatLayer,
  index: number,
  readObjects: ReturnType<typeof objectReader>,
  context: MapContext,
): Promise<MapLayer> {
  const base: LayerBase = {
    // Layers have had ids since Tiled 1.2.
    id: String(element.whole("id") || `#${index}`),
    name: element.text("name") ?? "",
    ...style,
    properties: context.properties.withDefaults(element),
  };
  if (kind === "objects") {
    const drawOrder = element.raw("draworder") === "index" && ({ drawOrder: "index" } as const);
    return { ...base, kind, objects: await readObjects(element, style.offset), ...drawOrder };
  }
  if (kind === "tiles") {
    const { tileWidth, tileHeight } = context.grid;
    return { ...base, kind, cellWidth: tileWidth, cellHeight: tileHeight, ...(await readCells(element, context)) };
  }
  const [repeatX, repeatY] = [element.flag("repeatx") ?? false, element.flag("repeaty") ?? false];
  return { ...base, kind, image: await readImage(element, context.sizes), repeatX, repeatY };
}
