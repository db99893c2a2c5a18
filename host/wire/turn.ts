import type { Quat } from "../../sdk/vectors.ts";

/** How a rotation travels: not at all, as one 16-bit angle about y, or as its four parts in 16 bits each. */
export const Turn = { none: 0, upright: 1, free: 2 } as const;

const PART_STEPS = 32767;
/** The angle is half the yaw, so that a quaternion keeps its sign. */
const ANGLE_STEPS = 32768 / Math.PI;

export function turnOf(numbers: Float64Array, at: number): number {
  return turnComponent(numbers, at) === 0 && turnComponent(numbers, at + 2) === 0 ? Turn.upright : Turn.free;
}

/** The 16 bits of one of a rotation's parts. */
export function turnComponent(numbers: Float64Array, at: number): number {
  return Math.round(Math.max(-1, Math.min(1, numbers[at] as number)) * PART_STEPS) & 0xffff;
}

/** The 16 bits of an upright rotation. */
export function angleOf(numbers: Float64Array, at: number): number {
  return Math.round(Math.atan2(numbers[at + 1] as number, numbers[at + 3] as number) * ANGLE_STEPS) & 0xffff;
}

/** `next` gives the next 16 bits. */
export function readTurn(turn: number, next: () => number): Quat {
  const signed = (): number => (next() << 16) >> 16;
  if (turn !== Turn.upright)
    return [signed() / PART_STEPS, signed() / PART_STEPS, signed() / PART_STEPS, signed() / PART_STEPS];
  const angle = signed() / ANGLE_STEPS;
  return [0, Math.sin(angle), 0, Math.cos(angle)];
}
