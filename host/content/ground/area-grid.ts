import { addTo, getOrCreate } from "../../formats/multimap.ts";
import type { WorldRect } from "./world-layout.ts";

/** Finds items by the area of ground that they cover. It gives candidates, which the caller must test. */
export class AreaGrid<Item> {
  /** By the size of the squares, then by square. */
  readonly #grids = new Map<number, Map<number, Item[]>>();

  get isEmpty(): boolean {
    return this.#grids.size === 0;
  }

  /** Lists an item in each square of this size that its area reaches. */
  insert(item: Item, area: WorldRect, side: number): void {
    const squares = getOrCreate(this.#grids, side, () => new Map());
    for (const key of squaresOf(area, side)) addTo(squares, key, item);
  }

  /** The list of each square that the area reaches. */
  listsIn(area: WorldRect): (readonly Item[])[] {
    const lists: Item[][] = [];
    for (const [side, squares] of this.#grids) {
      for (const key of squaresOf(area, side)) lists.push(squares.get(key) ?? []);
    }
    return lists;
  }
}

/** The smallest power of two, from `least`, whose squares are so large that the area reaches at most four. */
export function sideToFit([minX, minZ, maxX, maxZ]: WorldRect, least: number): number {
  return 2 ** Math.ceil(Math.log2(Math.max(least, maxX - minX, maxZ - minZ)));
}

/** The keys of the squares that an area reaches. Far squares may share a key, which only adds candidates. */
function squaresOf([minX, minZ, maxX, maxZ]: WorldRect, side: number): number[] {
  const [left, near] = [Math.floor(minX / side), Math.floor(minZ / side)];
  const [columns, rows] = [Math.floor(maxX / side) - left, Math.floor(maxZ / side) - near];
  const keys: number[] = [];
  for (let across = 0; across <= columns; across++) {
    for (let down = 0; down <= rows; down++) keys.push((((left + across) & 0x7fff) << 15) | ((near + down) & 0x7fff));
  }
  return keys;
}
