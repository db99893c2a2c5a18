// What is kept for sending an entity's moves, as one row of numbers. A cell has its members' rows side by side, and so has a
// near list, so that a block of moves is written in one sweep of memory.
import { TRANSFORM_SIZE } from "../../../sdk/abi.ts";
import { Baseline } from "../../wire/baseline.ts";
import { STEPS_PER_METRE } from "../../wire/packet.ts";

/** A row begins with the baseline that peers know. `now` is where it is, in steps; `payer` who pays for it. */
export const MoverRow = {
  now: Baseline.size,
  unsent: Baseline.size + 3,
  payer: Baseline.size + 4,
  size: Baseline.size + 5,
} as const;

/** What peers have yet to hear of its movement, as bits. */
export const Unsent = {
  /** It is in its cell's `moving`. With no other bit, it has stopped, and is owed its exact place. */
  listed: 1,
  move: 2,
  turn: 4,
  /** It belongs in another cell. */
  handover: 8,
  /** It cannot wait for the cell's turn. */
  now: 16,
} as const;

/** V8 turns `Math.floor` into one instruction, and `Math.round` into several. */
export function stepsOf(metres: number): number {
  return Math.floor(metres * STEPS_PER_METRE + 0.5) | 0;
}

export function storePosition(rows: Int32Array, at: number, transforms: Float64Array, slot: number): void {
  for (let axis = 0; axis < 3; axis++)
    rows[at + MoverRow.now + axis] = stepsOf(transforms[slot * TRANSFORM_SIZE + axis] as number);
}

// A plain loop: for so few numbers it is quicker than copyWithin.
export function copyRow(from: Int32Array, index: number, to: Int32Array, there: number): void {
  for (let part = 0; part < MoverRow.size; part++)
    to[there * MoverRow.size + part] = from[index * MoverRow.size + part] as number;
}
