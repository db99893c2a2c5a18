import { TICK_SECONDS, TICKS_PER_SECOND } from "../../../../sdk/abi.ts";
import { type Vec3, vec } from "../../../../sdk/vectors.ts";
import { pushBody } from "../../../physics/character-push.ts";
import { COST } from "../../../world/workload.ts";
import type { World } from "../../../world/world.ts";
import type { Body } from "../mesh/body.ts";
import type { Walker } from "./walker.ts";

/** In ticks against dynamic bodies, within `metres` of where that began: when a walker begins to push, and when it gives up. */
const BLOCKED = { push: 20, giveUp: 10 * TICKS_PER_SECOND, metres: 1.5 } as const;

/**
 * The mesh knows nothing of dynamic bodies, so a way may lead through a swinging door or a crate. Call in each tick in which
 * one touches the walker from ahead. Returns false once the walker has given up.
 */
export function pressOn(world: World, walker: Walker, blocker: Body): boolean {
  const { body, slot, journey } = walker;
  if (!walker.blocked || Math.hypot(body.x - walker.blocked.x, body.z - walker.blocked.z) > BLOCKED.metres)
    walker.blocked = { x: body.x, z: body.z, ticks: 0 };
  const ticks = ++walker.blocked.ticks;
  const instance = world.colliders.instanceOf(blocker.slot);
  if (ticks >= BLOCKED.push && instance?.body && world.table.archetype(slot).solid) {
    const reach = blocker.gapTo(body.x, body.z);
    const towards: Vec3 = [blocker.towardsX, 0, blocker.towardsZ];
    const point = vec.add([body.x, body.feet, body.z], vec.scale(towards, reach));
    const stride = vec.scale(towards, journey.speed * TICK_SECONDS);
    pushBody(instance.body, { point, normal: vec.scale(towards, -1), stride, feetY: body.feet });
    world.colliders.movers.bodyChanged(instance);
    world.workload.add(walker.mod, COST.query);
  }
  return ticks < BLOCKED.giveUp;
}
