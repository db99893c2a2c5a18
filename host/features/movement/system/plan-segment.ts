import type { Obstacle } from "../../../../sdk/abi.ts";
import { type Quat, type Vec3, vec } from "../../../../sdk/vectors.ts";
import { CHARACTER } from "../../../physics/character-size.ts";
import type { ColliderHit, Owner } from "../../../physics/collider-world.ts";
import { BLOCKING } from "../../../physics/groups.ts";
import { DOWN, isBoxBlocked } from "../../../physics/obstruction.ts";
import { castRay } from "../../../physics/queries.ts";
import type { World } from "../../../world/world.ts";

const STEP = CHARACTER.stepHeight;
const STEEPEST = Math.tan(CHARACTER.maxSlope);
/** In metres: the greatest height from which an entity that starts walking in the air drops to the ground. */
const LONGEST_FALL = 256;
/** In metres from a walker's middle. A larger walker is checked only this far, which bounds a segment's cost. */
const LONGEST_REACH = 8;
/** A walker counts as a little smaller than it is, so that it fits a gap of its own width. */
const WIDTH_FACTOR = 0.9;

/**
 * Returns where the entity's origin is after walking `metres` in the direction of `rotation`, or what stops it. An entity
 * that `isHostControlled` passes through creatures. `onColliderTested` is called for each collider that is tested.
 */
export function planSegment(
  world: World,
  slot: number,
  rotation: Quat,
  metres: number,
  isHostControlled: boolean,
  onColliderTested: () => void,
): Vec3 | Obstacle {
  const { physics, table } = world;
  const { min, max } = world.boundsAt(slot);
  const reachOf = (extent: number): number => Math.max(0.01, Math.min(LONGEST_REACH, extent * WIDTH_FACTOR));
  const [nose, tail, side] = [reachOf(max[2]), reachOf(-min[2]), reachOf(Math.max(max[0], -min[0]))];
  const height = Math.max(STEP + 0.1, Math.min(2 * LONGEST_REACH, max[1] - min[1]));
  const [x, y, z] = table.position(slot);
  const feet = y + min[1];
  const forward = vec.rotate([0, 0, 1], rotation);
  const at = (ahead: number, level: number): Vec3 => [x + forward[0] * ahead, level, z + forward[2] * ahead];
  const blocks = blockerFor(world, slot, forward, isHostControlled, onColliderTested);
  const supports = (owner: Owner): boolean => blocks(owner) && isFixed(world, owner);
  const groundAt = (ahead: number, top: number, bottom: number): ColliderHit | null =>
    castRay(physics, { origin: at(ahead, top), direction: DOWN, length: top - bottom + 1e-3 }, BLOCKING, supports);

  const surface = physics.map.surfaceAbove([x, feet, z]) ?? feet;
  const here = groundAt(0, surface + STEP, surface - LONGEST_FALL);
  if (!here) return "cliff";
  if (here.distance === 0) return "wall";
  const ground = here.point[1];
  // The walker's front or back may rest on a step. If it is higher than that explains, it is in the air.
  const stance = Math.max(ground, feet - ground <= STEP + STEEPEST * Math.max(nose, tail) ? feet : ground);
  if (metres === 0) return [x, stance - min[1], z];

  const reach = metres + nose;
  const slope = STEP + STEEPEST * reach;
  const front = groundAt(reach, stance + Math.min(height, slope), ground - slope);
  if (!front) return "cliff";
  const climb = Math.max(0, -vec.dot(here.normal, forward) / here.normal[1]) * reach;
  if (front.distance === 0 || (isLevel(front) && front.point[1] > stance + STEP + climb)) return "wall";
  if (isSteep(front) && front.point[1] > stance) return "wall";
  const middle = groundAt(metres, stance + STEP, ground - STEP);
  if (!middle) return "cliff";
  if (middle.distance === 0) return "wall";
  if (isSteep(middle)) return middle.point[1] > ground ? "wall" : "cliff";
  // A walker that is already in water may walk out of it.
  if (!isUnderWater(world, here.point) && [front, middle].some(({ point }) => isUnderWater(world, point)))
    return "water";

  const back = groundAt(metres - tail, stance + 0.01, middle.point[1]);
  const rests = [front, back].map((hit) => (hit && hit.distance > 0 && isLevel(hit) ? hit.point[1] : -Infinity));
  const next = Math.max(middle.point[1], ...rests);
  const base = Math.max(stance, next, front.point[1]);
  const [bottom, top] = [base + STEP, Math.max(base + STEP + 0.1, next + height)];
  const half: Vec3 = [side, (top - bottom) / 2, reach / 2];
  const body = { center: at(reach / 2, (top + bottom) / 2), half, rotation };
  return isBoxBlocked(physics, body, BLOCKING, blocks) ? "wall" : at(metres, next - min[1]);
}

export function isSteep({ normal }: ColliderHit): boolean {
  return normal[1] < Math.cos(CHARACTER.maxSlope);
}

export function isUnderWater(world: World, [x, y, z]: Vec3): boolean {
  return y < (world.physics.map.ground.waterAt(x, z) ?? -Infinity);
}

/** Whether the collider stays in place like a floor: it is not a creature, a walker or a dynamic body. */
function isFixed({ table }: World, owner: Owner): boolean {
  if (owner.kind !== "entity") return true;
  const { origin, journey } = table.read(owner.instance.key);
  return !owner.instance.traits.dynamic && !origin && !journey?.walk;
}

function isLevel({ normal }: ColliderHit): boolean {
  return normal[1] > 0.999;
}

function blockerFor(
  world: World,
  slot: number,
  forward: Vec3,
  isHostControlled: boolean,
  onColliderTested: () => void,
): (owner: Owner) => boolean {
  const { table } = world;
  const { group, ignoreGroups } = table.read(slot);
  const isOwn = (other: number | undefined): boolean => {
    const holder = other === undefined ? undefined : table.read(other).attachment?.to;
    return other === slot || (typeof holder === "number" && isOwn(table.slotOf(holder)));
  };
  return (owner) => {
    if (owner.kind !== "entity") return true;
    onColliderTested();
    const { key } = owner.instance;
    const other = table.read(key);
    if (ignoreGroups.includes(other.group) || other.ignoreGroups.includes(group)) return false;
    if (isOwn(key) || (isHostControlled && other.origin)) return false;
    // Walkers do not steer, so two that met would both give up.
    if (other.journey?.walk) return false;
    // Movable things block only from ahead. Otherwise two that overlap would block each other for ever.
    return isFixed(world, owner) || vec.dot(vec.sub(table.position(key), table.position(slot)), forward) > 0;
  };
}
