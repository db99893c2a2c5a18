import { type Vec3, vec } from "../../sdk/vectors.ts";
import type { ColliderHit, Owner, Ray } from "../physics/collider-world.ts";
import { above, pivotLift } from "../physics/crosshair.ts";
import { BLOCKING, CollisionLayer } from "../physics/groups.ts";
import { castRay } from "../physics/queries.ts";
import type { WorldPlayer } from "./player.ts";
import type { World } from "./world.ts";

/** In metres from the eye. */
export const REACH = 3;
const AIM_METRES = 100;
/** In metres: a ray to a point on a surface may meet that surface this much early, by rounding. */
const TOLERANCE = 0.02;

export interface PressTarget {
  readonly slot: number;
  /** An index into its scene's nodes, or -1 for a shape. */
  readonly node: number;
  readonly point: Vec3;
  readonly distance: number;
}

/** How far above the eye the line of the player's crosshair passes. It is 0 except in third person. */
export function crosshairLift({ physics }: World, player: WorldPlayer): number {
  if (player.setting("camera")?.mode !== "third") return 0;
  const seat = player.seat?.slot;
  const isNotSeat = (owner: Owner): boolean => owner.kind !== "entity" || owner.instance.key !== seat;
  return pivotLift(
    player.eye,
    (origin, direction, length) =>
      castRay(physics, { origin, direction, length }, BLOCKING, isNotSeat)?.distance ?? length,
  );
}

/**
 * What a player's press would reach: the first solid under the crosshair if it takes presses, else a pick-up in front of
 * that solid. In third person it must also be within reach of the eye, with no other solid in between.
 */
export function findPressTarget(world: World, player: WorldPlayer): PressTarget | null {
  if (world.physics.counts.interact === 0) return null;
  const takesPress = (owner: Owner): boolean => {
    if (owner.kind !== "entity" || !owner.instance.archetype.interact) return false;
    const { audience, attachment } = world.table.read(owner.instance.key);
    return attachment?.to !== player.id && (audience?.includes(player.id) ?? true);
  };
  const { eye, direction } = player;
  const lift = crosshairLift(world, player);
  const ray = { origin: above(eye, lift), direction, length: REACH + lift };
  const solid = castRay(world.physics, ray, BLOCKING);
  const inFront = { ...ray, length: solid?.distance ?? ray.length };
  const findPickUp = () =>
    world.physics.counts.pickUps > 0 ? castRay(world.physics, inFront, CollisionLayer.pickUp, takesPress) : null;
  const hit = solid && takesPress(solid.owner) ? solid : findPickUp();
  const target = hit && targetOf(hit);
  if (!target || lift === 0) return target;

  const distance = vec.distance(eye, target.point);
  if (distance > REACH) return null;
  const between = castRay(world.physics, rayTo(eye, target.point), BLOCKING);
  const blocker = between && targetOf(between);
  return !between || (blocker?.slot === target.slot && blocker.node === target.node) ? { ...target, distance } : null;
}

/**
 * What a player's action is aimed at: the point under the crosshair, unless something is between that and the eye.
 * `direction` is from the eye.
 */
export function findAim(world: World, player: WorldPlayer): { direction: Vec3; point: Vec3; owner: Owner | null } {
  const isOther = (owner: Owner): boolean => owner.kind !== "player" || owner.key !== player.number;
  const cast = (ray: Ray) => castRay(world.physics, ray, BLOCKING | CollisionLayer.player, isOther);
  const { eye, direction } = player;
  const lift = crosshairLift(world, player);
  const origin = above(eye, lift);
  const hit = cast({ origin, direction, length: AIM_METRES });
  const point = hit?.point ?? vec.add(origin, vec.scale(direction, AIM_METRES));
  if (lift === 0) return { direction, point, owner: hit?.owner ?? null };
  const fromEye = rayTo(eye, point);
  const first = cast(fromEye) ?? hit;
  return { direction: fromEye.direction, point: first?.point ?? point, owner: first?.owner ?? null };
}

function rayTo(origin: Vec3, point: Vec3): Ray {
  const length = Math.max(0, vec.distance(origin, point) - TOLERANCE);
  return { origin, direction: vec.normalize(vec.sub(point, origin)), length };
}

function targetOf({ owner, point, distance }: ColliderHit): PressTarget | null {
  return owner.kind === "entity" ? { slot: owner.instance.key, node: owner.node, point, distance } : null;
}
