import type { Bounds } from "../../formats/vectors.ts";
import { Terrain } from "./terrain.ts";
import type { CellArea } from "./terrain-faces.ts";
import type { LevelExtent, WorldRect } from "./world-layout.ts";

/** A kind of ground or wall. */
export interface Surface {
  readonly name: string;
  /** The y of its top. */
  readonly height: number;
  /** 0xRRGGBBAA, where no tile covers it. */
  readonly color: number;
}

/** A level's cells begin at the low corner of its area. Those at its far sides may be cut short. */
export interface LevelShape extends LevelExtent {
  readonly columns: number;
  readonly rows: number;
  readonly cellSize: number;
  /** The y of the ground's underside. */
  readonly bottom: number;
  readonly surfaces: readonly Surface[];
}

/** One level's ground and walls as a terrain, so that they collide and stop rays as any map's do. */
export class LevelTerrain extends Terrain {
  readonly shape: LevelShape;

  /** Each of `cells` is `HOLE`, or an index into the surfaces plus 1. */
  constructor(shape: LevelShape, cells: Uint8Array) {
    const { columns, rows, cellSize, surfaces: blocks } = shape;
    super({ columns, rows, cellSize, levelHeight: 1, blocks, cells, levels: cells, water: new Uint8Array() });
    this.shape = shape;
  }

  override columnAt(x: number): number {
    return (x - this.shape.area[0]) / this.shape.cellSize;
  }

  override rowAt(z: number): number {
    return (z - this.shape.area[1]) / this.shape.cellSize;
  }

  override xOf(column: number): number {
    const { area, cellSize } = this.shape;
    return Math.min(area[2], area[0] + column * cellSize);
  }

  override zOf(row: number): number {
    const { area, cellSize } = this.shape;
    return Math.min(area[3], area[1] + row * cellSize);
  }

  areaOf({ column, row, endColumn, endRow }: CellArea): WorldRect {
    const { area, columns, rows } = this.shape;
    // Adding up cells can fall short of the border by rounding, and so miss the level beside it.
    const [maxX, maxZ] = [
      endColumn < columns ? this.xOf(endColumn) : area[2],
      endRow < rows ? this.zOf(endRow) : area[3],
    ];
    return [this.xOf(column), this.zOf(row), maxX, maxZ];
  }

  override yOf(level: number): number {
    return this.shape.surfaces[level - 1]?.height ?? 0;
  }

  override get bottom(): number {
    return this.shape.bottom;
  }

  override measure(): Bounds {
    const { area, bottom, surfaces } = this.shape;
    return {
      min: [area[0], bottom, area[1]],
      max: [area[2], Math.max(bottom, ...surfaces.map(({ height }) => height)), area[3]],
    };
  }
}
