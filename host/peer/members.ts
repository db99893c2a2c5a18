import type { Vec3 } from "../../sdk/vectors.ts";
import { ageOf, expected, stridesBy } from "../wire/course.ts";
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
  course: number[];
  /** The packet in which its cell last told it, by count. */
  toldIn: number;
  /** While it is in this peer's near list, that tells where it is. */
  nearCourse: number[] | null;
  coast: Coast | null;
}

export function blankCourse(): number[] {
  return [0, 0, 0, 0, 0, 0, 0, 0];
}

export function positionOf(course: readonly number[]): Vec3 {
  return [
    (course[0] as number) / STEPS_PER_METRE,
    (course[1] as number) / STEPS_PER_METRE,
    (course[2] as number) / STEPS_PER_METRE,
  ];
}

/** Where it will be if it goes on for so many ticks since it was last heard of. Null when nothing is known of its way. */
export function coastOf(course: number[], tick: number, ticks: number): Coast | null {
  const until = tick - ageOf(course, 0, tick) + ticks;
  const strides = stridesBy(course, 0, until);
  if (strides === 0) return null;
  const metres = (axis: number): number => expected(course, 0, axis, strides) / STEPS_PER_METRE;
  return { until, position: [metres(0), metres(1), metres(2)] };
}
