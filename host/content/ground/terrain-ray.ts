import type { Vec3 } from "../../formats/vectors.ts";
import type { Terrain } from "./terrain.ts";

export interface TerrainHit {
  readonly distance: number;
  readonly normal: Vec3;
  /** An index into the grid's arrays. */
  readonly cell: number;
}

/** In metres. A ray that starts less than this below the surface counts as starting on it. */
const SKIN = 1e-6;

/** Where a ray first meets the ground, by walking the cells below it. One that begins inside hits at once. */
export function castTerrainRay(terrain: Terrain, origin: Vec3, direction: Vec3, length: number): TerrainHit | null {
  const { columns, rows, cellSize, cells, levels } = terrain.grid;
  const across = new AxisWalk(terrain.columnAt(origin[0]), direction[0] / cellSize, columns);
  const down = new AxisWalk(terrain.rowAt(origin[2]), direction[2] / cellSize, rows);
  let distance = Math.max(0, across.enters, down.enters);
  const end = Math.min(length, across.leaves, down.leaves);
  if (!(distance <= end)) return null;
  across.begin(distance);
  down.begin(distance);
  let crossed = distance === 0 ? null : distance === across.enters ? across : down;
  const [y, rise] = [origin[1], direction[1]];
  while (distance <= end && across.isInside && down.isInside) {
    const cell = down.index * columns + across.index;
    const next = across.next < down.next ? across : down;
    if (cells[cell]) {
      const [top, bottom, here] = [terrain.yOf(levels[cell] as number), terrain.bottom, y + rise * distance];
      if (here < top - SKIN && here > bottom) {
        const back = crossed ? -Math.sign(crossed.speed) : 0;
        return { distance, normal: crossed === across ? [back, 0, 0] : [0, crossed ? 0 : 1, back], cell };
      }
      const faces = here > bottom ? rise < 0 : rise > 0;
      const reached = Math.max(distance, ((rise < 0 ? top : bottom) - y) / rise);
      if (faces && reached <= Math.min(end, next.next))
        return { distance: reached, normal: [0, -Math.sign(rise), 0], cell };
    }
    [distance, crossed] = [next.next, next];
    next.index += Math.sign(next.speed);
    if (distance === Infinity) break;
  }
  return null;
}

/** A ray's progress along one axis of the grid. `start` is in cells, and `speed` in cells per metre of the ray. */
class AxisWalk {
  readonly speed: number;
  /** The distances along the ray at which it enters and leaves the map. */
  readonly enters: number;
  readonly leaves: number;
  index = 0;
  readonly #start: number;
  readonly #count: number;

  constructor(start: number, speed: number, count: number) {
    this.#start = start;
    this.#count = count;
    this.speed = speed;
    const still = start >= 0 && start <= count ? [-Infinity, Infinity] : [Infinity];
    const ends = speed === 0 ? still : [-start / speed, (count - start) / speed];
    this.enters = Math.min(...ends);
    this.leaves = speed === 0 && still.length === 1 ? -Infinity : Math.max(...ends);
  }

  get isInside(): boolean {
    return this.index >= 0 && this.index < this.#count;
  }

  /** The distance at which the ray leaves the current cell. */
  get next(): number {
    return this.speed === 0 ? Infinity : (this.index + Number(this.speed > 0) - this.#start) / this.speed;
  }

  begin(distance: number): void {
    this.index = Math.max(0, Math.min(this.#count - 1, Math.floor(this.#start + this.speed * distance)));
  }
}
