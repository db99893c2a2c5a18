import type { ImageLayer, LayerBase, LevelData, MapLayer, Tileset } from "../levels/level-data.ts";
import { LEVEL_LIMITS } from "../levels/level-limits.ts";
import type { MapLevel } from "../levels/world-data.ts";
import { quote, quoteAll } from "../wording.ts";
import type { LdtkNode } from "./ldtk-node.ts";
import { readIntGrid, readLdtkTiles } from "./read-cells.ts";
import { type Definitions, type FindImage, NO_UID, uidAt } from "./read-definitions.ts";
import { entityReader } from "./read-entities.ts";
import { readLdtkFields } from "./read-fields.ts";

const LAYER_TYPES = ["IntGrid", "Entities", "Tiles", "AutoLayer"];

/** `node` is the level in its project, or the top of its own file. */
export async function readLevel(
  node: LdtkNode,
  level: MapLevel,
  definitions: Definitions,
  findImage: FindImage,
): Promise<LevelData> {
  const list = node.at("layerInstances");
  if (list.isAbsent) list.refuse("a list");
  list.limit(list.list().length, LEVEL_LIMITS.layersPerLevel, `layers in the level ${quote(level.name)}`);
  const reader = new LayerReader(level, definitions);
  // LDtk lists the topmost first.
  const layers = list
    .items()
    .reverse()
    .flatMap((layer) => reader.read(layer));
  const grids = layers.flatMap((layer) => ("cellWidth" in layer ? [layer.cellWidth] : []));
  const grid = grids.includes(definitions.gridSize) ? definitions.gridSize : (grids[0] ?? definitions.gridSize);
  return {
    orientation: "orthogonal",
    bounds: { ...level.bounds, x: 0, y: 0 },
    tileWidth: grid,
    tileHeight: grid,
    background: node.at("__bgColor").optionalText()?.toLowerCase() ?? null,
    tilesets: reader.tilesets,
    layers: [...(await readBackdrop(node, findImage)), ...layers],
    properties: node.at("fieldInstances").isAbsent ? level.properties : readLdtkFields(node),
  };
}

class LayerReader {
  /** The tilesets that the level's tiles use. */
  readonly tilesets: Tileset[] = [];
  readonly #level: MapLevel;
  readonly #definitions: Definitions;
  readonly #readEntity: ReturnType<typeof entityReader>;
  #cells = 0;
  #objects = 0;

  constructor(level: MapLevel, definitions: Definitions) {
    this.#level = level;
    this.#definitions = definitions;
    this.#readEntity = entityReader(level.id, definitions);
  }

  read(node: LdtkNode): MapLayer[] {
    const type = node.at("__type").text();
    if (!LAYER_TYPES.includes(type)) node.at("__type").refuse(quoteAll(LAYER_TYPES, "or"));
    const name = node.at("__identifier").text();
    const offset = (axis: string) => node.at(`__pxTotalOffset${axis}`).number(node.at(`pxOffset${axis}`).number(0));
    const base: LayerBase = {
      id: node.at("iid").optionalText() ?? name,
      name,
      visible: node.at("visible").flag(true),
      opacity: node.at("__opacity").number(1, 0),
      offset: { x: offset("X"), y: offset("Y") },
      properties: {},
    };
    if (type === "Entities") return [this.#objectLayer(node, base)];
    const tiles = node.at(type === "Tiles" ? "gridTiles" : "autoLayerTiles");
    if (type !== "IntGrid") return this.#tileLayer(node, tiles, base);
    const autoTiles = tiles.list().length > 0 ? this.#tileLayer(node, tiles, { ...base, id: `${base.id}-tiles` }) : [];
    return [this.#intGridLayer(node, base), ...autoTiles];
  }

  #objectLayer(node: LdtkNode, base: LayerBase): MapLayer {
    const list = node.at("entityInstances");
    this.#objects += list.list().length;
    list.limit(this.#objects, LEVEL_LIMITS.objectsPerLevel, `entities in the level ${quote(this.#level.name)}`);
    return { ...base, kind: "objects", objects: list.items().map((item) => this.#readEntity(item, base.offset)) };
  }

  #intGridLayer(node: LdtkNode, base: LayerBase): MapLayer {
    const grid = this.#gridOf(node);
    const width = node.at("__cWid").whole(Math.ceil(this.#level.bounds.width / grid));
    const height = node.at("__cHei").whole(Math.ceil(this.#level.bounds.height / grid));
    this.#countCells(node.at("__cWid"), width * height);
    const values = this.#definitions.layers.get(uidAt(node, "layerDefUid"))?.values ?? [];
    const cells = readIntGrid(node, width * height);
    return { ...base, kind: "intGrid", cellWidth: grid, cellHeight: grid, width, height, cells, values };
  }

  #tileLayer(node: LdtkNode, list: LdtkNode, base: LayerBase): MapLayer[] {
    const definition = this.#definitions.layers.get(uidAt(node, "layerDefUid"));
    const uid = uidAt(node, "__tilesetDefUid", uidAt(node, "overrideTilesetUid", definition?.tileset));
    const count = list.list().length;
    // A layer whose tileset was taken from it keeps its tiles in the file, and the editor shows none.
    if (this.#definitions.tilesets === null || uid === NO_UID) return [];
    const tileset = this.#definitions.tilesets.get(uid);
    if (!tileset && count === 0) return [];
    if (!tileset) {
      const name = quote(node.at("__tilesetRelPath").text(String(uid)));
      const message = `the layer ${quote(base.name)} uses the tileset ${name}, which the project does not define`;
      const hint = "give the layer a tileset in LDtk, and save the project with all its levels";
      return node.at("__tilesetDefUid").fail({ code: "missing-tileset", message, hint });
    }
    this.#countCells(list, count);
    if (!this.tilesets.includes(tileset)) this.tilesets.push(tileset);
    const tilesets = new Uint16Array(count).fill(this.tilesets.indexOf(tileset));
    const grid = this.#gridOf(node);
    const tiles = readLdtkTiles(list, grid, tileset, definition?.tilePivot ?? { x: 0, y: 0 });
    return [{ ...base, kind: "tiles", cellWidth: grid, cellHeight: grid, tilesets, ...tiles }];
  }

  #gridOf(node: LdtkNode): number {
    return node.at("__gridSize").whole(this.#definitions.gridSize, 1);
  }

  #countCells(node: LdtkNode, count: number): void {
    this.#cells += count;
    node.limit(this.#cells, LEVEL_LIMITS.cellsPerLevel, `cells in the level ${quote(this.#level.name)}`);
  }
}

async function readBackdrop(level: LdtkNode, findImage: FindImage): Promise<ImageLayer[]> {
  const written = level.at("bgRelPath").optionalText();
  if (written === null) return [];
  const place = level.at("__bgPos");
  const crop = place.at("cropRect");
  const part = (index: number) => crop.item(index).number();
  const repeats = level.at("bgPos").value === "Repeat";
  const layer: ImageLayer = {
    kind: "image",
    id: "background",
    name: "Background",
    visible: true,
    opacity: 1,
    offset: place.at("topLeftPx").point({ x: 0, y: 0 }),
    properties: {},
    repeatX: repeats,
    repeatY: repeats,
    scale: place.at("scale").point({ x: 1, y: 1 }),
    ...(!crop.isAbsent && { region: { x: part(0), y: part(1), width: part(2), height: part(3) } }),
    image: { ...(await findImage(written)), width: 0, height: 0 },
  };
  return [layer];
}
