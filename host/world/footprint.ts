import { type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import type { Archetype } from "../content/content.ts";
import { isTooFine } from "../content/fine-mesh.ts";
import type { TriangleMesh } from "../formats/gltf/scene.ts";
import { type Bounds, boundsOf } from "../formats/vectors.ts";
import { halfAround, halfSizeOf } from "../physics/extent.ts";
import { type Axes, along, type Geometry, type PieceLayout } from "../physics/layout.ts";

/** How many of one mod's colliders of about one size fit into a cube of about that size. A full cube takes 3 to 9 ms a step. */
export const CROWD = { dynamic: 64, contact: 128, plain: 512 } as const;
/** The total `ColliderBox.weight` that fits in a cube. */
export const CUBE_CAPACITY = 1024;

const SMALLEST_CUBE = 1 / 16;
/** An unevenly scaled sphere, capsule or cylinder becomes a hull of about this many triangles. */
const ROUND_TRIANGLES = 256;

/** One collider, as the limits see it. */
export interface ColliderBox {
  /** Its box, relative to the entity's position and rotation. */
  readonly center: Vec3;
  readonly half: Vec3;
  /** The size of the cubes that it is counted in: the smallest power of two that it fits in. */
  readonly cubeSize: number;
  readonly weight: number;
  /** Extra weight for its triangles. It counts against other instances, but never against its own. */
  readonly triangleWeight: number;
  /** About how many of a mesh's triangles something a metre wide can touch at once. */
  readonly density: number;
  readonly isTooFine: boolean;
}

export interface Footprint {
  readonly boxes: readonly ColliderBox[];
  /** The triangle count of each geometry that takes time and memory to build, by key. */
  readonly triangles: ReadonlyMap<string, number>;
  /** The largest `cubeSize` of the boxes. */
  readonly cubeSize: number;
  /** True if Rapier computes its contacts, instead of only noting possible overlaps. */
  readonly active: boolean;
}

const footprints = new WeakMap<readonly PieceLayout[], Footprint>();
const meshBounds = new WeakMap<TriangleMesh, Bounds>();

/** Computes what an instance's colliders count for against the limits, without building them. */
export function footprintOf(archetype: Archetype, layouts: readonly PieceLayout[]): Footprint {
  const known = footprints.get(layouts);
  if (known) return known;
  const kind = archetype.body === "dynamic" ? "dynamic" : archetype.contact ? "contact" : "plain";
  const triangles = new Map<string, number>();
  let cubeSize = 0;
  const boxes = layouts.map((layout) => {
    const count = trianglesOf(layout.geometry);
    if (count > 0) triangles.set(layout.geometry.key, count);
    const box = boxOf(layout, kind, count);
    cubeSize = Math.max(cubeSize, box.cubeSize);
    return box;
  });
  const footprint = { boxes, triangles, cubeSize, active: kind !== "plain" };
  footprints.set(layouts, footprint);
  return footprint;
}

function boxOf(
  { geometry, position, rotation }: PieceLayout,
  kind: keyof typeof CROWD,
  triangles: number,
): ColliderBox {
  let center = ZERO;
  let half: Vec3;
  if (geometry.kind === "shape") half = halfSizeOf(geometry.shape, geometry.scale);
  else {
    const bounds = meshBounds.get(geometry.mesh) ?? boundsOf(geometry.mesh.positions);
    meshBounds.set(geometry.mesh, bounds);
    const [x, y, z] = geometry.stretch;
    const axes: Axes = [vec.rotate(x, rotation), vec.rotate(y, rotation), vec.rotate(z, rotation)];
    center = vec.add(position, along(axes, vec.lerp(bounds.min, bounds.max, 0.5)));
    half = halfAround(axes, vec.scale(vec.sub(bounds.max, bounds.min), 0.5));
  }
  const size = Math.max(SMALLEST_CUBE, 2 * Math.max(...half));
  const isMesh = geometry.kind === "mesh";
  // Two meshes of 2,000 triangles that report each other's touch take 18 ms, and two such hulls 0.2 ms.
  const [perCube, most] = kind === "plain" ? [2 ** 20, 1 / 8] : isMesh ? [8192, 1 / 2] : [65_536, 1 / 24];
  return {
    ...{ center, half, cubeSize: 2 ** Math.ceil(Math.log2(size)), weight: CUBE_CAPACITY / CROWD[kind] },
    triangleWeight: Math.floor(CUBE_CAPACITY * Math.min(most, triangles / perCube)),
    density: isMesh ? Math.floor(triangles / Math.max(1, size) ** 2) : 0,
    isTooFine: isMesh && isTooFine(triangles, size),
  };
}

function trianglesOf(geometry: Geometry): number {
  if (geometry.kind === "shape") {
    const [x, y, z] = geometry.scale;
    const { kind } = geometry.shape;
    return kind === "box" || (x === z && (x === y || kind === "cylinder")) ? 0 : ROUND_TRIANGLES;
  }
  // Building goes through every vertex, whether or not a triangle uses it.
  const { indices, positions } = geometry.mesh;
  const count = Math.max(indices.length / 3, Math.ceil(positions.length / 9));
  return geometry.kind === "box" ? Math.ceil(count / 16) : count;
}
