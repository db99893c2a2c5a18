import RAPIER from "@dimforge/rapier3d-compat";
import { type Vec3, vec } from "../../../../sdk/vectors.ts";
import type { Shape } from "../../../content/content.ts";
import type { TriangleMesh } from "../../../formats/gltf/scene.ts";
import { type Bounds, boundsOf, cornersOf, scaleBy } from "../../../formats/vectors.ts";
import { along, type Geometry } from "../../../physics/layout.ts";
import { MIN_THICKNESS, pointsOnRound } from "../../../physics/shapes.ts";
import { pointAt } from "./tiling.ts";

const BOX_SIDES = [
  [0, 2, 3, 1],
  [4, 5, 7, 6],
  [0, 1, 5, 4],
  [2, 6, 7, 3],
  [0, 4, 6, 2],
  [1, 3, 7, 5],
] as const;
const BOX_INDICES = new Uint32Array(BOX_SIDES.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]));

/** A collider's surface, in its own frame. `world` is used only to compute hulls. */
export function colliderMesh(geometry: Geometry, world: RAPIER.World): TriangleMesh {
  if (geometry.kind === "shape") return shapeMesh(geometry.shape, geometry.scale, world);
  const { mesh, stretch } = geometry;
  const positions = new Float32Array(mesh.positions.length);
  for (let at = 0; at < positions.length / 3; at++) positions.set(along(stretch, pointAt(mesh.positions, at)), at * 3);
  if (geometry.kind === "mesh") return { positions, indices: mesh.indices };
  return geometry.kind === "hull" ? hullMesh(positions, world) : boxMesh(boundsOf(positions));
}

function shapeMesh(shape: Shape, scale: Vec3, world: RAPIER.World): TriangleMesh {
  if (shape.kind !== "box") return hullMesh(pointsOnRound(shape, scale), world);
  const max = vec.scale(scaleBy(shape.size, scale), 0.5);
  return boxMesh({ min: vec.scale(max, -1), max });
}

/** As in physics, points that span no volume count as their box. */
function hullMesh(points: Float32Array, world: RAPIER.World): TriangleMesh {
  const bounds = boundsOf(points);
  const hull = new RAPIER.ConvexPolyhedron(points);
  const raw = Math.min(...vec.sub(bounds.max, bounds.min)) < MIN_THICKNESS ? undefined : hull.intoRaw();
  if (!raw) return boxMesh(bounds);
  raw.free();
  const collider = world.createCollider(new RAPIER.ColliderDesc(hull));
  const [positions, indices] = [collider.vertices(), collider.indices()];
  world.removeCollider(collider, false);
  return indices ? { positions, indices } : boxMesh(bounds);
}

function boxMesh(bounds: Bounds): TriangleMesh {
  return { positions: new Float32Array(cornersOf(bounds).flat()), indices: BOX_INDICES };
}
