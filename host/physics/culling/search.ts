// Queries for culled instances, which Rapier's own queries cannot find.
import RAPIER from "@dimforge/rapier3d-compat";
import { type Vec3, vec } from "../../../sdk/vectors.ts";
import type { Bounds } from "../../formats/vectors.ts";
import type { ColliderHit, Owner, PhysicsInstance, PlacedPiece, Ray } from "../collider-world.ts";
import { fromVector, toRotation, toVector } from "../convert.ts";
import { unite } from "../extent.ts";
import type { CubeRange } from "../grid.ts";
import type { CullEntry, Culler } from "./culler.ts";

/** A ray is searched in stretches of this many cubes, so that a near hit ends the search early. */
const CUBES_PER_STRETCH = 2;

/** The pieces in `layers` of the culled instances that may overlap the bounds. */
export function culledIn(
  culler: Culler,
  bounds: Bounds,
  layers: number,
  piecesOf = (instance: PhysicsInstance): readonly PlacedPiece[] => instance.placedPieces(),
): PlacedPiece[] {
  const found: PlacedPiece[] = [];
  for (const tier of culler.tiers) {
    if (tier.isEmpty) continue;
    tier.visit(bounds, null, (key) => {
      const instance = culledAt(culler, key, bounds, layers);
      if (instance) for (const piece of piecesOf(instance)) found.push(piece);
    });
  }
  return found;
}

export function castAtCulled(
  culler: Culler,
  { origin, direction, length }: Ray,
  layers: number,
  accept?: (owner: Owner) => boolean,
  filter?: { mayReturn(key: number): boolean },
): ColliderHit | null {
  let nearest: ColliderHit | null = null;
  let reach = length;
  const pointAt = (distance: number): Vec3 => vec.add(origin, vec.scale(direction, distance));
  const last = pointAt(length);
  const whole = unite({ min: origin, max: origin }, { min: last, max: last });
  const test = (key: number, radius: number): void => {
    const instance = culledAt(culler, key, whole, layers);
    if (!instance) return;
    const center = culler.positionOf(instance);
    const closest = pointAt(Math.max(0, Math.min(reach, vec.dot(vec.sub(center, origin), direction))));
    if (vec.distance(closest, center) > radius * 1.01 || filter?.mayReturn(instance.key) === false) return;
    for (const { owner, shape, position, rotation } of instance.placedPieces()) {
      if (accept?.(owner) === false) continue;
      const ray = new RAPIER.Ray(toVector(origin), toVector(direction));
      const hit = shape.castRayAndGetNormal(ray, toVector(position), toRotation(rotation), reach, true);
      if (!hit || (nearest && hit.timeOfImpact >= reach)) continue;
      reach = hit.timeOfImpact;
      nearest = { owner, distance: reach, point: pointAt(reach), normal: fromVector(hit.normal) };
    }
  };
  for (const tier of culler.tiers) {
    const stretch = tier.cubeSize * CUBES_PER_STRETCH;
    let searched: CubeRange | null = null;
    for (let from = 0; from <= reach && !tier.isEmpty; from += stretch) {
      const [start, end] = [pointAt(from), pointAt(Math.min(reach, from + stretch))];
      const bounds = unite({ min: start, max: start }, { min: end, max: end });
      searched = tier.visit(bounds, searched, (key) => test(key, tier.radius));
    }
  }
  return nearest;
}

/** The instance with this key, if it is culled, is in `layers`, and may overlap the bounds. */
function culledAt({ poses, entries }: Culler, key: number, bounds: Bounds, layers: number): PhysicsInstance | null {
  if (!poses.meets(key, bounds)) return null;
  const { instance } = entries[key] as CullEntry;
  return instance.isCulled && instance.layers & layers ? instance : null;
}
