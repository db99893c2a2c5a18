import { TRANSFORM_SIZE } from "../../../sdk/abi.ts";
import { grown } from "../../physics/grown.ts";
import { STEPS_PER_METRE } from "../../wire/packet.ts";
import { Change, type ChangeList, MOVES } from "../../world/changes.ts";
import { AREA_STEPS, type Cell } from "./cell.ts";

/**
 * Offsets in an entity's row, after its current position in steps. `left` and `back` are the corner of its cell's square.
 * `near` is for the near list that is being written.
 */
export const Latest = { unsent: 3, left: 4, back: 5, near: 6, size: 7 } as const;

/** The parts of an entity's movement that peers have not been sent yet, as bits. */
export const Unsent = {
  /** The entity is one of its cell's movers. It stays one until a turn of the cell finds it at rest. */
  listed: 1,
  /** Peers have only been sent its position roughly. */
  exact: 2,
  move: 4,
  turn: 8,
  /** The entity belongs in another cell. */
  handover: 16,
  /** The move cannot wait for the cell's turn. */
  now: 32,
  /** It is in every send, even if it has not moved. */
  always: 64,
} as const;

const { size: SIZE, unsent: UNSENT, left: LEFT, back: BACK } = Latest;
const { move: MOVE, turn: TURN } = Unsent;

/**
 * Where each mover is, and what of that is unsent. The rows are in the order of slots, as transforms are, so that a send
 * takes in the moves in one pass over memory, without a look at any cell.
 */
export class LatestMoves {
  /** The array is replaced as it grows. */
  rows = new Int32Array(256 * Latest.size);
  /** The slots that `takeMoves` has left. */
  #others = new Int32Array(256);
  #round = 0;

  reserve(slot: number): void {
    if (slot * Latest.size >= this.rows.length) this.rows = grown(this.rows, (slot + 1) * Latest.size);
  }

  /** Takes in the changes of listed movers that have only moved within their squares. Returns the other slots. */
  takeMoves({ slots, bits }: ChangeList, transforms: Float64Array): Int32Array {
    if (this.#others.length < slots.length) this.#others = grown(this.#others, slots.length);
    this.reserve(bits.length);
    const others = this.#others;
    const { rows } = this;
    // V8 reads an import again at each use, so the loop has its own copies.
    const [transformSize, areaSteps, notMoves, rotation] = [
      TRANSFORM_SIZE | 0,
      AREA_STEPS | 0,
      ~MOVES,
      Change.rotation | 0,
    ];
    const steps = +STEPS_PER_METRE;
    let count = 0;
    for (let place = 0; place < slots.length; place++) {
      const slot = slots[place] as number;
      const changes = bits[slot] as number;
      const at = slot * SIZE;
      const from = slot * transformSize;
      let unsent = rows[at + UNSENT] as number;
      const x = Math.floor((transforms[from] as number) * steps + 0.5) | 0;
      const y = Math.floor((transforms[from + 1] as number) * steps + 0.5) | 0;
      const z = Math.floor((transforms[from + 2] as number) * steps + 0.5) | 0;
      const isInside =
        (x - (rows[at + LEFT] as number)) >>> 0 < areaSteps && (z - (rows[at + BACK] as number)) >>> 0 < areaSteps;
      if (unsent === 0 || changes & notMoves || !isInside) {
        others[count++] = slot;
        continue;
      }
      if (changes & rotation) unsent |= MOVE | TURN;
      if (x !== rows[at] || y !== rows[at + 1] || z !== rows[at + 2]) unsent |= MOVE;
      rows[at] = x;
      rows[at + 1] = y;
      rows[at + 2] = z;
      rows[at + UNSENT] = unsent;
    }
    return others.subarray(0, count);
  }

  /** Returns whether the position differs from the stored one. */
  storePosition(slot: number, transforms: Float64Array): boolean {
    let hasMoved = false;
    for (let axis = 0; axis < 3; axis++) {
      // V8 turns `Math.floor` into one instruction, and `Math.round` into several.
      const steps = Math.floor((transforms[slot * TRANSFORM_SIZE + axis] as number) * STEPS_PER_METRE + 0.5) | 0;
      hasMoved ||= steps !== this.rows[slot * SIZE + axis];
      this.rows[slot * SIZE + axis] = steps;
    }
    return hasMoved;
  }

  unsentOf(slot: number): number {
    return this.rows[slot * SIZE + UNSENT] as number;
  }

  markUnsent(cell: Cell, index: number, bits: number): void {
    const { rows } = this;
    const at = (cell.members[index] as number) * SIZE;
    const before = rows[at + UNSENT] as number;
    rows[at + UNSENT] = before | bits | Unsent.listed;
    if (bits & (Unsent.now | Unsent.always)) cell.isUrgent = true;
    if (before !== 0) return;
    cell.setMoving(index, true);
    rows[at + LEFT] = cell.area.left;
    rows[at + BACK] = cell.area.back;
  }

  /** Takes a member out of its cell's movers. */
  unlist(cell: Cell, index: number): void {
    const at = (cell.members[index] as number) * SIZE + UNSENT;
    if (this.rows[at] !== 0) cell.setMoving(index, false);
    this.rows[at] = 0;
  }

  /** A number above 0 that no row has at `Latest.near`. */
  nextRound(): number {
    if (this.#round === 2 ** 30) for (let at = Latest.near; at < this.rows.length; at += SIZE) this.rows[at] = 0;
    this.#round = (this.#round % 2 ** 30) + 1;
    return this.#round;
  }
}
