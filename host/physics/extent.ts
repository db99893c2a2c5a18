import { ONE, type Quat, type Vec3, vec } from "../../sdk/vectors.ts";
import type { Shape } from "../content/content.ts";
import type { Bounds } from "../formats/vectors.ts";
import { type Axes, axesOf } from "./layout.ts";

/** The axis-aligned box around `bounds`, after they are rotated and then moved. */
export function placedBounds({ min, max }: Bounds, position: Vec3, rotation: Quat): Bounds {
  const center = vec.add(position, vec.rotate(vec.lerp(min, max, 0.5), rotation));
  return boundsAround(center, halfAround(axesOf(rotation, ONE), vec.scale(vec.sub(max, min), 0.5)));
}

/** The half extents of the axis-aligned box around a box with these axes. */
export function halfAround([x, y, z]: Axes, half: Vec3): Vec3 {
  const reach = (axis: 0 | 1 | 2): number =>
    Math.abs(x[axis]) * half[0] + Math.abs(y[axis]) * half[1] + Math.abs(z[axis]) * half[2];
  return [reach(0), reach(1), reach(2)];
}

export function boundsAround(center: Vec3, half: Vec3): Bounds {
  return { min: vec.sub(center, half), max: vec.add(center, half) };
}

export function unite(a: Bounds, b: Bounds): Bounds {
  return {
    min: [Math.min(a.min[0], b.min[0]), Math.min(a.min[1], b.min[1]), Math.min(a.min[2], b.min[2])],
    max: [Math.max(a.max[0], b.max[0]), Math.max(a.max[1], b.max[1]), Math.max(a.max[2], b.max[2])],
  };
}

/** The radius of a sphere around the origin that contains the bounds. */
export function radiusOfBounds({ min, max }: Bounds): number {
  return Math.hypot(Math.max(max[0], -min[0]), Math.max(max[1], -min[1]), Math.max(max[2], -min[2]));
}

export type RoundShape = Exclude<Shape, { kind: "box" }>;

export function halfSizeOf(shape: Shape, [x, y, z] = ONE): Vec3 {
  if (shape.kind === "box") return [(shape.size[0] / 2) * x, (shape.size[1] / 2) * y, (shape.size[2] / 2) * z];
  const { radius } = shape;
  return [radius * x, (halfLengthOf(shape) + (shape.kind === "cylinder" ? 0 : radius)) * y, radius * z];
}

export function halfLengthOf(shape: RoundShape): number {
  return (shape.kind === "cylinder" ? shape.height : shape.kind === "capsule" ? shape.length : 0) / 2;
}
