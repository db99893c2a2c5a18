// What both editors' levels are read into. It is plain data, which `structuredClone` keeps whole, in pixels from the
// level's origin, with y pointing down. Colours are "#rrggbb" or "#rrggbbaa".
import type { MapBounds, MapLevel, MapPoint, MapProperties } from "./world-data.ts";

/** The bits of `TileLayer.flips`. The diagonal flip (x and y swapped) comes first, then the other two. */
export const TILE_FLIP = { horizontal: 1, vertical: 2, diagonal: 4, hexagonal120: 8 } as const;

export interface LevelData {
  readonly orientation: "orthogonal" | "isometric" | "staggered" | "hexagonal" | "oblique";
  /** In the level's own coordinates, so at (0, 0) unless it is an infinite Tiled map. */
  readonly bounds: MapBounds;
  /** The size of a cell of the map's own grid. A layer of LDtk can have another. */
  readonly tileWidth: number;
  readonly tileHeight: number;
  readonly background: string | null;
  readonly tilesets: readonly Tileset[];
  /**
   * In drawing order, the lowest first, with groups flattened. An LDtk IntGrid layer that has auto-tiles gives an
   * `intGrid` layer and then a `tiles` layer of the same name.
   */
  readonly layers: readonly MapLayer[];
  readonly properties: MapProperties;
}

export interface MapImage {
  /** The path as `LevelFiles.resolve` returned it. */
  readonly path: string;
  /** The measured size, or else the size that the editor recorded. 0 if neither is known. */
  readonly width: number;
  readonly height: number;
  /** Whether the file is missing. A warning has then been reported. */
  readonly missing: boolean;
  /** The colour that is drawn as transparent. */
  readonly transparent?: string;
}

/** Tile n of `image` is at x = margin + (n % columns) * (tileWidth + spacing), and likewise down. */
export interface Tileset {
  readonly name: string;
  /** Null when each tile has an image of its own, or when the image is built into the editor. */
  readonly image: MapImage | null;
  readonly tileWidth: number;
  readonly tileHeight: number;
  readonly columns: number;
  readonly tileCount: number;
  readonly margin: number;
  readonly spacing: number;
  /** Moves each tile as it is drawn, in a layer or as an object. It is scaled as the tile is. */
  readonly offset: MapPoint;
  /** With `grid`, a tile of a layer is drawn at the size of its cell. Absent means at its own. */
  readonly renderSize?: "grid";
  /** A tile that is drawn at another size keeps its shape, in the middle of that box. Absent means it is stretched. */
  readonly fillMode?: "preserve-aspect-fit";
  /** Tiled's `firstgid`: a cell's global id is this plus its tile id. */
  readonly firstGid?: number;
  /** By tile id, for the tiles that have data of their own in the editor. */
  readonly tiles: ReadonlyMap<number, TileInfo>;
  readonly properties: MapProperties;
}

export interface TileInfo {
  readonly kind: string | null;
  readonly properties: MapProperties;
  readonly image?: MapImage;
  /** The part of its own image that it shows, if not all. */
  readonly region?: MapBounds;
  readonly animation?: readonly { readonly tile: number; readonly milliseconds: number }[];
}

export type MapLayer = TileLayer | IntGridLayer | ObjectLayer | ImageLayer;

/** The visibility, opacity and offset of the groups around a layer are part of its own. */
export interface LayerBase {
  readonly id: string;
  readonly name: string;
  readonly visible: boolean;
  readonly opacity: number;
  /** Add this to the positions of the layer's cells and image. Objects' positions already include it. */
  readonly offset: MapPoint;
  readonly tint?: string;
  readonly properties: MapProperties;
}

/**
 * Only the cells that hold a tile, in drawing order: item i of each array is about the same tile. A cell appears more
 * than once where LDtk stacks tiles. A tile of another size than its cell shares the cell's bottom-left corner.
 */
