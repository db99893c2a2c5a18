import type { IntGridValue, MapImage, TileInfo, Tileset } from "../levels/level-data.ts";
import type { MapPoint } from "../levels/world-data.ts";
import { getOrCreate } from "../multimap.ts";
import type { LdtkNode } from "./ldtk-node.ts";

/** What levels need of a project's `defs`, by uid. */
export interface Definitions {
  readonly gridSize: number;
  /** Null for a level file that is read without its project. */
  readonly tilesets: ReadonlyMap<number, Tileset> | null;
  readonly layers: ReadonlyMap<number, LayerDefinition>;
  readonly entities: ReadonlyMap<number, EntityDefinition>;
}

interface LayerDefinition {
  readonly values: readonly IntGridValue[];
  /** Where a tile of another size than the grid's sits in its cell. */
  readonly tilePivot: MapPoint;
  /** For files whose layers do not name their own. */
  readonly tileset: number;
}

/** For files whose entities do not carry these themselves. */
interface EntityDefinition {
  readonly width: number;
  readonly height: number;
  readonly pivot: MapPoint;
  readonly tags: readonly string[];
}

export type FindImage = (written: string) => Promise<Pick<MapImage, "path" | "missing">>;

/** The value used for a uid that is null. */
export const NO_UID = -1;

export async function readDefinitions(root: LdtkNode, findImage: FindImage): Promise<Definitions> {
  const defs = root.at("defs");
  const byUid = <T>(key: string, read: (node: LdtkNode) => T) => {
    const nodes = defs.at(key).items();
    return nodes.map((node) => [uidAt(node, "uid"), read(node)] as const);
  };
  const layers = new Map(byUid("layers", readLayer));
  const entities = new Map(byUid("entities", readEntity));
  const gridSize = root.at("defaultGridSize").whole(16, 1);
  const tilesets = await Promise.all(
    byUid("tilesets", (node) => node).map(async ([uid, node]) => [uid, await readTileset(node, findImage)] as const),
  );
  return { gridSize, tilesets: new Map(tilesets), layers, entities };
}

export function uidAt(node: LdtkNode, key: string, otherwise = NO_UID): number {
  return node.at(key).whole(otherwise, NO_UID);
}

export function textsAt(node: LdtkNode, key: string): string[] {
  const items = node.at(key).items();
  return items.map((item) => item.text());
}

function readLayer(node: LdtkNode): LayerDefinition {
  const groupNodes = node.at("intGridValuesGroups").items();
  const groups = new Map(groupNodes.map((group) => [uidAt(group, "uid"), group.at("identifier").optionalText()]));
  const valueNodes = node.at("intGridValues").items();
  return {
    values: valueNodes.map((value, index) => ({
      value: value.at("value").whole(index + 1),
      name: value.at("identifier").optionalText(),
      color: value.at("color").text("#000000").toLowerCase(),
      group: groups.get(uidAt(value, "groupUid")) ?? null,
    })),
    tilePivot: { x: node.at("tilePivotX").number(0), y: node.at("tilePivotY").number(0) },
    tileset: uidAt(node, "tilesetDefUid", uidAt(node, "autoTilesetDefUid")),
  };
}

function readEntity(node: LdtkNode): EntityDefinition {
  return {
    width: node.at("width").number(0, 0),
    height: node.at("height").number(0, 0),
    pivot: { x: node.at("pivotX").number(0), y: node.at("pivotY").number(0) },
    tags: textsAt(node, "tags"),
  };
}

async function readTileset(node: LdtkNode, findImage: FindImage): Promise<Tileset> {
  const [width, height] = [node.at("pxWid").whole(0), node.at("pxHei").whole(0)];
  const [margin, spacing] = [node.at("padding").number(0), node.at("spacing").number(0, 0)];
  const size = node.at("tileGridSize").whole(16, 1);
  // LDtk counts a tile that the image's edge cuts off.
  const fit = (pixels: number) => Math.max(0, Math.ceil((pixels - 2 * margin) / (size + spacing)));
  const columns = node.at("__cWid").whole(fit(width));
  const written = node.at("embedAtlas").isAbsent ? node.at("relPath").optionalText() : null;
  return {
    name: node.at("identifier").text(""),
    tileWidth: size,
    tileHeight: size,
    columns,
    tileCount: columns * node.at("__cHei").whole(fit(height)),
    margin,
    spacing,
    offset: { x: 0, y: 0 },
    tiles: readTileInfo(node),
    properties: {},
    image: written === null ? null : { ...(await findImage(written)), width, height },
  };
}

function readTileInfo(tileset: LdtkNode): Map<number, TileInfo> {
  const tiles = new Map<number, { kind: null; properties: { tags: string[]; data?: string } }>();
  const propertiesOf = (id: LdtkNode) =>
    getOrCreate(tiles, id.whole(), () => ({ kind: null, properties: { tags: [] } })).properties;
  for (const tag of tileset.at("enumTags").items()) {
    for (const id of tag.at("tileIds").items()) propertiesOf(id).tags.push(tag.at("enumValueId").text());
  }
  for (const entry of tileset.at("customData").items())
    propertiesOf(entry.at("tileId")).data = entry.at("data").text("");
  return tiles;
}
