// Queries for the instances that are in the reserve, and so are unknown to Rapier's own.
import RAPIER from "@dimforge/rapier3d-compat";
import { type Vec3, vec } from "../../../sdk/vectors.ts";
import type { Bounds } from "../../formats/vectors.ts";
import { fromVector, toRotation, toVector } from "../convert.ts";
import { unite } from "../extent.ts";
import type { Instance, PlacedPiece } from "../instance.ts";
import type { Owner } from "../physics.ts";
import type { Ray, RayHit } from "../queries.ts";
import type { CubeRange } from "./cubes.ts";
import type { Reserve } from "./reserve.ts";
import type { Berth } from "./tier.ts";

/** A ray is searched in stretches of so many cubes, so that a near hit spares the rest. */
const CUBES_A_STRETCH = 2;

/** The pieces in `layers` of the shelved instances that may reach into the bounds. */
export function shelvedIn(
  reserve: Reserve,
  bounds: Bounds,
  layers: number,
  piecesOf = (instance: Instance): readonly PlacedPiece[] => instance.placedPieces(),
): PlacedPiece[] {
  const found: PlacedPiece[] = [];
  for (const tier of reserve.tiers) {
    if (tier.isEmpty) continue;
    tier.visit(bounds, null, (berths) => {
      for (const { instance } of berths) {
        if (!instance.isShelved || !(instance.layers & layers)) continue;
        const isBeyond = (part: number, axis: number): boolean =>
          part + tier.radius < (bounds.min[axis] as number) || part - tier.radius > (bounds.max[axis] as number);
        if (!reserve.positionOf(instance).some(isBeyond)) for (const piece of piecesOf(instance)) found.push(piece);
      }
    });
  }
  return found;
}

export function castAtShelved(
  reserve: Reserve,
  { origin, direction, length }: Ray,
  layers: number,
  accept?: (owner: Owner) => boolean,
  filter?: { admits(key: number): boolean },
): RayHit | null {
  let nearest: RayHit | null = null;
  let reach = length;
  const pointAt = (distance: number): Vec3 => vec.add(origin, vec.scale(direction, distance));
  const tryAll = (berths: readonly Berth[], radius: number): void => {
    for (const { instance } of berths) {
      if (!instance.isShelved || !(instance.layers & layers)) continue;
      const center = reserve.positionOf(instance);
      const closest = pointAt(Math.max(0, Math.min(reach, vec.dot(vec.sub(center, origin), direction))));
      if (vec.distance(closest, center) > radius * 1.01 || filter?.admits(instance.key) === false) continue;
      for (const { owner, shape, position, rotation } of instance.placedPieces()) {
        if (accept?.(owner) === false) continue;
        const ray = new RAPIER.Ray(toVector(origin), toVector(direction));
        const hit = shape.castRayAndGetNormal(ray, toVector(position), toRotation(rotation), reach, true);
        if (!hit || (nearest && hit.timeOfImpact >= reach)) continue;
        reach = hit.timeOfImpact;
        nearest = { owner, distance: reach, point: pointAt(reach), normal: fromVector(hit.normal) };
      }
    }
  };
  for (const tier of reserve.tiers) {
    const stretch = tier.cubeSize * CUBES_A_STRETCH;
    let searched: CubeRange | null = null;
    for (let from = 0; from <= reach && !tier.isEmpty; from += stretch) {
      const [start, end] = [pointAt(from), pointAt(Math.min(reach, from + stretch))];
      const bounds = unite({ min: start, max: start }, { min: end, max: end });
      searched = tier.visit(bounds, searched, (berths) => tryAll(berths, tier.radius));
    }
  }
  return nearest;
}
