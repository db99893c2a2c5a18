import { Area, Cell, type CellViewer, EVERYWHERE, PRIVATE } from "./cell.ts";

/** The areas that have a cell or a viewer, and their cells. */
export class CellGrid {
  readonly #areas = new Map<number | string, Area>();
  readonly #private = new Set<Area>();
  readonly #freeIds: number[] = [];
  #nextId = 0;

  /** A square of the grid, or `EVERYWHERE`. */
  at(key: number): Area {
    return this.#areas.get(key) ?? this.#create(key, key, null);
  }

  find(key: number): Area | undefined {
    return this.#areas.get(key);
  }

  privateTo(audience: readonly string[], viewers: Iterable<CellViewer>): Area {
    const name = JSON.stringify(audience);
    const known = this.#areas.get(name);
    if (known) return known;
    const area = this.#create(name, PRIVATE, audience);
    this.#private.add(area);
    for (const viewer of viewers) if (viewer.inSync && audience.includes(viewer.player.id)) viewer.see(area);
    return area;
  }

  /** The areas that a player sees from anywhere. */
  placeless(playerId: string): Area[] {
    return [this.at(EVERYWHERE), ...[...this.#private].filter(({ audience }) => audience?.includes(playerId))];
  }

  /** A cell of this payer's that has room for a member of this weight. */
  cellFor(area: Area, payer: number, weight: number): Cell {
    if (area.latest?.takes(payer, weight)) return area.latest;
    for (const cell of area.cells) {
      if (!cell.takes(payer, weight)) continue;
      area.latest = cell;
      return cell;
    }
    const cell = new Cell(this.#freeIds.pop() ?? this.#nextId++, area, payer);
    area.cells.add(cell);
    area.latest = cell;
    // A new cell is empty, so the area's viewers can follow it without a snapshot.
    for (const viewer of area.viewers) cell.viewers.add(viewer);
    return cell;
  }

  /** Call after a send, so that no packet uses one id for two cells. */
  discardIfUnused(cell: Cell): void {
    const { area } = cell;
    if (cell.size > 0 || cell.waiters > 0 || !area.cells.delete(cell)) return;
    if (area.latest === cell) area.latest = undefined;
    cell.viewers.clear();
    this.#freeIds.push(cell.id);
    this.discardAreaIfUnused(area);
  }

  discardAreaIfUnused(area: Area): void {
    if (area.cells.size > 0 || (area.viewers.size > 0 && !area.audience)) return;
    for (const viewer of area.viewers) viewer.areas.delete(area);
    this.#areas.delete(area.audience ? JSON.stringify(area.audience) : area.key);
    this.#private.delete(area);
  }

  #create(name: number | string, key: number, audience: readonly string[] | null): Area {
    const area = new Area(key, audience);
    this.#areas.set(name, area);
    return area;
  }
}
