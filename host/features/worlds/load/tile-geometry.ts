// Where Tiled draws a tile, in a level's pixels.
import { type MapImage, type MapObject, TILE_FLIP, type Tileset } from "../../../formats/levels/level-data.ts";
import type { MapBounds } from "../../../formats/levels/world-data.ts";

type Size = Pick<MapBounds, "width" | "height">;

/** A tile's image, and the tile's rectangle in that image. */
export function sourceOf(tileset: Tileset, tile: number): MapBounds & { readonly image: MapImage | null } {
  const { image, tiles, margin, spacing, tileWidth, tileHeight } = tileset;
  const { image: own, region } = tiles.get(tile) ?? {};
  if (own)
    return { image: own, x: 0, y: 0, width: own.width || tileWidth, height: own.height || tileHeight, ...region };
  const columns = Math.max(1, tileset.columns);
  const [across, down] = [tile % columns, Math.floor(tile / columns)];
  const [x, y] = [margin + across * (tileWidth + spacing), margin + down * (tileHeight + spacing)];
  return { image, x, y, width: tileWidth, height: tileHeight };
}

/** What a tile covers when it is drawn into a box of this size, from the box's top-left corner. */
export function drawnBox(tileset: Tileset, tile: number, flips: number, box: Size): MapBounds {
  const source = sourceOf(tileset, tile);
  let [scaleX, scaleY] = [box.width / (source.width || 1), box.height / (source.height || 1)];
  if (tileset.fillMode) scaleX = scaleY = Math.min(scaleX, scaleY);
  const sides = [source.width * scaleX, source.height * scaleY] as const;
  // A tile that is flipped diagonally keeps the box's bottom-left corner.
  const isSwapped = (flips & TILE_FLIP.diagonal) !== 0;
  const shift = isSwapped ? (box.height - box.width) / 2 : 0;
  const [width, height] = isSwapped ? [sides[1], sides[0]] : sides;
  return {
    x: (box.width - width) / 2 + shift + tileset.offset.x * scaleX,
    y: (box.height - height) / 2 + shift + tileset.offset.y * scaleY,
    width,
    height,
  };
}

/** Converts a point to the level's pixels. The point is relative to the object's `x` and `y`, before rotation. */
export function levelPointOf(object: MapObject, x: number, y: number): [x: number, y: number] {
  const turn = (object.rotation * Math.PI) / 180;
  const [pivotX, pivotY] = [object.pivot.x * object.width, object.pivot.y * object.height];
  return [
    object.x + pivotX + (x - pivotX) * Math.cos(turn) - (y - pivotY) * Math.sin(turn),
    object.y + pivotY + (x - pivotX) * Math.sin(turn) + (y - pivotY) * Math.cos(turn),
  ];
}
