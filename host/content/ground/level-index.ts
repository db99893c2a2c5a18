import { AreaGrid } from "./area-grid.ts";
import { around, type LevelOutline, rectContains, touches, type WorldRect } from "./world-layout.ts";

/** Finds levels by place, in a time that does not grow with the world. */
export class LevelIndex<Level extends LevelOutline> {
  readonly levels: readonly Level[];
  readonly #byId: ReadonlyMap<string, Level>;
  readonly #side: number;
  readonly #grid = new AreaGrid<Level>();

  constructor(levels: readonly Level[]) {
    this.levels = levels;
    this.#byId = new Map(levels.map((level) => [level.id, level]));
    // With grid squares of this size, a level covers a few on average, however the levels' sizes differ.
    const sum = levels.reduce((total, { area }) => total + Math.max(area[2] - area[0], area[3] - area[1]) ** 2, 0);
    this.#side = Math.max(1, Math.sqrt(sum / Math.max(1, levels.length)));
    for (const level of levels) this.#grid.insert(level, level.area, this.#side);
  }

  get(id: string): Level | undefined {
    return this.#byId.get(id);
  }

  /** The levels at a point: at most one, unless levels overlap. */
  at(x: number, z: number): Level[] {
    return this.touching(around(x, z, 0)).filter(({ area }) => rectContains(area, x, z));
  }

  touching(area: WorldRect): Level[] {
    const squares = ((area[2] - area[0]) / this.#side + 1) * ((area[3] - area[1]) / this.#side + 1);
    if (!(squares < this.levels.length)) return this.levels.filter((level) => touches(level.area, area));
    const found = this.#grid.listsIn(area).flat();
    return (found.length > 1 ? [...new Set(found)] : found).filter((level) => touches(level.area, area));
  }
}
