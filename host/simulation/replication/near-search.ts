import { grown } from "../../physics/grown.ts";
import type { Cell } from "./cell.ts";
import { Latest, type LatestMoves, Unsent } from "./latest-moves.ts";

/** A mover with one of these bits is not where its cell has told peers that it is. */
export const BEHIND = Unsent.exact | Unsent.move;

/**
 * Finds the movers near a point, for each near list in turn. A cell's movers lie all over memory, so the first search of
 * it in a send gathers their positions side by side.
 */
export class NearSearch {
  /** The slots that `collect` has found. */
  found = new Int32Array(256);

  readonly #latest: LatestMoves;
  #indices = new Int32Array(256);
  /** For each gathered mover: x and z in steps, and its slot. */
  #gathered = new Int32Array(256);
  #length = 0;

  constructor(latest: LatestMoves) {
    this.#latest = latest;
  }

  /** Makes room in `found`, and returns it. */
  reserve(slots: number): Int32Array {
    if (this.found.length < slots) this.found = grown(this.found, slots);
    return this.found;
  }

  /** Appends the cell's near movers that are `BEHIND` to the `count` in `found`. Returns the new count. All is in steps. */
  collect(cell: Cell, x: number, z: number, reach: number, count: number): number {
    cell.gathered ??= [this.#length, this.#gather(cell)];
    const gathered = this.#gathered;
    const { found } = this;
    let kept = count;
    for (let at = cell.gathered[0], end = cell.gathered[1]; at < end; at += 3) {
      const across = (gathered[at] as number) - x;
      const ahead = (gathered[at + 1] as number) - z;
      // There is no branch, since the processor could not predict it.
      found[kept] = gathered[at + 2] as number;
      kept += +(across * across + ahead * ahead <= reach * reach);
    }
    return kept;
  }

  endSend(): void {
    this.#length = 0;
  }

  #gather(cell: Cell): number {
    let length = this.#length;
    if (this.#indices.length < cell.movers) this.#indices = grown(this.#indices, cell.movers);
    if (this.#gathered.length < length + 3 * cell.movers)
      this.#gathered = grown(this.#gathered, length + 3 * cell.movers);
    const indices = this.#indices;
    const gathered = this.#gathered;
    const { rows, unsent } = this.#latest;
    const { members } = cell;
    const size = Latest.size | 0;
    const behind = BEHIND | 0;
    for (let place = 0, count = cell.listMovers(indices); place < count; place++) {
      const slot = members[indices[place] as number] as number;
      if (!((unsent[slot] as number) & behind)) continue;
      gathered[length++] = rows[slot * size] as number;
      gathered[length++] = rows[slot * size + 2] as number;
      gathered[length++] = slot;
    }
    this.#length = length;
    return length;
  }
}
