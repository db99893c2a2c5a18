import type RAPIER from "@dimforge/rapier3d-compat";
import { TICK_SECONDS } from "../../sdk/abi.ts";
import { type Vec3, vec } from "../../sdk/vectors.ts";
import type { Bump } from "./character-capsule.ts";
import { CHARACTER } from "./character-size.ts";
import type { PhysicsInstance } from "./collider-world.ts";
import { fromVector, toVector } from "./convert.ts";
import { DEFAULT_MASS } from "./traits.ts";

/** The dynamic body that a character is pushing. */
export interface Pushed {
  readonly key: number;
  /** The share of the character's stride by which it gives way: 1 if it is light, and 0 if it is jammed. */
  readonly give: number;
}

/** A character's move into a dynamic body. `stride` is the part of the move that points into the body. */
export interface Push extends Bump {
  readonly instance: PhysicsInstance;
  readonly stride: Vec3;
  /** The height of the character's feet. */
  readonly feetY: number;
}

/** Whether a character steps onto a low dynamic body. It pushes a light, compact one, such as a ball, instead. */
export function isWalkable({ archetype, bounds }: PhysicsInstance): boolean {
  const size = vec.sub(bounds.max, bounds.min);
  const longest = Math.max(...size);
  const isFlat = longest >= 2 * CHARACTER.radius && Math.min(...size) <= longest / 2;
  return isFlat || (archetype.mass ?? DEFAULT_MASS) >= CHARACTER.mass / 2;
}

/** `Pushed.give` before it has been measured. */
export function expectedGive({ archetype }: PhysicsInstance): number {
  return Math.min(1, (2 * CHARACTER.mass) / (CHARACTER.mass + (archetype.mass ?? DEFAULT_MASS)));
}

/**
 * Strikes the body as the character's mass would, so that it keeps ahead. Returns how well it was keeping ahead before.
 * Rapier's controller passes on only what is left of the move, which halves the walk and makes it stutter.
 */
export function pushBody(
  body: RAPIER.RigidBody,
  { point, normal, stride, feetY }: Pick<Push, "point" | "normal" | "stride" | "feetY">,
): number {
  const middle = fromVector(body.worldCom());
  // Against an upright face, Rapier reports a point at any height of the capsule's side, which would topple a crate.
  const level = Math.max(feetY + CHARACTER.radius, Math.min(feetY + CHARACTER.height - CHARACTER.radius, middle[1]));
  const at: Vec3 = Math.abs(normal[1]) < 0.05 ? [point[0], level, point[2]] : point;
  const direction = vec.normalize(stride);
  const wanted = vec.length(stride) / TICK_SECONDS;
  const speed = vec.dot(fromVector(body.velocityAtPoint(toVector(at))), direction);
  const [x, y, z] = vec.cross(vec.sub(at, middle), direction);
  const { m11, m12, m13, m22, m23, m33 } = body.effectiveWorldInvInertia();
  const turning = m11 * x * x + m22 * y * y + m33 * z * z + 2 * (m12 * x * y + m13 * x * z + m23 * y * z);
  const impulse = (wanted - speed) / (body.invMass() + turning + 1 / CHARACTER.mass);
  if (impulse > 0) body.applyImpulseAtPoint(toVector(vec.scale(direction, impulse)), toVector(at), true);
  // A body that nearly keeps up is about to, and the page would take the dip for a slower walk.
  return speed > 0.75 * wanted ? 1 : Math.max(0, speed / wanted);
}
