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

export function queryGroups(layers: number): number {
  return ((QUERY << 16) | layers) >>> 0;
}
