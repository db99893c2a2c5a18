// This file must not import Rapier: the page places its camera with the same code as the host aims presses.
import { type Vec3, vec } from "../../sdk/vectors.ts";

/** How far a ray goes before it meets a solid, up to `most`. */
export type Clearance = (origin: Vec3, direction: Vec3, most: number) => number;

/** In metres above the eye: enough for the crosshair to clear the player's head. */
const LIFT = 0.65;
/** In metres: what keeps the camera's near plane out of a ceiling. */
const HEADROOM = 0.2;

/** How far above the eye a third-person camera's pivot is. The line of the crosshair passes through that point. */
export function pivotLift(eye: Vec3, clearance: Clearance): number {
  return Math.max(0, clearance(eye, [0, 1, 0], LIFT + HEADROOM) - HEADROOM);
}

export function above(point: Vec3, metres: number): Vec3 {
  return vec.add(point, [0, metres, 0]);
}