export interface TileLayer extends LayerBase {
  readonly kind: "tiles";
  readonly cellWidth: number;
  readonly cellHeight: number;
  /** Can be negative in an infinite map, as can `rows`. */
  readonly columns: Int32Array;
  readonly rows: Int32Array;
  /** Indices into the level's `tilesets`. */
  readonly tilesets: Uint16Array;
  /** Ids within the tileset, from 0. */
  readonly tiles: Uint32Array;
  /** Bits of `TILE_FLIP`. */
  readonly flips: Uint8Array;
  /** Each tile's own opacity. Absent when all are 1. */
  readonly opacities?: Float32Array;
  /** An x and a y for each tile, by which it is drawn off its cell. Absent when all are 0. */
  readonly shifts?: Float32Array;
}

export interface IntGridLayer extends LayerBase {
  readonly kind: "intGrid";
  readonly cellWidth: number;
  readonly cellHeight: number;
  /** In cells. */
  readonly width: number;
  readonly height: number;
  /** Row by row. 0 is empty. */
  readonly cells: Int32Array;
  readonly values: readonly IntGridValue[];
}

export interface IntGridValue {
  readonly value: number;
  readonly name: string | null;
  readonly color: string;
  readonly group: string | null;
}

export interface ObjectLayer extends LayerBase {
  readonly kind: "objects";
  readonly objects: readonly MapObject[];
  /** With `index`, tile objects are drawn in this order. Absent means by the y of their pivots, the least first. */
  readonly drawOrder?: "index";
}

export interface ImageLayer extends LayerBase {
  readonly kind: "image";
  readonly image: MapImage | null;
  readonly repeatX: boolean;
  readonly repeatY: boolean;
  /** The part of the image that it shows, if not all. */
  readonly region?: MapBounds;
  /** Absent means 1. */
  readonly scale?: MapPoint;
}

/** Narrow on `kind` for its geometry. An LDtk entity is a rectangle. */
export type MapObject = MapObjectBase & MapGeometry;

interface MapObjectBase {
  /** Unique in its level: LDtk's iid, or Tiled's id as text. */
  readonly id: string;
  /** LDtk's entity identifier, or Tiled's class, inherited if need be. */
  readonly type: string | null;
  readonly name: string;
  /**
   * The top-left corner in the level, before rotation, with the pivot, a tile's alignment and the layer's offset
   * resolved, but not a tileset's `offset`. For a point, a polygon or a polyline, its origin.
   */
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
  /** Degrees clockwise, around the pivot. */
  readonly rotation: number;
  /** The object's anchor in the editor, as fractions of its width and height from the top-left corner. */
  readonly pivot: MapPoint;
  readonly visible: boolean;
  /** It is multiplied by the layer's opacity. Absent means 1. */
  readonly opacity?: number;
  /** LDtk's entity tags. */
  readonly tags?: readonly string[];
  readonly properties: MapProperties;
}

export type MapGeometry =
  | { readonly kind: "rectangle" | "ellipse" | "capsule" | "point" }
  /** `points` count from the object's x and y. */
  | { readonly kind: "polygon" | "polyline"; readonly points: readonly MapPoint[] }
  | { readonly kind: "tile"; readonly tileset: number; readonly tile: number; readonly flips: number }
  | { readonly kind: "text"; readonly text: string };

/**
 * The bounds in the world of a level that has been read. Prefer this to `level.bounds`: a Tiled world may have an old
 * size for a map, and cannot record that an infinite map extends left of or above its origin.
 */
export function boundsInWorld(level: MapLevel, { bounds }: Pick<LevelData, "bounds">): MapBounds {
  const origin = level.origin ?? level.bounds;
  return { x: origin.x + bounds.x, y: origin.y + bounds.y, width: bounds.width, height: bounds.height };
}

/** A level's object layers in the order of its file: Tiled lists the lowest first, and LDtk the topmost. */
export function objectLayersOf({ layers }: LevelData, format: "ldtk" | "tiled"): ObjectLayer[] {
  const lowestFirst = layers.filter((layer) => layer.kind === "objects");
  return format === "ldtk" ? lowestFirst.reverse() : lowestFirst;
}
