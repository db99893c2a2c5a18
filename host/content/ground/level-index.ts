import { addTo } from "../../formats/multimap.ts";
import { around, type LevelOutline, rectContains, squareHash, touches, type WorldRect } from "./world-layout.ts";

/** Finds levels by place, in a time that does not grow with the world. */
export class LevelIndex<Level extends LevelOutline> {
  readonly levels: readonly Level[];
  readonly #byId: ReadonlyMap<string, Level>;
  readonly #side: number;
  readonly #squares = new Map<number, Level[]>();

  constructor(levels: readonly Level[]) {
    this.levels = levels;
    this.#byId = new Map(levels.map((level) => [level.id, level]));
    // With grid squares of this size, a level covers a few on average, however the levels' sizes differ.
    const sum = levels.reduce((total, { area }) => total + Math.max(area[2] - area[0], area[3] - area[1]) ** 2, 0);
    this.#side = Math.max(1, Math.sqrt(sum / Math.max(1, levels.length)));
    for (const level of levels) for (const key of this.#keysOf(level.area)) addTo(this.#squares, key, level);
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
    const found = this.#keysOf(area).flatMap((key) => this.#squares.get(key) ?? []);
    return (found.length > 1 ? [...new Set(found)] : found).filter((level) => touches(level.area, area));
  }

  #keysOf([minX, minZ, maxX, maxZ]: WorldRect): number[] {
    const side = this.#side;
    const [left, near] = [Math.floor(minX / side), Math.floor(minZ / side)];
    const [columns, rows] = [Math.floor(maxX / side) - left, Math.floor(maxZ / side) - near];
    const keys: number[] = [];
    for (let across = 0; across <= columns; across++) {
      for (let down = 0; down <= rows; down++) keys.push(squareHash(left + across, near + down));
    }
    return keys;
  }
}
