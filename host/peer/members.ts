import type { Vec3 } from "../../sdk/vectors.ts";
import { ageOf, deltasBy, expected } from "../wire/baseline.ts";
import { STEPS_PER_METRE } from "../wire/packet.ts";
import type { Extrapolation } from "./interpolation.ts";
import type { MirroredEntity } from "./read-fields.ts";

/** The protocol's state for one entity in a peer's cells. */
export interface CellMember {
  readonly entity: MirroredEntity;
  /** False when this peer does not have the archetype. It still holds its index in the cell. */
  readonly known: boolean;
  /** How many cells hold it. Within a packet it may enter the next before it leaves the last. */
  cells: number;
  despawned: boolean;
  /** The set of the held cell that it is in. Null again once it enters a cell. */
  heldIn: Set<CellMember> | null;
  /** The baseline for the moves that its cell sends. */
  baseline: number[];
  /** The number of the last packet in which its cell updated it. */
  updatedIn: number;
  /** The baseline for its moves while it is in this peer's near list. */
  nearBaseline: number[] | null;
  extrapolation: Extrapolation | null;
}

export function blankBaseline(): number[] {
  return [0, 0, 0, 0, 0, 0, 0, 0];
}

export function positionOf(baseline: readonly number[]): Vec3 {
  return [
    (baseline[0] as number) / STEPS_PER_METRE,
    (baseline[1] as number) / STEPS_PER_METRE,
    (baseline[2] as number) / STEPS_PER_METRE,
  ];
}

/** The position `ticks` after the entity's last update, if it keeps its velocity. Null when that is unknown. */
export function extrapolate(baseline: number[], tick: number, ticks: number): Extrapolation | null {
  const until = tick - ageOf(baseline, 0, tick) + ticks;
  const deltas = deltasBy(baseline, 0, until);
  if (deltas === 0) return null;
  const metres = (axis: number): number => expected(baseline, 0, axis, deltas) / STEPS_PER_METRE;
  return { until, position: [metres(0), metres(1), metres(2)] };
}
