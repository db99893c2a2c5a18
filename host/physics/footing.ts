import RAPIER from "@dimforge/rapier3d-compat";
import { type Vec3, vec } from "../../sdk/vectors.ts";
import { CENTER, CHARACTER, HOVER } from "./character-size.ts";
import { fromVector, toVector, UPRIGHT } from "./convert.ts";
import { BLOCKING, queryGroups } from "./groups.ts";
import type { Physics } from "./physics.ts";

export interface Footing {
  readonly collider: RAPIER.Collider;
  /** Where the feet come to rest. */
  readonly feetY: number;
  /** The height of the surface under the feet. On the edge of a step, it is above the feet. */
  readonly groundY: number;
}

const DOWN = { x: 0, y: -1, z: 0 };
const MIN_NORMAL_Y = Math.cos(CHARACTER.maxSlope);

/**
 * What a character with its feet here could stand on, at most `depth` below them. Rapier's controller has its own steps
 * and snapping, but it stalls on boxes wider than a few metres and refuses most steps above 0.2 m.
 */
export function findFooting(
  physics: Physics,
  capsule: RAPIER.Shape,
  feet: Vec3,
  depth: number,
  accept?: (collider: RAPIER.Collider) => boolean,
): Footing | null {
  const center = vec.add(feet, CENTER);
  const hit = physics.world.castShape(
    toVector(center),
    UPRIGHT,
    DOWN,
    capsule,
    0,
    depth + HOVER,
    false,
    undefined,
    queryGroups(BLOCKING),
    undefined,
    undefined,
    accept,
  );
  if (!hit) return null;
  const { collider } = hit;
  const feetY = feet[1] + HOVER - hit.time_of_impact;

  // A shape cast is off by centimetres on a large collider. A ray is exact, unless the capsule rests on a higher spot.
  const below = surfaceBelow(collider, center, CENTER[1] + depth + CHARACTER.radius);
  if (below && below.normalY >= MIN_NORMAL_Y) {
    const resting = below.y + CHARACTER.radius * (1 / below.normalY - 1);
    if (resting > feetY - 0.025) return { collider, feetY: resting, groundY: below.y };
  }
  const normal = fromVector(hit.normal1);
  const point = fromVector(hit.witness1);
  if (normal[1] >= MIN_NORMAL_Y) return { collider, feetY, groundY: point[1] };

  // The capsule meets a step's edge at a steep angle. What counts is the surface just behind the edge.
  const behind = vec.add(point, vec.scale(vec.normalize([-normal[0], 0, -normal[2]]), 0.02));
  const top = normal[1] > 0.1 ? surfaceBelow(collider, vec.add(behind, [0, 0.1, 0]), 0.15) : null;
  return top && top.normalY >= MIN_NORMAL_Y ? { collider, feetY, groundY: top.y } : null;
}

export function surfaceBelow(
  collider: RAPIER.Collider,
  from: Vec3,
  depth: number,
): { y: number; normalY: number } | null {
  const hit = collider.castRayAndGetNormal(new RAPIER.Ray(toVector(from), DOWN), depth, true);
  return hit && { y: from[1] - hit.timeOfImpact, normalY: hit.normal.y };
}
