import { checkKeys, checkNumber, describe, isRecord } from "../checks.ts";
import type { Vec3 } from "../vectors.ts";

/**
 * What an object can collide with. Each is centred on its offset, with its axis along y.
 *
 * @example
 * const post: ColliderShape = cylinder({ radius: 0.1, height: 2 });
 */
export type ColliderShape =
  | { readonly kind: "box"; readonly size: Vec3 }
  | { readonly kind: "sphere"; readonly radius: number }
  | { readonly kind: "capsule"; readonly radius: number; readonly length: number }
  | { readonly kind: "cylinder"; readonly radius: number; readonly height: number };

/**
 * What a view can draw.
 *
 * @example
 * const roof: ViewShape = prism({ size: [6, 2, 4] });
 */
export type ViewShape =
  | ColliderShape
  | { readonly kind: "cone"; readonly radius: number; readonly height: number }
  | { readonly kind: "prism"; readonly size: Vec3 };

type ShapeOf<Kind> = Extract<ViewShape, { kind: Kind }>;

/** Each shape's measures. */
export const SHAPE_KEYS = {
  box: ["size"],
  sphere: ["radius"],
  capsule: ["radius", "length"],
  cylinder: ["radius", "height"],
  cone: ["radius", "height"],
  prism: ["size"],
} as const;

/** The kinds that any map may place with no declaration. */
export const BUILT_IN_KINDS: readonly string[] = ["box", "sphere", "capsule", "cylinder"];

export const SMALLEST_SIZE = 0.001;
export const LARGEST_SIZE = 30_000;

/**
 * A box of these full extents.
 *
 * @example
 * box({ size: [0.2, 3, 0.2] });
 */
export function box(measures: { size: Vec3 }): ShapeOf<"box"> {
  return make("box", measures);
}

/**
 * A ball.
 *
 * @example
 * sphere({ radius: 0.5 });
 */
export function sphere(measures: { radius: number }): ShapeOf<"sphere"> {
  return make("sphere", measures);
}

/**
 * `length` is its straight part.
 *
 * @example
 * capsule({ radius: 0.3, length: 1 });
 */
export function capsule(measures: { radius: number; length: number }): ShapeOf<"capsule"> {
  return make("capsule", measures);
}

/**
 * An upright cylinder.
 *
 * @example
 * cylinder({ radius: 0.4, height: 1 });
 */
export function cylinder(measures: { radius: number; height: number }): ShapeOf<"cylinder"> {
  return make("cylinder", measures);
}

/**
 * For views only. Its tip is up.
 *
 * @example
 * cone({ radius: 1, height: 3 });
 */
export function cone(measures: { radius: number; height: number }): ShapeOf<"cone"> {
  return make("cone", measures);
}

/**
 * For views only: a gabled roof that fills a box of these extents, with its ridge along x.
 *
 * @example
 * prism({ size: [6, 2, 4] });
 */
export function prism(measures: { size: Vec3 }): ShapeOf<"prism"> {
  return make("prism", measures);
}

export function checkShape(value: unknown, what: string): ViewShape {
  if (isRecord(value) && typeof value.kind === "string" && Object.hasOwn(SHAPE_KEYS, value.kind)) {
    const { kind, ...measures } = value;
    return make(kind as ViewShape["kind"], measures);
  }
  throw new TypeError(`${what} must be a shape, such as box({ size: [1, 1, 1] }), not ${describe(value)}`);
}

export function checkExtents(value: unknown, what: string, least = SMALLEST_SIZE): Vec3 {
  if (!Array.isArray(value) || value.length !== 3) {
    throw new TypeError(`${what} must be [width, height, depth], not ${describe(value)}`);
  }
  const extent = (axis: number) => checkNumber(value[axis], `${what}[${axis}]`, least, LARGEST_SIZE);
  return [extent(0), extent(1), extent(2)];
}

/** The size of the box around a shape. */
export function extentsOf(shape: ViewShape): Vec3 {
  if ("size" in shape) return shape.size;
  const across = 2 * shape.radius;
  return [across, "height" in shape ? shape.height : across + ("length" in shape ? shape.length : 0), across];
}

function make<Kind extends ViewShape["kind"]>(kind: Kind, measures: unknown): ShapeOf<Kind> {
  const given = checkKeys<string>(measures, `a ${kind}`, SHAPE_KEYS[kind]);
  const shape: Record<string, unknown> = { kind };
  for (const key of SHAPE_KEYS[kind]) {
    const what = `a ${kind}'s ${key}`;
    shape[key] =
      key === "size" ? checkExtents(given[key], what) : checkNumber(given[key], what, SMALLEST_SIZE, LARGEST_SIZE);
  }
  return shape as ShapeOf<Kind>;
}
