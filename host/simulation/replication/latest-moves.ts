import { TRANSFORM_SIZE } from "../../../sdk/abi.ts";
import { grown } from "../../physics/grown.ts";
import { advanceSteadily, BASELINE_SIZE, beginBaseline } from "../../wire/baseline.ts";
import { STEPS_PER_METRE } from "../../wire/packet.ts";
import { Change, type ChangeList, MOVES } from "../../world/changes.ts";
import { AREA_STEPS, type Cell, STRAY_METRES } from "./cell.ts";

/**
 * Offsets in an entity's row. The row begins with its position in steps, which a `coded` move leaves out of date. `left` and
 * `back` are the corner of its cell's square. `near` is for the near list that is being written.
 */
export const Latest = { left: 3, back: 4, near: 5, size: 6 } as const;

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
  /** Its baseline has been advanced already, and the move's code is in the next eight bits. */
  coded: 128,
} as const;

// V8 folds a module's own constants into its code, but reads an import again at each use.
const { size: SIZE, left: LEFT, back: BACK } = Latest;
const { move: MOVE, turn: TURN, always: ALWAYS, handover: HANDOVER, coded: CODED } = Unsent;
const ROTATED = Change.rotation;
const NOT_MOVES = ~MOVES;
const STRIDE = { transform: TRANSFORM_SIZE, baseline: BASELINE_SIZE, beginBaseline } as const;
const STEPS = STEPS_PER_METRE;
const SIDE = AREA_STEPS;
/** A mover that is this far outside its square along both axes has not strayed yet. */
const MARGIN = Math.floor(STRAY_METRES * STEPS * Math.SQRT1_2);

/**
 * Where each mover is, what peers know of it, and what is unsent. All is in the order of slots, as transforms are, so that a send
 * takes in the moves in one pass over memory, without a look at any cell.
 */
export class LatestMoves {
  /** The arrays are replaced as they grow. */
  rows = new Int32Array(256 * SIZE);
  baselines = new Int32Array(256 * BASELINE_SIZE);
  unsent = new Uint16Array(256);
  /** The slots that `takeMoves` has left. */
  #others = new Int32Array(256);
  #round = 0;

  reserve(slot: number): void {
    if (slot < this.unsent.length) return;
    this.unsent = grown(this.unsent, slot + 1);
    this.rows = grown(this.rows, this.unsent.length * SIZE);
    this.baselines = grown(this.baselines, this.unsent.length * BASELINE_SIZE);
  }

  /** Takes in the changes of listed movers that have only moved, and have not strayed. Returns the other slots. */
  takeMoves({ slots, bits }: ChangeList, transforms: Float64Array, tick: number): Int32Array {
    if (this.#others.length < slots.length) this.#others = grown(this.#others, slots.length);
    this.reserve(bits.length - 1);
    const others = this.#others;
    const { rows, baselines, unsent } = this;
    let count = 0;
    // `Math.imul` and `| 0` spare V8 a check for overflow.
    for (let place = 0, end = slots.length; place < end; place++) {
      const slot = slots[place] as number;
      const changes = bits[slot] as number;
      let state = unsent[slot] as number;
      if (state === 0 || changes & NOT_MOVES) {
        others[count++] = slot;
        continue;
      }
      const at = Math.imul(slot, SIZE);
      const from = Math.imul(slot, STRIDE.transform);
      const x = stepsOf(transforms[from] as number);
      const y = stepsOf(transforms[(from + 1) | 0] as number);
      const z = stepsOf(transforms[(from + 2) | 0] as number);
      const across = (x - (rows[(at + LEFT) | 0] as number)) | 0;
      const ahead = (z - (rows[(at + BACK) | 0] as number)) | 0;
      if (across >>> 0 >= SIDE || ahead >>> 0 >= SIDE) {
        if (Math.min(across, ahead) < -MARGIN || Math.max(across, ahead) > SIDE + MARGIN) {
          others[count++] = slot;
          continue;
        }
        state |= HANDOVER;
      }
      if (changes & ROTATED) state |= MOVE | TURN;
      if (state & ALWAYS) {
        // This move is sure to be sent, so it is coded here, where memory is read in order.
        const code = advanceSteadily(baselines, Math.imul(slot, STRIDE.baseline), tick, x, y, z);
        if (code >= 0) {
          unsent[slot] = state | CODED | (code << 8);
          continue;
        }
      } else if (x !== rows[at] || y !== rows[(at + 1) | 0] || z !== rows[(at + 2) | 0]) state |= MOVE;
      rows[at] = x;
      rows[(at + 1) | 0] = y;
      rows[(at + 2) | 0] = z;
      unsent[slot] = state;
    }
    return others.subarray(0, count);
  }

  /** Returns whether the position differs from the stored one. */
  storePosition(slot: number, transforms: Float64Array): boolean {
    let hasMoved = false;
    for (let axis = 0; axis < 3; axis++) {
      const steps = stepsOf(transforms[slot * TRANSFORM_SIZE + axis] as number);
      hasMoved ||= steps !== this.rows[slot * SIZE + axis];
      this.rows[slot * SIZE + axis] = steps;
    }
    return hasMoved;
  }

  /** Sets the baseline to the current position, for peers that are sent the entity afresh. */
  resetBaseline(slot: number, transforms: Float64Array, tick: number): void {
    this.storePosition(slot, transforms);
    const { rows } = this;
    const at = slot * SIZE;
    beginBaseline(
      this.baselines,
      slot * BASELINE_SIZE,
      tick,
      rows[at] as number,
      rows[at + 1] as number,
      rows[at + 2] as number,
    );
  }

  markUnsent(cell: Cell, index: number, bits: number): void {
    const slot = cell.members[index] as number;
    const before = this.unsent[slot] as number;
    this.unsent[slot] = before | bits | Unsent.listed;
    if (bits & (Unsent.now | ALWAYS)) cell.isUrgent = true;
    if (before !== 0) return;
    cell.setMoving(index, true);
    this.rows[slot * SIZE + LEFT] = cell.area.left;
    this.rows[slot * SIZE + BACK] = cell.area.back;
  }

  /** Takes a member out of its cell's movers. */
  unlist(cell: Cell, index: number): void {
    const slot = cell.members[index] as number;
    if (this.unsent[slot] !== 0) cell.setMoving(index, false);
    this.unsent[slot] = 0;
  }

  /** A number above 0 that no row has at `Latest.near`. */
  nextRound(): number {
    if (this.#round === 2 ** 30) for (let at = Latest.near; at < this.rows.length; at += SIZE) this.rows[at] = 0;
    this.#round = (this.#round % 2 ** 30) + 1;
    return this.#round;
  }
}

/** V8 turns `Math.floor` into one instruction, and `Math.round` into several. */
function stepsOf(metres: number): number {
  return Math.floor(metres * STEPS + 0.5) | 0;
}
