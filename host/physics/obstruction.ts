import RAPIER from "@dimforge/rapier3d-compat";
import { type Quat, type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import { SceneGround } from "../content/ground/scene-ground.ts";
import type { Terrain } from "../content/ground/terrain.ts";
import { castTerrainRay } from "../content/ground/terrain-ray.ts";
import type { Owner } from "./collider-world.ts";
import { toRotation, toVector } from "./convert.ts";
import { culledIn } from "./culling/search.ts";
import { boundsAround, placedBounds } from "./extent.ts";
import { CollisionLayer, queryGroups } from "./groups.ts";
import type { Physics } from "./physics.ts";

/** A box that is rotated only about y. */
export interface UprightBox {
  readonly center: Vec3;
  readonly half: Vec3;
  readonly rotation: Quat;
}

/** The most rays that are cast along a box's floor to test it against terrain. */
const MOST_LINES = 16;
export const FURTHEST_WALL = 2000;
/** The `featureId` of a ray's hit on the back of a triangle. */
export const BACK = 1;
export const UP: Vec3 = [0, 1, 0];
export const DOWN: Vec3 = [0, -1, 0];
export const SIDEWAYS: readonly Vec3[] = [
  [1, 0, 0],
  [-1, 0, 0],
  [0, 0, 1],
  [0, 0, -1],
];

/** Whether anything in `layers` that `accept` lets through reaches into the box. Terrain needs no colliders for it. */
export function isBoxBlocked(
  physics: Physics,
  box: UprightBox,
  layers: number,
  accept?: (owner: Owner) => boolean,
): boolean {
  const { map } = physics;
  const terrains = layers & CollisionLayer.map ? map.terrainsAround(box.center, vec.length(box.half)) : [];
  if (terrains.some((terrain) => meetsTerrain(terrain, box))) return true;
  const [center, turn, cuboid] = [toVector(box.center), toRotation(box.rotation), new RAPIER.Cuboid(...box.half)];
  const hit = physics.world.intersectionWithShape(
    center,
    turn,
    cuboid,
    undefined,
    queryGroups(map.hasCells ? layers & ~CollisionLayer.map : layers),
    undefined,
    undefined,
    accept && ((collider) => accept(physics.ownerOf(collider))),
  );
  if (hit) return true;
  return culledIn(physics.culler, placedBounds(boundsAround(ZERO, box.half), box.center, box.rotation), layers).some(
    ({ owner, shape, position, rotation }) =>
      accept?.(owner) !== false &&
      cuboid.intersectsShape(center, turn, shape, toVector(position), toRotation(rotation)),
  );
}

/** Whether a point is inside a mesh. Rapier knows only surfaces, so this tests that every ray hits a back face. */
export function isInsideMesh(physics: Physics, point: Vec3): boolean {
  const { world, map, culler } = physics;
  const rays = [UP, ...SIDEWAYS].map((direction) => new RAPIER.Ray(toVector(point), toVector(direction)));
  const encloses = (cast: (ray: RAPIER.Ray) => { featureId?: number | undefined } | null): boolean =>
    rays.every((ray) => cast(ray)?.featureId === BACK);

  const around: RAPIER.Collider[] = [];
  world.collidersWithAabbIntersectingAabb(toVector(point), toVector(ZERO), (collider) => around.push(collider) > 0);
  const isSolidMesh = (collider: RAPIER.Collider): boolean => {
    const owner = physics.ownerOf(collider);
    return owner.kind === "entity" && owner.instance.traits.solid && collider.shapeType() === RAPIER.ShapeType.TriMesh;
  };
  return (
    around.some((each) => isSolidMesh(each) && encloses((ray) => each.castRayAndGetNormal(ray, FURTHEST_WALL, true))) ||
    culledIn(culler, boundsAround(point, ZERO), CollisionLayer.solid).some(
      ({ shape, position, rotation }) =>
        shape.type === RAPIER.ShapeType.TriMesh &&
        encloses((ray) =>
          shape.castRayAndGetNormal(ray, toVector(position), toRotation(rotation), FURTHEST_WALL, true),
        ),
    ) ||
    (map.ground instanceof SceneGround &&
      encloses((ray) =>
        world.castRayAndGetNormal(ray, FURTHEST_WALL, true, undefined, queryGroups(CollisionLayer.map)),
      ))
  );
}

/** Terrain has no overhangs, so any terrain in a box passes through the box's floor. */
function meetsTerrain(terrain: Terrain, { center, half, rotation }: UprightBox): boolean {
  const forward = vec.rotate([0, 0, 1], rotation);
  const gaps = Math.min(MOST_LINES, Math.ceil((4 * half[0]) / terrain.grid.cellSize));
  for (let line = 0; line <= gaps; line++) {
    const start = vec.rotate([half[0] * ((2 * line) / gaps - 1), -half[1], -half[2]], rotation);
    if (castTerrainRay(terrain, vec.add(center, start), forward, 2 * half[2])) return true;
  }
  return false;
}
