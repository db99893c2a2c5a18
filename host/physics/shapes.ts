import RAPIER from "@dimforge/rapier3d-compat";
import { type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import type { Shape } from "../content/content.ts";
import { type Bounds, boundsOf } from "../formats/vectors.ts";
import { boundsAround, halfLengthOf, halfSizeOf, placedBounds, type RoundShape, unite } from "./extent.ts";
import type { Geometry, PieceLayout } from "./layout.ts";

type RawShape = ReturnType<RAPIER.Shape["intoRaw"]>;

/** In metres: a thinner hull or box counts as flat. */
export const MIN_THICKNESS = 0.01;

/** Rapier's wrapper builds a shape anew for each use, a mesh's tree included. This one is built once. */
export class SharedShape extends RAPIER.Shape {
  readonly type: RAPIER.ShapeType;
  readonly #raw: RawShape;
  readonly free: () => void;
  /** Set for a box that is offset from its origin, because Rapier cannot describe such a shape. */
  box: { readonly size: Vec3; readonly center: Vec3 } | undefined;

  constructor(shape: RAPIER.Shape, raw: RawShape = shape.intoRaw()) {
    super();
    this.type = shape.type;
    this.#raw = raw;
    this.free = raw.free.bind(raw);
    // The wrapper frees whatever `intoRaw` hands it.
    raw.free = () => {};
  }

  intoRaw(): RawShape {
    return this.#raw;
  }
}

/** One shape for all the colliders with the same geometry, for as long as any of them exists. */
export class ShapeCache {
  readonly #entries = new Map<string, { shape: SharedShape; bounds: Bounds; users: number }>();
  readonly #bounds = new WeakMap<readonly PieceLayout[], Bounds>();

  acquire(geometry: Geometry): SharedShape {
    const entry = this.#entries.get(geometry.key) ?? { ...build(geometry), users: 0 };
    if (entry.users++ === 0) this.#entries.set(geometry.key, entry);
    return entry.shape;
  }

  /** The bounds of a geometry whose shape has been acquired. */
  boundsOfGeometry({ key }: Geometry): Bounds {
    return this.#entries.get(key)?.bounds as Bounds;
  }

  /** The bounds of these pieces, whose shapes must have been acquired. */
  boundsOf(layouts: readonly PieceLayout[]): Bounds {
    const known = this.#bounds.get(layouts);
    if (known) return known;
    const all = layouts.map(({ geometry, position, rotation }) =>
      placedBounds(this.boundsOfGeometry(geometry), position, rotation),
    );
    const bounds = all.reduce(unite, all[0] ?? { min: ZERO, max: ZERO });
    this.#bounds.set(layouts, bounds);
    return bounds;
  }

  release(geometry: Geometry): void {
    const entry = this.#entries.get(geometry.key);
    if (!entry || --entry.users > 0) return;
    this.#entries.delete(geometry.key);
    entry.shape.free();
  }

  free(): void {
    for (const { shape } of this.#entries.values()) shape.free();
    this.#entries.clear();
  }
}

function build(geometry: Geometry): { shape: SharedShape; bounds: Bounds } {
  if (geometry.kind === "shape") {
    const { shape, scale } = geometry;
    return { shape: buildPrimitive(shape, scale), bounds: boundsAround(ZERO, halfSizeOf(shape, scale)) };
  }
  const [x, y, z] = geometry.stretch;
  const source = geometry.mesh.positions;
  const points = new Float32Array(source.length);
  for (let at = 0; at < source.length; at += 3) {
    for (const axis of [0, 1, 2] as const) {
      points[at + axis] =
        (source[at] as number) * x[axis] + (source[at + 1] as number) * y[axis] + (source[at + 2] as number) * z[axis];
    }
  }
  const bounds = boundsOf(points);
  if (geometry.kind === "mesh")
    return { shape: new SharedShape(new RAPIER.TriMesh(points, geometry.mesh.indices)), bounds };
  return { shape: geometry.kind === "hull" ? hullOf(points) : boxAround(points), bounds };
}

function buildPrimitive(shape: Shape, [x, y, z]: Vec3): SharedShape {
  if (shape.kind === "box") return new SharedShape(new RAPIER.Cuboid(...halfSizeOf(shape, [x, y, z])));
  const { radius } = shape;
  const half = halfLengthOf(shape);
  if (x === z && shape.kind === "cylinder") return new SharedShape(new RAPIER.Cylinder(half * y, radius * x));
  if (x === z && x === y) {
    return new SharedShape(half === 0 ? new RAPIER.Ball(radius * x) : new RAPIER.Capsule(half * x, radius * x));
  }
  // Rapier has no ellipsoids, so a round shape that is scaled unevenly becomes the hull of points on it.
  return hullOf(pointsOnRound(shape, [x, y, z]));
}

export function pointsOnRound(shape: RoundShape, [x, y, z]: Vec3): Float32Array {
  const [radius, half] = [shape.radius, halfLengthOf(shape)];
  const points: number[] = [];
  for (const latitude of shape.kind === "cylinder" ? [0] : [0, 0.3, 0.6, 0.9, 1.2, Math.PI / 2]) {
    for (let turn = 0; turn < 24; turn++) {
      const ring = radius * Math.cos(latitude);
      const height = (half + radius * Math.sin(latitude)) * y;
      const [across, ahead] = [ring * Math.cos((turn * Math.PI) / 12) * x, ring * Math.sin((turn * Math.PI) / 12) * z];
      points.push(across, height, ahead, across, -height, ahead);
    }
  }
  return new Float32Array(points);
}

function hullOf(points: Float32Array): SharedShape {
  const { min, max } = boundsOf(points);
  if (Math.min(...vec.sub(max, min)) < MIN_THICKNESS) return boxAround(points);
  const hull = new RAPIER.ConvexPolyhedron(points);
  // Rapier answers undefined for points that span no volume.
  const raw: RawShape | undefined = hull.intoRaw();
  return raw ? new SharedShape(hull, raw) : boxAround(points);
}

function boxAround(points: Float32Array): SharedShape {
  const { min, max } = boundsOf(points);
  const [x, y, z] = vec.lerp(min, max, 0.5);
  const half = (axis: 0 | 1 | 2): number => Math.max(MIN_THICKNESS, max[axis] - min[axis]) / 2;
  const box = new RAPIER.Cuboid(half(0), half(1), half(2));
  const shape = new SharedShape(new RAPIER.Compound([box], [{ x, y, z }], [{ x: 0, y: 0, z: 0, w: 1 }]));
  shape.box = { size: [half(0) * 2, half(1) * 2, half(2) * 2], center: [x, y, z] };
  return shape;
}
