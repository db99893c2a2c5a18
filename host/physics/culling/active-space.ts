import { type CubeRange, cubeKey, rangeHas } from "../grid.ts";

/**
 * A set of cube ranges of any size, which can tell whether a cube is in any of them. Each range is stored once, by its
 * first corner, in a grid whose cells are at least as wide as the range. So a lookup reads eight cells of each grid.
 */
export class ActiveSpace {
  /** By level: a grid's cells are 2^level cubes wide. */
  readonly #grids = new Map<number, Map<number, Set<CubeRange>>>();

  get isEmpty(): boolean {
    return this.#grids.size === 0;
  }

  add(range: CubeRange): void {
    const level = levelOf(range);
    const grid = this.#grids.get(level) ?? new Map<number, Set<CubeRange>>();
    const key = keyOf(range, level);
    this.#grids.set(level, grid.set(key, (grid.get(key) ?? new Set<CubeRange>()).add(range)));
  }

  delete(range: CubeRange): void {
    const level = levelOf(range);
    const grid = this.#grids.get(level);
    const key = keyOf(range, level);
    const ranges = grid?.get(key);
    if (ranges?.delete(range) && ranges.size === 0) grid?.delete(key);
    if (grid?.size === 0) this.#grids.delete(level);
  }

  holds(x: number, y: number, z: number): boolean {
    for (const [level, grid] of this.#grids) {
      for (let corner = 0; corner < 8; corner++) {
        const key = cubeKey(
          (x >> level) - (corner & 1),
          (y >> level) - ((corner >> 1) & 1),
          (z >> level) - (corner >> 2),
        );
        const ranges = grid.get(key);
        if (ranges) for (const range of ranges) if (rangeHas(range, x, y, z)) return true;
      }
    }
    return false;
  }
}

/** Even levels only, which halves the grids to look in. */
function levelOf([x0, y0, z0, x1, y1, z1]: CubeRange): number {
  const level = 32 - Math.clz32(Math.max(1, x1 - x0, y1 - y0, z1 - z0));
  return level + (level % 2);
}

function keyOf(range: CubeRange, level: number): number {
  return cubeKey(range[0] >> level, range[1] >> level, range[2] >> level);
}
