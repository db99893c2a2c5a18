import type { Owner } from "./collider-world.ts";

export const MAP_SIDE = -1;

/** An owner as one number: an instance's key, `MAP_SIDE`, or less than that for a player. */
export function sideOf(owner: Owner): number {
  if (owner.kind === "entity") return owner.instance.key;
  return owner.kind === "player" ? sideOfPlayer(owner.key) : MAP_SIDE;
}

export function sideOfPlayer(key: number): number {
  return -2 - key;
}
