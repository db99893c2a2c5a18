import type { TileLayer, Tileset } from "../levels/level-data.ts";
import type { MapPoint } from "../levels/world-data.ts";
import type { LdtkNode } from "./ldtk-node.ts";

type Tiles = Pick<TileLayer, "columns" | "rows" | "tiles" | "flips" | "opacities" | "shifts">;

/** LDtk places each tile by its pixel, which a rule can move off the grid. That remainder becomes its shift. */
export function readLdtkTiles(list: LdtkNode, grid: number, tileset: Tileset, pivot: MapPoint): Tiles {
  const count = list.list().length;
  const [columns, rows] = [new Int32Array(count), new Int32Array(count)];
  const [tiles, flips] = [new Uint32Array(count), new Uint8Array(count)];
  const [opacities, shifts] = [new Float32Array(count), new Float32Array(2 * count)];
  const slack = grid - tileset.tileWidth;
  for (let index = 0; index < count; index++) {
    const tile = list.item(index);
    const { x, y } = tile.at("px").point();
    const [column, row] = [Math.round(x / grid), Math.round(y / grid)];
    const id = tile.at("t");
    columns[index] = column;
    rows[index] = row;
    tiles[index] = id.isAbsent ? tileAt(tile.at("src").point(), tileset) : id.whole();
    flips[index] = tile.at("f").whole(0) & 3;
    opacities[index] = tile.at("a").number(1, 0);
    shifts[2 * index] = x - column * grid + pivot.x * slack;
    shifts[2 * index + 1] = y - row * grid + (pivot.y - 1) * slack;
  }
  return {
    columns,
    rows,
    tiles,
    flips,
    ...(opacities.some((opacity) => opacity !== 1) && { opacities }),
    ...(shifts.some((shift) => shift !== 0) && { shifts }),
  };
}

/** An IntGrid layer's `count` cells. */
export function readIntGrid(layer: LdtkNode, count: number): Int32Array {
  const cells = new Int32Array(count);
  const csv = layer.at("intGridCsv");
  const values = csv.list();
  if (values.length > 0 && values.length !== count) csv.refuse(`a list of ${count} values, one for each cell`);
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    cells[index] = typeof value === "number" && (value | 0) === value ? value : csv.item(index).whole();
  }
  if (values.length > 0) return cells;
  // The form of 0.9 and earlier lists only the cells that are set, and counts their values from 0.
  for (const cell of layer.at("intGrid").items()) {
    const index = cell.at("coordId").whole();
    if (index < count) cells[index] = cell.at("v").whole(undefined, -1) + 1;
  }
  return cells;
}

function tileAt({ x, y }: MapPoint, { margin, spacing, tileWidth, columns }: Tileset): number {
  const cell = (pixel: number) => Math.max(0, Math.floor((pixel - margin) / (tileWidth + spacing)));
  return cell(y) * columns + cell(x);
}
