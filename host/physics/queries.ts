import RAPIER from "@dimforge/rapier3d-compat";
import { type Vec3, vec } from "../../sdk/vectors.ts";
import { castTerrainRay, type TerrainHit } from "../content/ground/terrain-ray.ts";
import { type ColliderHit, collidersIn, type Owner, type PlacedPiece, type Ray } from "./collider-world.ts";
import { fromVector, toRotation, toVector, UPRIGHT } from "./convert.ts";
import { castAtCulled, culledIn } from "./culling/search.ts";
import { boundsAround } from "./extent.ts";
import { CollisionLayer, queryGroups } from "./groups.ts";
import type { Physics } from "./physics.ts";

type Volume = { readonly center: Vec3 } & ({ readonly radius: number } | { readonly size: Vec3 });

const THE_MAP: Owner = { kind: "map" };

/**
 * The nearest collider in `layers` that `accept` lets through. A ray that begins inside one hits it at once. `filter` is
 * asked about the culled instances that the ray comes near, since nothing bounds how many of those lie in one spot.
 */
export function castRay(
  physics: Physics,
  ray: Ray,
  layers: number,
  accept?: (owner: Owner) => boolean,
  filter?: InstanceFilter,
): ColliderHit | null {
  // Terrain is cast at cell by cell, because its colliders exist only where something has come near.
  const meetsCells = layers & CollisionLayer.map && physics.map.hasCells;
  const cell = meetsCells && accept?.(THE_MAP) !== false ? castAtCells(physics, ray) : null;
  const otherLayers = meetsCells ? layers & ~CollisionLayer.map : layers;
  const length = cell?.distance ?? ray.length;
  const hit = physics.world.castRayAndGetNormal(
    new RAPIER.Ray(toVector(ray.origin), toVector(ray.direction)),
    length,
    true,
    undefined,
    queryGroups(otherLayers),
    undefined,
    undefined,
    accept && ((collider) => accept(physics.ownerOf(collider))),
  );
  const distance = hit?.timeOfImpact ?? length;
  const culled = castAtCulled(physics.culler, { ...ray, length: distance }, otherLayers, accept, filter);
  const normal = hit ? fromVector(hit.normal) : cell?.normal;
  if (!normal || (culled && (!hit || culled.distance < distance))) return culled;
  const point = vec.add(ray.origin, vec.scale(ray.direction, distance));
  return { owner: hit ? physics.ownerOf(hit.collider) : THE_MAP, distance, point, normal };
}

function castAtCells({ map }: Physics, { origin, direction, length }: Ray): TerrainHit | null {
  const terrains = map.terrainsAround(vec.add(origin, vec.scale(direction, length / 2)), length / 2);
  return terrains.reduce<TerrainHit | null>(
    (nearest, terrain) => castTerrainRay(terrain, origin, direction, nearest?.distance ?? length) ?? nearest,
    null,
  );
}

/** Chooses among the instances that a query finds, by their keys. */
interface InstanceFilter {
  /** Asked first, for an instance that is merely near, to save the exact test. */
  skips(key: number): boolean;
  /** Asked once for each instance that is found. */
  mayReturn(key: number): boolean;
}

/** The owner of each collider in `layers` that reaches into the volume. */
export function overlapping(physics: Physics, volume: Volume, layers: number, filter?: InstanceFilter): Owner[] {
  const { colliders, culled } = piecesIn(physics, volume, layers, filter);
  const verdicts = new Map<number, boolean>();
  const isAdmitted = (owner: Owner): boolean => {
    if (!filter || owner.kind !== "entity") return true;
    const { key } = owner.instance;
    if (!verdicts.has(key)) verdicts.set(key, filter.mayReturn(key));
    return verdicts.get(key) as boolean;
  };
  return [
    ...colliders.map((collider) => physics.ownerOf(collider)).filter(isAdmitted),
    ...culled.map(({ owner }) => owner),
  ];
}

/** Finds what overlaps the volume: Rapier's colliders, and culled pieces. `filter` applies only to the culled ones. */
export function piecesIn(
  physics: Physics,
  volume: Volume,
  layers: number,
  filter?: InstanceFilter,
): { colliders: RAPIER.Collider[]; culled: PlacedPiece[] } {
  const { center } = volume;
  const half: Vec3 = "radius" in volume ? [volume.radius, volume.radius, volume.radius] : vec.scale(volume.size, 0.5);
  const shape = "radius" in volume ? new RAPIER.Ball(volume.radius) : new RAPIER.Cuboid(...half);
  const reaches = (piece: PlacedPiece): boolean =>
    shape.intersectsShape(toVector(center), UPRIGHT, piece.shape, toVector(piece.position), toRotation(piece.rotation));
  const culled = culledIn(physics.culler, boundsAround(center, half), layers, (instance) => {
    const pieces = filter?.skips(instance.key) ? [] : instance.placedPieces().filter(reaches);
    return pieces.length > 0 && filter?.mayReturn(instance.key) !== false ? pieces : [];
  });
  return { colliders: collidersIn(physics, shape, center, layers), culled };
}
