import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import { inverse, type Vec3, vec } from "../../../sdk/vectors.ts";
import { type Pose, transformOf } from "../../peer/interpolation.ts";
import { CHARACTER } from "../../physics/character-size.ts";
import { TICKS_PER_SEND } from "../../wire/packet.ts";

/** In metres a second. */
const SPEED = { leastWalk: 0.3, leastRise: 3, leastFall: 2, freeFall: 20, teleport: 120 } as const;
/** In m/s²: how far a measured acceleration may be from gravity's, given that positions come in steps of 5 mm. */
const GRAVITY_ERROR = 9;

/** The pose of the entity that a player with these feet stands on, if any. It is updated in place. */
export type FindFloor = (feet: Vec3) => Pose | undefined;

/** Works out from a player's drawn positions whether they stand, walk or are in the air, so that nothing is sent for it. */
export class Gait {
  /** In metres a second over the floor. It is negative for a player who backs away. */
  speed = 0;
  isAirborne = false;

  #last: { tick: number; feet: Vec3; rise: number; seconds: number; floor?: Pose; onFloor?: Vec3 } | null = null;

  /** It measures over a whole send, since between two sends every track is a straight line. */
  measure(tick: number, feet: Vec3, yaw: number, findFloor: FindFloor): void {
    const last = this.#last ?? { tick, feet, rise: 0, seconds: 0 };
    this.#last = last;
    if (Math.abs(tick - last.tick) < TICKS_PER_SEND) return;
    const seconds = Math.abs(tick - last.tick) / TICKS_PER_SECOND;
    const from = last.floor && last.onFloor ? toWorld(last.onFloor, last.floor) : last.feet;
    const [x, rise, z] = vec.scale(vec.sub(feet, from), 1 / seconds);

    // Slopes, stairs and lifts change a player's height too, but only a flight does so at the rate of gravity.
    const slowing = (last.rise - rise) / ((seconds + last.seconds) / 2);
    const isBallistic = Math.abs(slowing - CHARACTER.gravity) < GRAVITY_ERROR;
    const isFast = rise > SPEED.leastRise || rise < -SPEED.leastFall;
    const isTeleport = Math.hypot(x, rise, z) > SPEED.teleport;
    this.isAirborne = !isTeleport && (rise < -SPEED.freeFall || (isBallistic && (isFast || this.isAirborne)));
    const pace = Math.hypot(x, z);
    const isBacking = x * Math.sin(yaw) + z * Math.cos(yaw) < -0.3 * pace;
    this.speed = isTeleport || pace < SPEED.leastWalk ? 0 : isBacking ? -pace : pace;

    const floor = !this.isAirborne && vec.distance(feet, last.feet) > 0 ? findFloor(feet) : undefined;
    this.#last = { tick, feet, rise, seconds, ...(floor && { floor, onFloor: toLocal(feet, floor) }) };
  }
}

function toLocal(point: Vec3, pose: Pose): Vec3 {
  const { position, rotation } = transformOf(pose);
  return vec.rotate(vec.sub(point, position), inverse(rotation));
}

function toWorld(point: Vec3, pose: Pose): Vec3 {
  const { position, rotation } = transformOf(pose);
  return vec.add(position, vec.rotate(point, rotation));
}
