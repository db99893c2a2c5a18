import { getOrCreate } from "../../../formats/multimap.ts";
import { squareKey } from "../../../physics/grid.ts";
import { countOf, covers, keysOf, type Squares } from "./squares.ts";

/** The most cells that one item is listed in. */
export const MOST_CELLS = 64;

/** Finds the items over a square. A large item is listed in a coarser grid, so that neither it nor a lookup elsewhere costs much. */
export class SolidGrid<Item extends { readonly squares: Squares }> {
  /** By level, and then by cell. A cell of level n is 2 to the n squares wide. */
  readonly #levels: Map<number, Set<Item>>[] = [];

  add(item: Item): void {
    const { cells, keys } = this.#placeOf(item);
    for (const key of keys) getOrCreate(cells, key, () => new Set()).add(item);
  }

  delete(item: Item): void {
    const { cells, keys } = this.#placeOf(item);
    for (const key of keys) if (cells.get(key)?.delete(item) && cells.get(key)?.size === 0) cells.delete(key);
  }

  over(column: number, row: number): Item[] {
    return this.#levels
      .flatMap((cells, level) => [...(cells.get(squareKey(column >> level, row >> level)) ?? [])])
      .filter(({ squares }) => covers(squares, column, row));
  }

  #placeOf({ squares: [left, top, right, bottom] }: Item): { cells: Map<number, Set<Item>>; keys: number[] } {
    for (let level = 0; ; level++) {
      const span: Squares = [left >> level, top >> level, right >> level, bottom >> level];
      const cells = this.#levels[level] ?? new Map<number, Set<Item>>();
      this.#levels[level] = cells;
      if (countOf(span) <= MOST_CELLS) return { cells, keys: keysOf(span) };
    }
  }
}
