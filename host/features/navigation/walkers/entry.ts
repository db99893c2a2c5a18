import { rotationOfYaw } from "../../../../sdk/vectors.ts";
import { CHARACTER } from "../../../physics/character-size.ts";
import type { Owner } from "../../../physics/collider-world.ts";
import { BLOCKING } from "../../../physics/groups.ts";
import { DOWN, isBoxBlocked } from "../../../physics/obstruction.ts";
import { castRay, overlapping } from "../../../physics/queries.ts";
import type { World } from "../../../world/world.ts";
import type { Body } from "../mesh/body.ts";
import type { Obstacles } from "../mesh/obstacles.ts";
import type { Spot } from "../mesh/polygon.ts";

const STEP = CHARACTER.stepHeight;
/** In metres. A walker is checked at one height, just over what it can step on. */
const HALF_HEIGHT = 0.05;

/** Whether a walker that is off the mesh can get to the spot: at most a step up, and through no wall or floor. */
export function canEnter(world: World, obstacles: Obstacles, body: Body, spot: Spot): boolean {
  const { physics } = world;
  const feet = physics.map.surfaceAbove([body.x, body.feet, body.z]) ?? body.feet;
  if (spot.y - feet > STEP) return false;
  const level = Math.max(feet, spot.y) + STEP + HALF_HEIGHT;
  const around = overlapping(physics, { center: [body.x, level, body.z], radius: 1e-3 }, BLOCKING);
  const blocks = (owner: Owner): boolean => {
    if (owner.kind !== "entity") return true;
    if (!obstacles.isInMesh(owner.instance.key)) return false;
    // It may leave a solid that was put on top of it.
    const isSame = (other: Owner) => other.kind === "entity" && other.instance === owner.instance;
    return !around.some(isSame);
  };
  const [dx, dz] = [spot.x - body.x, spot.z - body.z];
  const box = {
    center: [body.x + dx / 2, level, body.z + dz / 2] as const,
    // Half its width, because it may begin by leaning into a wall. That is still too wide for a cage's bars.
    half: [body.rim / 2, HALF_HEIGHT, Math.max(1e-3, Math.hypot(dx, dz) / 2)] as const,
    rotation: rotationOfYaw(Math.atan2(dx, dz)),
  };
  if (isBoxBlocked(physics, box, BLOCKING, blocks)) return false;
  const drop = { origin: [spot.x, level, spot.z] as const, direction: DOWN, length: level - spot.y - STEP };
  return !castRay(physics, drop, BLOCKING, blocks);
}
