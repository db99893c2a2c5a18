import type RAPIER from "@dimforge/rapier3d-compat";
import type { Quat, Vec3 } from "../../sdk/vectors.ts";
import type { Archetype } from "../content/content.ts";
import type { Bounds } from "../formats/vectors.ts";
import { toVector, UPRIGHT } from "./convert.ts";
import { queryGroups } from "./groups.ts";
import type { Traits } from "./traits.ts";

/** What the map's colliders may use of `Physics`. */
export interface ColliderWorld {
  readonly world: RAPIER.World;
  addCollider(description: RAPIER.ColliderDesc, body: RAPIER.RigidBody | null, owner: Owner): RAPIER.Collider;
  removeCollider(collider: RAPIER.Collider): void;
  ownerOf(collider: RAPIER.Collider): Owner;
  changed(): void;
}

/** What the rest of physics may use of an `Instance`, which documents the members. */
export interface PhysicsInstance {
  readonly key: number;
  readonly archetype: Archetype;
  readonly traits: Traits;
  readonly body: RAPIER.RigidBody | null;
  readonly removed: boolean;
  readonly isCulled: boolean;
  readonly bounds: Bounds;
  readonly layers: number;
  readonly position: Vec3;
  readonly radius: number;
  readonly safeStep: number;
  readonly velocity: Vec3;
  reach(): Bounds;
  placedPieces(): PlacedPiece[];
  cull(): number;
  restore(): number;
}

/** Who a collider belongs to. */
export type Owner =
  | { readonly kind: "map" }
  | { readonly kind: "player"; readonly key: number }
  /** `node` is an index into its scene's nodes, or -1 for a shape. */
  | { readonly kind: "entity"; readonly instance: PhysicsInstance; readonly node: number };

export interface PlacedPiece {
  readonly owner: Owner;
  readonly shape: RAPIER.Shape;
  readonly position: Vec3;
  readonly rotation: Quat;
}

export interface Ray {
  readonly origin: Vec3;
  /** Of length 1. */
  readonly direction: Vec3;
  readonly length: number;
}

export interface ColliderHit {
  readonly owner: Owner;
  readonly distance: number;
  readonly point: Vec3;
  readonly normal: Vec3;
}

/** Finds only the colliders that are in Rapier. That is complete near an activator; elsewhere, use `overlapping`. */
export function collidersIn(
  physics: ColliderWorld,
  shape: RAPIER.Shape,
  center: Vec3,
  layers: number,
): RAPIER.Collider[] {
  const found: RAPIER.Collider[] = [];
  const collect = (collider: RAPIER.Collider): boolean => found.push(collider) > 0;
  physics.world.intersectionsWithShape(toVector(center), UPRIGHT, shape, collect, undefined, queryGroups(layers));
  return found;
}
