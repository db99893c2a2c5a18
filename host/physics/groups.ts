import { COLLISION_GROUPS } from "../../sdk/fields.ts";

/** What a collider is, as bits of Rapier's 16. Queries choose among these. */
export const CollisionLayer = {
  map: 1,
  solid: 2,
  /** It reports touches. */
  contact: 4,
  /** Not solid, yet it takes a press that nothing else takes. */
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
