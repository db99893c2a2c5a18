import type { Terrain } from "../../../content/ground/terrain.ts";
import { MAP_LIMITS } from "../../../features/maps/file/map-limits.ts";
import { type Draft, ensureBlock, include } from "./draft.ts";
import type { Point } from "./items.ts";
import { type GridLayer, LAYERS, withRows } from "./terrain-rows.ts";

export type Paint =
  /** A null block is a hole. */
  | { readonly does: "block"; readonly block: string | null }
  | { readonly does: "raise" | "lower" | "level" | "pond" | "flood" | "drain" };

export interface Brush {
  /** In cells, across. */
  readonly size: number;
  /** What `level`, `pond` and `flood` go to. */
  readonly level: number;
}

/** One drag of a brush, which is one step of the history. It paints each cell once, straight into the grid. */
export class Stroke {
  readonly #draft: Draft;
  readonly #terrain: Terrain;
  readonly #does: Paint["does"];
  readonly #block: number;
  readonly #brush: Brush;
  readonly #painted: Uint8Array;
  readonly #rows = { cells: new Set<number>(), levels: new Set<number>(), water: new Set<number>() };
  #last: Point | undefined;

  /** Undefined when there is no terrain, or no room in its legend. */
  static begin(draft: Draft, paint: Paint, brush: Brush): Stroke | undefined {
    const block = draft.terrain && paint.does === "block" ? ensureBlock(draft, paint.block) : 0;
    return draft.terrain && block !== undefined ? new Stroke(draft, draft.terrain, paint, block, brush) : undefined;
  }

  private constructor(draft: Draft, terrain: Terrain, { does }: Paint, block: number, brush: Brush) {
    this.#draft = draft;
    this.#terrain = terrain;
    this.#does = does;
    this.#block = block;
    this.#brush = brush;
    this.#painted = new Uint8Array(terrain.grid.cells.length);
  }

  /** Paints all the way from the last point, so that a quick hand leaves no gaps. */
  move([x, z]: Point): void {
    const { columns, rows, cellSize } = this.#terrain.grid;
    const [fromX, fromZ] = this.#last ?? [x, z];
    this.#last = [x, z];
    const steps = Math.ceil(Math.hypot(x - fromX, z - fromZ) / (cellSize * Math.max(0.5, this.#brush.size / 8))) || 1;
    const area = { column: columns, row: rows, endColumn: 0, endRow: 0 };
    for (let step = 1; step <= steps; step++) {
      const at: Point = [fromX + ((x - fromX) * step) / steps, fromZ + ((z - fromZ) * step) / steps];
      for (const { row, column: first, endColumn } of brushSpans(this.#terrain, at, this.#brush.size)) {
        for (let column = first; column < endColumn; column++) {
          if (this.#painted[row * columns + column]) continue;
          this.#paint(row * columns + column, row);
          include(area, column, row);
        }
      }
    }
    if (area.endRow > 0) this.#draft.listener.painted(area);
  }

  end(keeps = true): void {
    const draft = this.#draft;
    const layers = LAYERS.filter((layer) => this.#rows[layer].size > 0);
    const { grid } = this.#terrain;
    draft.set(
      layers.reduce((map, layer) => withRows(map, grid, draft.legend, layer, this.#rows[layer]), draft.map),
      true,
    );
    if (keeps && layers.length > 0) draft.commit();
    else draft.cancel();
  }

  #paint(cell: number, row: number): void {
    const { grid } = this.#terrain;
    const [does, { level }, ground] = [this.#does, this.#brush, grid.levels[cell] as number];
    const put = (layer: GridLayer, value: number) => {
      if (grid[layer][cell] !== value) this.#rows[layer].add(row);
      grid[layer][cell] = value;
    };
    this.#painted[cell] = 1;
    if (does === "block") put("cells", this.#block);
    else if (does === "raise") put("levels", Math.min(MAP_LIMITS.highestLevel, ground + 1));
    else if (does === "lower") put("levels", Math.max(0, ground - 1));
    else if (does === "level") put("levels", level);
    else if (does === "drain") put("water", 0);
    else if (does === "flood") put("water", level > ground ? level : 0);
    else {
      put("water", Math.max(1, level));
      put("levels", Math.min(ground, Math.max(0, level - 1)));
    }
  }
}

/** The cells of the map under a round brush, row by row. */
export function brushSpans({ grid }: Terrain, [x, z]: Point, size: number) {
  const left = Math.round(x / grid.cellSize + (grid.columns - size) / 2 - 1e-9);
  const top = Math.round(z / grid.cellSize + (grid.rows - size) / 2 - 1e-9);
  const spans = Array.from({ length: size }, (_, down) => {
    const inset = Math.round(size / 2 - Math.sqrt((size / 2) ** 2 - (down + 0.5 - size / 2) ** 2));
    const [column, endColumn] = [Math.max(0, left + inset), Math.min(grid.columns, left + size - inset)];
    return { row: top + down, column, endColumn };
  });
  return spans.filter(({ row, column, endColumn }) => row >= 0 && row < grid.rows && column < endColumn);
}
