import RAPIER from "@dimforge/rapier3d-compat";
import { type Vec3, vec } from "../../sdk/vectors.ts";
import { castTerrainRay } from "../content/terrain-ray.ts";
import { fromVector, toVector, UPRIGHT } from "./convert.ts";
import { Layer, queryGroups } from "./groups.ts";
import type { Owner, Physics } from "./physics.ts";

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

/** The nearest collider in `layers` that `accept` lets through. A ray that begins inside one hits it at once. */
export function castRay(physics: Physics, ray: Ray, layers: number, accept?: (owner: Owner) => boolean): RayHit | null {
  const terrain = layers & Layer.map ? physics.map.chunks?.terrain : undefined;
  if (!terrain) return castAtColliders(physics, ray, layers, accept);
  const owner: Owner = { kind: "map" };
  const hit = accept?.(owner) === false ? null : castTerrainRay(terrain, ray.origin, ray.direction, ray.length);
  const nearer = castAtColliders(physics, { ...ray, length: hit?.distance ?? ray.length }, layers & ~Layer.map, accept);
  if (nearer || !hit) return nearer;
  const { distance, normal } = hit;
  return { owner, distance, normal, point: vec.add(ray.origin, vec.scale(ray.direction, distance)) };
}

function castAtColliders(
  physics: Physics,
  ray: Ray,
  layers: number,
  accept?: (owner: Owner) => boolean,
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
  if (!hit) return null;
  const distance = hit.timeOfImpact;
  const point = vec.add(ray.origin, vec.scale(ray.direction, distance));
  return { owner: physics.ownerOf(hit.collider), distance, point, normal: fromVector(hit.normal) };
}

/** The owner of each collider in `layers` that reaches into the volume. */
export function overlapping(physics: Physics, volume: Volume, layers: number): Owner[] {
  const shape = "radius" in volume ? new RAPIER.Ball(volume.radius) : new RAPIER.Cuboid(...vec.scale(volume.size, 0.5));
  return collidersIn(physics, shape, volume.center, layers).map((collider) => physics.ownerOf(collider));
}

export function collidersWithin(physics: Physics, center: Vec3, radius: number, layers: number): RAPIER.Collider[] {
  return collidersIn(physics, new RAPIER.Ball(radius), center, layers);
}

export function collidersIn(physics: Physics, shape: RAPIER.Shape, center: Vec3, layers: number): RAPIER.Collider[] {
  const found: RAPIER.Collider[] = [];
  const collect = (collider: RAPIER.Collider): boolean => found.push(collider) > 0;
  physics.world.intersectionsWithShape(toVector(center), UPRIGHT, shape, collect, undefined, queryGroups(layers));
  return found;
}
