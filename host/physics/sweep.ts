import type RAPIER from "@dimforge/rapier3d-compat";
import { inverse, type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import type { Bounds } from "../formats/vectors.ts";
import { toRotation, toVector } from "./convert.ts";
import { placedBounds, radiusOfBounds, unite } from "./extent.ts";
import { type Path, poseAlong, shiftOf, turnOf } from "./pose.ts";
import { MIN_THICKNESS } from "./shapes.ts";

/** In metres: a script's move of up to this much in a tick is always motion. */
export const MAX_SUDDEN_STEP = 0.25;
/** A shape cast cannot turn, so a path that does is cut into at most this many straight parts. */
const MOST_SEGMENTS = 16;

/** A shape on its way through one step. */
export interface MovingShape extends Path {
  readonly shape: RAPIER.Shape;
  /** Around the shape's origin, before it is rotated. */
  readonly bounds: Bounds;
}

/** Half of the bounds' least measure. A shape that goes no further in a step cannot jump over anything. */
export function safeStepOf({ min, max }: Bounds): number {
  return Math.max(MIN_THICKNESS, Math.min(...vec.sub(max, min)) / 2);
}

/** Whether the shape goes so far, for its size in that direction, that it could jump over something. */
export function isFast(moving: MovingShape): boolean {
  const size = vec.sub(moving.bounds.max, moving.bounds.min);
  const shift = vec.rotate(shiftOf(moving), inverse(moving.to.rotation));
  const isLong = (part: number, axis: number): boolean =>
    Math.abs(part) > Math.max(MIN_THICKNESS, (size[axis] as number) / 2);
  return shift.some(isLong) || segmentsOf(moving) > 1;
}

/** The box around all that the shape passes through. */
export function sweptBounds(moving: MovingShape): Bounds {
  const { bounds, from, to } = moving;
  const { min, max } = unite(
    placedBounds(bounds, from.position, from.rotation),
    placedBounds(bounds, to.position, to.rotation),
  );
  // An arc bulges beyond its ends.
  const bulge = radiusOfBounds(bounds) * (1 - Math.cos(vec.length(turnOf(moving)) / 2));
  const margin: Vec3 = [bulge, bulge, bulge];
  return { min: vec.sub(min, margin), max: vec.add(max, margin) };
}

/** How many shape casts `firstMeeting` takes at most, for the shape that turns more. */
export function segmentsOf(moving: MovingShape): number {
  const { bounds } = moving;
  const [radius, safeStep] = [radiusOfBounds(bounds), safeStepOf(bounds)];
  // A ball or a cube fills nearly the same space however it turns.
  if (radius - Math.min(...bounds.max, ...vec.scale(bounds.min, -1)) <= safeStep) return 1;
  return Math.max(1, Math.min(MOST_SEGMENTS, Math.ceil((vec.length(turnOf(moving)) * radius) / safeStep)));
}

/** The share of the step, from 0 to 1, after which the two first touch. Null if they never do. */
export function firstMeeting(a: MovingShape, b: MovingShape, segments: number): number | null {
  const [stepOfA, stepOfB] = [toVector(shiftOf(a)), toVector(shiftOf(b))];
  for (let segment = 0; segment < segments; segment++) {
    const share = segment / segments;
    const [first, second] = [poseAlong(a, share), poseAlong(b, share)];
    // Relative to the second, so that 32-bit floats are as exact far from the origin as near it.
    const [place, origin] = [toVector(vec.sub(first.position, second.position)), toVector(ZERO)];
    const [turnOfA, turnOfB] = [toRotation(first.rotation), toRotation(second.rotation)];
    // A cast finds nothing if neither shape has a velocity, as when a blade only turns.
    if (segments > 1 && a.shape.intersectsShape(place, turnOfA, b.shape, origin, turnOfB)) return share;
    const hit = a.shape.castShape(place, turnOfA, stepOfA, b.shape, origin, turnOfB, stepOfB, 0, 1 / segments, true);
    if (hit) return share + hit.time_of_impact;
  }
  return null;
}
