// The state for sending an entity's moves, as one row of numbers. A cell and a near list each keep their members' rows
// side by side, so that a block of moves is written in one pass over memory.
import { TRANSFORM_SIZE } from "../../../sdk/abi.ts";
import { Baseline } from "../../wire/baseline.ts";
import { STEPS_PER_METRE } from "../../wire/packet.ts";

/** Offsets in a row, after the baseline that peers know. `now` is the current position, in steps. */
export const MoverRow = {
  now: Baseline.size,
  unsent: Baseline.size + 3,
  payer: Baseline.size + 4,
  size: Baseline.size + 5,
} as const;

/** The parts of an entity's movement that peers have not been sent yet, as bits. */
export const Unsent = {
  /** The entity is in its cell's `moving`. With no other bit, it has stopped, and its exact position is unsent. */
  listed: 1,
  move: 2,
  turn: 4,
  /** The entity belongs in another cell. */
  handover: 8,
  /** The move cannot wait for the cell's turn. */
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
