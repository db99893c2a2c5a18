import { isRecord } from "../../../sdk/checks.ts";
import type { MapImage, TileInfo, Tileset } from "../levels/level-data.ts";
import type { MapBounds, MapPoint, MapProperties } from "../levels/world-data.ts";
import type { MapBudget } from "./budget.ts";
import { type Element, toNumber } from "./element.ts";
import { JsonElement } from "./json-element.ts";
import type { PropertyReader } from "./properties.ts";
import { type ImageSizes, readImage, recordedSize } from "./read-image.ts";

/** What the readers of one map's tilesets share. */
export interface TilesetContext {
  readonly budget: MapBudget;
  readonly properties: PropertyReader;
  readonly sizes: ImageSizes;
}

const ALIGNMENTS = [
  ...["topleft", "top", "topright"],
  ...["left", "center", "right"],
  ...["bottomleft", "bottom", "bottomright"],
  "unspecified",
];

export interface ReadTileset {
  readonly tileset: Tileset;
  /** The anchor of the tileset's tiles when they are placed as objects, if the tileset sets one. */
  readonly pivot: MapPoint | undefined;
  /** By tile id, without the defaults of the tile's class, which an object of another class does not inherit. */
  readonly ownProperties: ReadonlyMap<number, MapProperties>;
}

export async function readTileset(
  element: Element,
  { properties, budget, sizes }: TilesetContext,
): Promise<ReadTileset> {
  const image = await readImage(element, sizes);
  const size = (key: string) => (image ? element.neededWhole(key, 1) : element.whole(key)) ?? 1;
  const [tileWidth, tileHeight] = [size("tilewidth"), size("tileheight")];
  const [margin, spacing] = [element.whole("margin") ?? 0, element.whole("spacing") ?? 0];
  const fitting = (length = 0, tile: number) => Math.max(0, Math.floor((length - margin + spacing) / (tile + spacing)));
  const recorded = recordedSize(element);
  // The maps' tile ids are based on the columns that the image had when the maps were saved.
  const columns = Math.max(0, element.whole("columns", -1) ?? 0) || fitting(recorded.width || image?.width, tileWidth);
  const across = image && image.width !== recorded.width ? fitting(image.width, tileWidth) : columns;
  if (across !== columns) {
    const message = `the tileset was saved with ${columns} columns of tiles, and its image has ${across} now`;
    const hint = "open its maps in Tiled, let it adjust their tiles, and save them and the tileset";
    element.report({ severity: "warning", code: "resized-image", message, hint }, "columns");
  }
  const statedCount = image && image.height !== recorded.height ? 0 : element.whole("tilecount");

  const ownProperties = readOldTileProperties(element, properties);
  const tiles = new Map<number, TileInfo>([...ownProperties].map(([id, own]) => [id, { kind: null, properties: own }]));
  for (const [id, tile] of listTiles(element)) {
    const own = { ...ownProperties.get(id), ...properties.own(tile) };
    const kind = tile.className();
    const animation = readAnimation(tile);
    budget.spend("values", 1 + animation.length, tile);
    const picture = await readImage(tile, sizes);
    const region = picture && readRegion(tile, picture);
    ownProperties.set(id, own);
    tiles.set(id, {
      kind: kind ?? null,
      properties: { ...properties.defaults(kind, tile), ...own },
      ...(picture && { image: picture }),
      ...(region && { region }),
      ...(animation.length > 0 && { animation }),
    });
  }

  const offset = element.child("tileoffset");
  const alignment = ALIGNMENTS.indexOf(element.choice("objectalignment", ALIGNMENTS) ?? "unspecified");
  const renderSize = element.choice("tilerendersize", ["tile", "grid"]);
  const fillMode = element.choice("fillmode", ["stretch", "preserve-aspect-fit"]);
  return {
    tileset: {
      name: element.text("name") ?? "",
      image,
      tileWidth,
      tileHeight,
      columns,
      tileCount: statedCount || (image ? columns * fitting(image.height, tileHeight) : tiles.size),
      margin,
      spacing,
      offset: { x: offset?.number("x") ?? 0, y: offset?.number("y") ?? 0 },
      ...(renderSize === "grid" && { renderSize }),
      ...(fillMode === "preserve-aspect-fit" && { fillMode }),
      tiles,
      properties: properties.withDefaults(element),
    },
    pivot: alignment < 9 ? { x: (alignment % 3) / 2, y: Math.floor(alignment / 3) / 2 } : undefined,
    ownProperties,
  };
}

function listTiles(tileset: Element): [number, Element][] {
  if (tileset instanceof JsonElement && isRecord(tileset.raw("tiles"))) return byTileId(tileset, "tiles");
  return tileset.list("tiles", "tile").map((tile) => [tile.neededWhole("id") ?? 0, tile]);
}

function readOldTileProperties(tileset: Element, properties: PropertyReader): Map<number, MapProperties> {
  if (!(tileset instanceof JsonElement)) return new Map();
  const types = new Map(byTileId(tileset, "tilepropertytypes"));
  const tables = byTileId(tileset, "tileproperties");
  return new Map(tables.map(([id, values]) => [id, properties.fromTable(values, types.get(id))]));
}

/** JSON before Tiled 1.2 keeps the data of tiles in objects whose keys are tile ids. */
function byTileId(tileset: JsonElement, key: string): [number, JsonElement][] {
  const table = tileset.child(key);
  return (table?.keys() ?? []).flatMap((name): [number, JsonElement][] => {
    const entry = table?.child(name);
    if (/^\d{1,9}$/.test(name)) return entry ? [[toNumber(name), entry]] : [];
    return tileset.refuse(key, "an object whose keys are tile ids") ?? [];
  });
}

function readAnimation(tile: Element): NonNullable<TileInfo["animation"]> {
  const frames = (tile.syntax === "xml" ? tile.child("animation") : tile)?.list("animation", "frame") ?? [];
  return frames.map((frame) => ({ tile: frame.whole("tileid") ?? 0, milliseconds: frame.whole("duration") ?? 0 }));
}

function readRegion(tile: Element, image: MapImage): MapBounds | undefined {
  const [x, y] = [tile.number("x") ?? 0, tile.number("y") ?? 0];
  const [width, height] = [tile.number("width", 0) ?? image.width, tile.number("height", 0) ?? image.height];
  return x === 0 && y === 0 && width === image.width && height === image.height ? undefined : { x, y, width, height };
}
