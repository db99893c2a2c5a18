import type { Owner } from "./collider-world.ts";

/** An `Owner` as one number: an entity's slot (its instance's key), `MAP`, or less than that for a player. */
export type OwnerId = number;
export const MAP: OwnerId = -1;

export function ownerIdOf(owner: Owner): OwnerId {
  if (owner.kind === "entity") return owner.instance.key;
  return owner.kind === "player" ? ownerIdOfPlayer(owner.key) : MAP;
}

export function ownerIdOfPlayer(number: number): OwnerId {
  return -2 - number;
}

export function playerNumberOf(id: OwnerId): number {
  return -2 - id;
}
