import type { Vec3 } from "../../sdk/vectors.ts";
import { ageOf, deltasBy, expected } from "../wire/baseline.ts";
import { STEPS_PER_METRE } from "../wire/packet.ts";
import type { Coast } from "./interpolation.ts";
import type { MirroredEntity } from "./read-fields.ts";

/** An entity as the protocol knows it. */
export interface Member {
  readonly entity: MirroredEntity;
  /** False when this peer does not have the archetype. It still holds its index in the cell. */
  readonly known: boolean;
  /** How many cells hold it. Within a packet it may enter the next before it leaves the last. */
  cells: number;
  despawned: boolean;
  /** The members of its held cell. Null again once it enters a cell. */
  heldIn: Set<Member> | null;
  /** As its cell tells it. */
  baseline: number[];
  /** The packet in which its cell last told it, by count. */
  toldIn: number;
  /** While it is in this peer's near list, that tells where it is. */
  nearBaseline: number[] | null;
  coast: Coast | null;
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

/** Where it will be if it goes on for so many ticks since it was last heard of. Null when nothing is known of its way. */
export function coastOf(baseline: number[], tick: number, ticks: number): Coast | null {
  const until = tick - ageOf(baseline, 0, tick) + ticks;
  const deltas = deltasBy(baseline, 0, until);
  if (deltas === 0) return null;
  const metres = (axis: number): number => expected(baseline, 0, axis, deltas) / STEPS_PER_METRE;
  return { until, position: [metres(0), metres(1), metres(2)] };
}
