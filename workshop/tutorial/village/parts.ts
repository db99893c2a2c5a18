// What the objects' views share.
import { box, type Quat, type Vec3 } from "modyard/sdk";

export const TIMBER = "#6b4630";
export const PLANK = "#b98a58";
export const STONE = "#a5a19a";

export function block(color: string, size: Vec3, offset: Vec3) {
  return { shape: box({ size }), color, offset };
}

/** A turn about z, which lifts +x. */
export function roll(radians: number): Quat {
  return [0, 0, Math.sin(radians / 2), Math.cos(radians / 2)];
}

/** A bar from one [x, y] to another, at the depth `z`. */
export function bar(color: string, from: Point, to: Point, [height, depth]: Point, z = 0) {
  const [run, rise] = [to[0] - from[0], to[1] - from[1]];
  const middle: Vec3 = [from[0] + run / 2, from[1] + rise / 2, z];
  return { ...block(color, [Math.hypot(run, rise), height, depth], middle), rotation: roll(Math.atan2(rise, run)) };
}

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: Math.round(count) }, (_, index) => make(index));
}

/** In `build` and `view`, Math.random starts from the prop's seed, so a prop looks the same every time. */
export function between(least: number, most: number): number {
  return least + Math.random() * (most - least);
}

/** `choices` in turn, for ever. */
export function nth<Choice>(choices: readonly [Choice, ...Choice[]], index: number): Choice {
  return choices[index % choices.length] ?? choices[0];
}

type Point = readonly [number, number];
