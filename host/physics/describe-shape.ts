import RAPIER from "@dimforge/rapier3d-compat";
import { vec, ZERO } from "../../sdk/vectors.ts";
import type { SeenShape } from "../wire/dev.ts";
import { fromVector } from "./convert.ts";
import { SharedShape } from "./shapes.ts";

/** A larger mesh is cut off after this many triangles. */
const MAX_TRIANGLES = 50_000;

/** A shape as Rapier has it. Undefined for one with no bounds, such as the flat ground. */
export function describeShape(shape: RAPIER.Shape): SeenShape | undefined {
  // Rapier describes a shape only through a collider, and a culled instance has none.
  const scratch = new RAPIER.World({ x: 0, y: 0, z: 0 });
  try {
    return describe(scratch.createCollider(new RAPIER.ColliderDesc(shape)));
  } finally {
    scratch.free();
  }
}

function describe(collider: RAPIER.Collider): SeenShape | undefined {
  const type = collider.shapeType();
  const { Ball, Capsule, Cylinder, Cuboid, TriMesh, ConvexPolyhedron } = RAPIER.ShapeType;
  if (type === Cuboid)
    return { kind: "box", size: vec.scale(fromVector(collider.halfExtents() as RAPIER.Vector), 2), center: ZERO };
  if (type === Ball || type === Capsule || type === Cylinder) {
    const length = type === Ball ? 0 : collider.halfHeight() * 2;
    return { kind: type === Cylinder ? "cylinder" : "capsule", radius: collider.radius(), length };
  }
  if (type === TriMesh || type === ConvexPolyhedron) {
    const indices = collider.indices()?.subarray(0, MAX_TRIANGLES * 3) ?? new Uint32Array();
    const used = indices.reduce((most, index) => Math.max(most, index + 1), 0);
    return { kind: "mesh", positions: [...collider.vertices().subarray(0, used * 3)], indices: [...indices] };
  }
  const box = collider.shape instanceof SharedShape ? collider.shape.box : undefined;
  return box && { kind: "box", ...box };
}
