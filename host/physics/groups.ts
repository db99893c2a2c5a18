import { COLLISION_GROUPS } from "../../sdk/fields.ts";

/** The kinds of collider, as bits of Rapier's 16-bit groups. Queries filter by them. */
export const CollisionLayer = {
  map: 1,
  solid: 2,
  /** Reports touches. */
  contact: 4,
  /** Not solid, but takes a press that no solid takes. */
  pickUp: 8,
  player: 16,
} as const;

export const BLOCKING = CollisionLayer.map | CollisionLayer.solid;

/** Rapier's default, with which a collider exerts forces on all that it meets. */
export const ALL_SOLVER_GROUPS = 0xffff_ffff;

const QUERY = 32;
const FIRST_GROUP = 256;
export const ALL_GROUPS = FIRST_GROUP * (2 ** COLLISION_GROUPS - 1);

export function groupBit(group: number): number {
  return FIRST_GROUP << group;
}

/** Two colliders meet when each `is` something that the other `meets`. */
export function colliderGroups(is: number, meets: number): number {
  return ((is << 16) | meets | QUERY) >>> 0;
}

/** The same groups, for a collider that no query finds. */
export function withoutQueries(groups: number): number {
  return (groups & ~QUERY) >>> 0;
}

export function doGroupsMeet(a: number, b: number): boolean {
  return ((a >>> 16) & b) !== 0 && ((b >>> 16) & a) !== 0;
}

export function queryGroups(layers: number): number {
  return ((QUERY << 16) | layers) >>> 0;
}
