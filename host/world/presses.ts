import type { Vec3 } from "../../sdk/vectors.ts";
import type { ColliderHit, Owner } from "../physics/collider-world.ts";
import { BLOCKING, CollisionLayer } from "../physics/groups.ts";
import { castRay } from "../physics/queries.ts";
import type { WorldPlayer } from "./player.ts";
import type { World } from "./world.ts";

/** In metres from the eye. */
export const REACH = 3;

export interface PressTarget {
  readonly slot: number;
  /** An index into its scene's nodes, or -1 for a shape. */
  readonly node: number;
  readonly point: Vec3;
  readonly distance: number;
}

/** What a player's press would reach: the first solid if it takes presses, else a pick-up in front of that solid. */
export function findPressTarget(world: World, player: WorldPlayer): PressTarget | null {
  if (world.physics.counts.interact === 0) return null;
  const takesPress = (owner: Owner): boolean => {
    if (owner.kind !== "entity" || !owner.instance.archetype.interact) return false;
    const { audience, attachment } = world.table.read(owner.instance.key);
    return attachment?.to !== player.id && (audience?.includes(player.id) ?? true);
  };
  const ray = { origin: player.eye, direction: player.direction, length: REACH };
  const solid = castRay(world.physics, ray, BLOCKING);
  if (solid && takesPress(solid.owner)) return targetOf(solid);
  const inFront = { ...ray, length: solid?.distance ?? REACH };
  const pickUp = castRay(world.physics, inFront, CollisionLayer.pickUp, takesPress);
  return pickUp && targetOf(pickUp);
}

function targetOf({ owner, point, distance }: ColliderHit): PressTarget | null {
  return owner.kind === "entity" ? { slot: owner.instance.key, node: owner.node, point, distance } : null;
}
