import RAPIER from "@dimforge/rapier3d-compat";
import { type Vec3, vec } from "../../sdk/vectors.ts";
import { castTerrainRay, type TerrainHit } from "../content/terrain-ray.ts";
import { fromVector, toRotation, toVector, UPRIGHT } from "./convert.ts";
import { boundsAround } from "./extent.ts";
import { Layer, queryGroups } from "./groups.ts";
import type { PlacedPiece } from "./instance.ts";
import type { Owner, Physics } from "./physics.ts";
import { castAtShelved, shelvedIn } from "./reserve/search.ts";

export interface Ray {
  readonly origin: Vec3;
  /** Of length 1. */
  readonly direction: Vec3;
  readonly length: number;
}

export interface RayHit {
  readonly owner: Owner;
  readonly distance: number;
  readonly point: Vec3;
  readonly normal: Vec3;
}

export type Volume = { readonly center: Vec3 } & ({ readonly radius: number } | { readonly size: Vec3 });

/**
 * The nearest collider in `layers` that `accept` lets through. A ray that begins inside one hits it at once. `filter` is
 * asked about the instances in the reserve that the ray comes near, since nothing bounds how many of those lie in one spot.
 */
export function castRay(
  physics: Physics,
  ray: Ray,
  layers: number,
  accept?: (owner: Owner) => boolean,
  filter?: InstanceFilter,
): RayHit | null {
  if (!(layers & Layer.map && physics.map.hasCells)) return castAtColliders(physics, ray, layers, accept, filter);
  const owner: Owner = { kind: "map" };
  const hit = accept?.(owner) === false ? null : castAtCells(physics, ray);
  const nearer = castAtColliders(
    physics,
    { ...ray, length: hit?.distance ?? ray.length },
    layers & ~Layer.map,
    accept,
    filter,
  );
  if (nearer || !hit) return nearer;
  const { distance, normal } = hit;
  return { owner, distance, normal, point: vec.add(ray.origin, vec.scale(ray.direction, distance)) };
}

function castAtCells({ map }: Physics, { origin, direction, length }: Ray): TerrainHit | null {
  const terrains = map.terrainsAround(vec.add(origin, vec.scale(direction, length / 2)), length / 2);
  return terrains.reduce<TerrainHit | null>(
    (nearest, terrain) => castTerrainRay(terrain, origin, direction, nearest?.distance ?? length) ?? nearest,
    null,
  );
}

function castAtColliders(
  physics: Physics,
  ray: Ray,
  layers: number,
  accept?: (owner: Owner) => boolean,
  filter?: InstanceFilter,
): RayHit | null {
  const hit = physics.world.castRayAndGetNormal(
    new RAPIER.Ray(toVector(ray.origin), toVector(ray.direction)),
    ray.length,
    true,
    undefined,
    queryGroups(layers),
    undefined,
    undefined,
    accept && ((collider) => accept(physics.ownerOf(collider))),
  );
  const distance = hit?.timeOfImpact ?? ray.length;
  const shelved = castAtShelved(physics.reserve, { ...ray, length: distance }, layers, accept, filter);
  if (!hit || (shelved && shelved.distance < distance)) return shelved;
  const point = vec.add(ray.origin, vec.scale(ray.direction, distance));
  return { owner: physics.ownerOf(hit.collider), distance, point, normal: fromVector(hit.normal) };
}

/** Chooses among the instances that a query finds, by their keys. */
export interface InstanceFilter {
  /** Asked first, of one that is only near, to save the exact test. */
  skips(key: number): boolean;
  /** Asked once of each that is found. */
  admits(key: number): boolean;
}

/** The owner of each collider in `layers` that reaches into the volume. */
export function overlapping(physics: Physics, volume: Volume, layers: number, filter?: InstanceFilter): Owner[] {
  const { colliders, shelved } = piecesIn(physics, volume, layers, filter);
  const verdicts = new Map<number, boolean>();
  const isAdmitted = (owner: Owner): boolean => {
    if (!filter || owner.kind !== "entity") return true;
    const { key } = owner.instance;
    if (!verdicts.has(key)) verdicts.set(key, filter.admits(key));
    return verdicts.get(key) as boolean;
  };
  return [
    ...colliders.map((collider) => physics.ownerOf(collider)).filter(isAdmitted),
    ...shelved.map(({ owner }) => owner),
  ];
}

/** What reaches into the volume: Rapier's colliders, and the pieces that are in the reserve instead, which `filter` is for. */
export function piecesIn(
  physics: Physics,
  volume: Volume,
  layers: number,
  filter?: InstanceFilter,
): { colliders: RAPIER.Collider[]; shelved: PlacedPiece[] } {
  const { center } = volume;
  const half: Vec3 = "radius" in volume ? [volume.radius, volume.radius, volume.radius] : vec.scale(volume.size, 0.5);
  const shape = "radius" in volume ? new RAPIER.Ball(volume.radius) : new RAPIER.Cuboid(...half);
  const reaches = (piece: PlacedPiece): boolean =>
    shape.intersectsShape(toVector(center), UPRIGHT, piece.shape, toVector(piece.position), toRotation(piece.rotation));
  const shelved = shelvedIn(physics.reserve, boundsAround(center, half), layers, (instance) => {
    const pieces = filter?.skips(instance.key) ? [] : instance.placedPieces().filter(reaches);
    return pieces.length > 0 && filter?.admits(instance.key) !== false ? pieces : [];
  });
  return { colliders: collidersIn(physics, shape, center, layers), shelved };
}

/** Rapier's own. That is all there is around a watcher; anywhere else, use `overlapping`. */
export function collidersIn(physics: Physics, shape: RAPIER.Shape, center: Vec3, layers: number): RAPIER.Collider[] {
  const found: RAPIER.Collider[] = [];
  const collect = (collider: RAPIER.Collider): boolean => found.push(collider) > 0;
  physics.world.intersectionsWithShape(toVector(center), UPRIGHT, shape, collect, undefined, queryGroups(layers));
  return found;
}
