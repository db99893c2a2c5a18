import type { TileLayer } from "../levels/level-data.ts";
import { type Chunk, decodeChunk, listChunks } from "./chunks.ts";
import type { Element } from "./element.ts";
import type { Grid } from "./grid.ts";
import {
  findRange,
  flipsOf,
  GID_MASK,
  type GidRange,
  hasTile,
  type MapContext,
  reportUnknownTile,
} from "./tilesets.ts";

type Cells = Pick<TileLayer, "columns" | "rows" | "tilesets" | "tiles" | "flips">;

interface Decoded extends Chunk {
  readonly gids: Uint32Array;
}

/** The cells of a tile layer that hold a tile. The space between chunks costs nothing. */
export async function readCells(layer: Element, { grid, ranges }: MapContext): Promise<Cells> {
  const decoded: Decoded[] = [];
  let count = 0;
  for (const chunk of listChunks(layer, grid)) {
    const gids = await decodeChunk(chunk, layer);
    for (let cell = 0; cell < gids.length; cell++) if ((gids[cell] ?? 0) & GID_MASK) count++;
    if (gids.length > 0) decoded.push({ ...chunk, gids });
  }

  const cells = {
    columns: new Int32Array(count),
    rows: new Int32Array(count),
    tilesets: new Uint16Array(count),
    tiles: new Uint32Array(count),
    flips: new Uint8Array(count),
  };
  let at = 0;
  let range: GidRange | undefined;
  let hasReported = false;
  visitInDrawingOrder(decoded, grid, (gid, column, row) => {
    const id = gid & GID_MASK;
    if (!range || id < range.first || id >= range.end) range = findRange(ranges, id);
    const tile = id - (range?.first ?? 0);
    if (!range || (range.read && !hasTile(range.read.tileset, tile))) {
      const shouldReport = range ? !hasReported : !layer.document.parsing.hasErrors;
      if (shouldReport) reportUnknownTile(layer, "name", id, range);
      hasReported = true;
    }
    cells.columns[at] = column;
    cells.rows[at] = row;
    cells.tilesets[at] = range?.index ?? 0;
    cells.tiles[at] = tile;
    cells.flips[at++] = flipsOf(gid);
  });
  return cells;
}

/** Visits whole rows, across chunks that lie side by side. The order decides how tiles larger than a cell overlap. */
function visitInDrawingOrder(
  chunks: readonly Decoded[],
  { drawsLeftward, drawsUpward }: Grid,
  visit: (gid: number, column: number, row: number) => void,
): void {
  const [across, down] = [drawsLeftward ? -1 : 1, drawsUpward ? -1 : 1];
  const bands: Decoded[][] = [];
  for (const chunk of chunks.toSorted((a, b) => (a.y - b.y) * down || (a.x - b.x) * across)) {
    const band = bands.at(-1);
    if (band?.[0]?.y === chunk.y && band[0].height === chunk.height) band.push(chunk);
    else bands.push([chunk]);
  }
  for (const band of bands) {
    const height = band[0]?.height ?? 0;
    for (let line = 0; line < height; line++) {
      const row = drawsUpward ? height - 1 - line : line;
      for (const { x, y, width, gids } of band) {
        for (let step = 0; step < width; step++) {
          const column = drawsLeftward ? width - 1 - step : step;
          const gid = gids[row * width + column] ?? 0;
          if (gid & GID_MASK) visit(gid, x + column, y + row);
        }
      }
    }
  }
}
