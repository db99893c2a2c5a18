import type { BakedLevel, LevelTiles } from "../../../content/ground/baked-level.ts";
import { TINY } from "../../../content/ground/exposed-faces.ts";
import type { LevelTerrain } from "../../../content/ground/level-terrain.ts";
import type { CellArea } from "../../../content/ground/terrain-faces.ts";
import { touches, type WorldRect } from "../../../content/ground/world-layout.ts";
import { addTo } from "../../../formats/multimap.ts";
import { PlacedTile } from "./placed-tile.ts";
import { gridKey, intersection, squaresUnder } from "./tile-projector.ts";

export const CHUNK_CELLS = 32;

/** A loaded level's tiles, sorted by the chunks that they lie in. */
export class LevelPicture {
  readonly terrain: LevelTerrain;
  /** The bounds of the level and of the tiles that hang over its border. */
  readonly reach: WorldRect;
  readonly #tiles: LevelTiles;
  /** The tiles that lie wholly in one chunk, by its `gridKey`. */
  readonly #inChunks = new Map<number, number[]>();
  /** The tiles that cross a chunk's border, each with its area in the world. */
  readonly #spanning: { readonly tile: number; readonly area: WorldRect }[] = [];

  constructor(level: BakedLevel) {
    this.terrain = level.terrain;
    this.#tiles = level.readTiles();
    const { area: own, cellSize } = level.terrain.shape;
    let reach = own;
    for (let tile = 0; tile < this.#tiles.xs.length; tile++) {
      const { area: local, stamp } = new PlacedTile(this.#tiles, tile, [0, 0]);
      const whole: WorldRect = [local[0] + own[0], local[1] + own[1], local[2] + own[0], local[3] + own[1]];
      const inside = intersection(whole, own);
      const overhangs = inside.some((side, at) => Math.abs(side - (whole[at] as number)) > TINY);
      const [column, row, endColumn, endRow] = squaresUnder(local, cellSize * CHUNK_CELLS);
      if (overhangs || endColumn - column > 1 || endRow - row > 1) {
        const area = stamp.clipped ? inside : whole;
        this.#spanning.push({ tile, area });
        if (!stamp.clipped) reach = union(reach, area);
      } else addTo(this.#inChunks, gridKey(column, row), tile);
    }
    this.reach = reach;
  }

  /**
   * The tiles of one chunk in drawing order, relative to the level's minimum corner. A tile that hangs over from
   * another level goes on this level's layer of the same name, or on top if there is none.
   */
  tilesOn(cells: CellArea, area: WorldRect, others: readonly LevelPicture[]): PlacedTile[] {
    const [x, z] = this.terrain.shape.area;
    const own = [
      ...(this.#inChunks.get(gridKey(cells.column / CHUNK_CELLS, cells.row / CHUNK_CELLS)) ?? []),
      ...this.#spanningIn(area),
    ];
    const all = own.map((tile) => ({ order: tile, placed: new PlacedTile(this.#tiles, tile, [0, 0]) }));
    const ends = new Map(this.#tiles.layers.map(({ name, end }) => [name, end]));
    for (const other of others) {
      const [fromX, fromZ] = other.terrain.shape.area;
      for (const tile of other.#spanningIn(area)) {
        const layer = other.#tiles.layers.find(({ end }) => tile < end);
        const order = (ends.get(layer?.name ?? "") ?? this.#tiles.xs.length + 1) - 0.5;
        all.push({ order, placed: new PlacedTile(other.#tiles, tile, [fromX - x, fromZ - z]) });
      }
    }
    return all.sort((a, b) => a.order - b.order).map(({ placed }) => placed);
  }

  #spanningIn([minX, minZ, maxX, maxZ]: WorldRect): number[] {
    const inside: WorldRect = [minX + TINY, minZ + TINY, maxX - TINY, maxZ - TINY];
    return this.#spanning.filter(({ area }) => touches(area, inside)).map(({ tile }) => tile);
  }
}

function union(a: WorldRect, b: WorldRect): WorldRect {
  return [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[2], b[2]), Math.max(a[3], b[3])];
}
