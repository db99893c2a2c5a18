import { grown } from "../../physics/grown.ts";
import type { WorldPlayer } from "../../world/player.ts";
import type { Cell, Span } from "./cell.ts";
import { Latest, type LatestMoves, Unsent } from "./latest-moves.ts";

/** A mover with one of these bits is not where its cell has told peers that it is. */
const BEHIND = Unsent.exact | Unsent.move;
const SIZE = Latest.size;

/**
 * Finds the movers near a point, for each near list in turn. A cell's movers lie all over memory, so the first search of
 * it in a send gathers their positions side by side.
 */
export class NearSearch {
  /** The slots that `collect` has found. */
  found = new Int32Array(256);

  readonly #latest: LatestMoves;
  #slots = new Int32Array(256);
  /** For each gathered mover: x and z in steps, and its slot. */
  #gathered = new Int32Array(256);
  #length = 0;
  #players: Span | null = null;

  constructor(latest: LatestMoves) {
    this.#latest = latest;
  }

  /** Where the cell's movers have been gathered. */
  moversOf(cell: Cell): Span {
    if (cell.gathered) return cell.gathered;
    const { members, movers } = cell;
    const slots = this.#scratch(movers);
    cell.listMovers(slots);
    for (let place = 0; place < movers; place++) slots[place] = members[slots[place] as number] as number;
    cell.gathered = this.#gather(movers);
    return cell.gathered;
  }

  /** Where the players' bodies have been gathered. */
  bodiesOf(players: ReadonlySet<WorldPlayer>): Span {
    if (this.#players) return this.#players;
    this.#scratch(players.size).set([...players].map(({ entity }) => entity));
    this.#players = this.#gather(players.size);
    return this.#players;
  }

  /** Appends the gathered movers within reach to the `count` in `found`, and returns the new count. All is in steps. */
  collect(span: Span, x: number, z: number, reach: number, count: number): number {
    const end = span[1];
    const most = count + (end - span[0]) / 3;
    if (this.found.length < most) this.found = grown(this.found, most);
    const gathered = this.#gathered;
    const { found } = this;
    let kept = count;
    for (let at = span[0]; at < end; at += 3) {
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
    this.#players = null;
  }

  #scratch(count: number): Int32Array {
    if (this.#slots.length < count) this.#slots = grown(this.#slots, count);
    return this.#slots;
  }

  /** Gathers those of the first `count` in `#slots` that are behind. */
  #gather(count: number): Span {
    const start = this.#length;
    if (this.#gathered.length < start + 3 * count) this.#gathered = grown(this.#gathered, start + 3 * count);
    const slots = this.#slots;
    const gathered = this.#gathered;
    const { rows, unsent } = this.#latest;
    let end = start;
    for (let place = 0; place < count; place++) {
      const slot = slots[place] as number;
      if (!((unsent[slot] as number) & BEHIND)) continue;
      gathered[end++] = rows[slot * SIZE] as number;
      gathered[end++] = rows[slot * SIZE + 2] as number;
      gathered[end++] = slot;
    }
    this.#length = end;
    return [start, end];
  }
}
