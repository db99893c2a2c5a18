import RAPIER from "@dimforge/rapier3d-compat";
import { readVec3, type Vec3, vec } from "../../sdk/vectors.ts";
import { fromRotation, fromVector, toVector } from "./convert.ts";
import { BACK, FURTHEST_WALL, SIDEWAYS, UP } from "./obstruction.ts";

/** In metres above the point. An opening that reaches this high may be a doorway; a missing floor is not. */
const DOORWAY_ABOVE = 0.5;
const DIRECTIONS = [UP, ...SIDEWAYS].map(toVector);
const openCorners = new WeakMap<RAPIER.Shape, readonly Vec3[]>();

/**
 * Whether the collider is a triangle mesh that shuts the point in. A room with thick walls shows the fronts of its
 * triangles, and a house with thin walls has an open edge round its doorway, so neither counts.
 */
export function shutsIn(collider: RAPIER.Collider, point: Vec3): boolean {
  if (collider.shapeType() !== RAPIER.ShapeType.TriMesh) return false;
  const meetsBack = (direction: RAPIER.Vector): boolean =>
    collider.castRayAndGetNormal(new RAPIER.Ray(toVector(point), direction), FURTHEST_WALL, true)?.featureId === BACK;
  if (!DIRECTIONS.every(meetsBack)) return false;
  const corners = openCorners.get(collider.shape) ?? findOpenCorners(collider);
  openCorners.set(collider.shape, corners);
  const [[, y], rotation] = [fromVector(collider.translation()), fromRotation(collider.rotation())];
  return corners.every((corner) => y + vec.rotate(corner, rotation)[1] < point[1] + DOORWAY_ABOVE);
}

/** The ends of the edges that have a triangle on only one side. Corners at the same place count as one. */
function findOpenCorners(collider: RAPIER.Collider): Vec3[] {
  const [vertices, indices] = [collider.vertices(), collider.indices() ?? new Uint32Array()];
  const count = vertices.length / 3;
  const firstAt = new Map<string, number>();
  const welded = Array.from({ length: count }, (_, index) => {
    const place = String(readVec3(vertices, 3 * index).map((part) => Math.round(part * 1000)));
    if (!firstAt.has(place)) firstAt.set(place, index);
    return firstAt.get(place) as number;
  });
  const open = new Set<number>();
  for (let at = 0; at < indices.length; at++) {
    const a = welded[indices[at] as number] as number;
    const b = welded[indices[at % 3 === 2 ? at - 2 : at + 1] as number] as number;
    const edge = Math.min(a, b) * count + Math.max(a, b);
    if (a !== b && !open.delete(edge)) open.add(edge);
  }
  return [...open].flatMap((edge) =>
    [Math.floor(edge / count), edge % count].map((end) => readVec3(vertices, 3 * end)),
  );
}
