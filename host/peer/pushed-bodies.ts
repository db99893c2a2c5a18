import { readVec3, type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import { type Pose, poseOf, type Track } from "./interpolation.ts";
import type { Prediction } from "./prediction.ts";
import type { MirroredEntity } from "./read-fields.ts";

/** How long after the last push a body is still kept clear of the player, and how quickly a shift fades. */
const KEPT_MS = 500;
const EASE_MS = 90;
/** In metres: how much a shift can grow in one frame. */
const GROWTH = 0.5;

interface Drawn {
  readonly entity: MirroredEntity;
  readonly pose: Pose;
  readonly track: Track | null;
}

/**
 * The player is drawn ahead of the host and a body behind it, so a body that they push would be drawn inside or behind
 * them. This shifts it along the push until it is clear.
 */
export class PushedBodies {
  readonly #shifts = new Map<number, { direction: Vec3; metres: number; ageMs: number }>();

  /** Sets the poses of the pushed bodies for a frame at `tick`, and returns those bodies. */
  shift<D extends Drawn>(
    prediction: Prediction | null,
    all: ReadonlyMap<number, D>,
    feet: Vec3,
    tick: number,
    elapsedMs: number,
  ): D[] {
    for (const [uid, direction] of prediction?.pushes ?? []) {
      const { metres = 0, direction: before = ZERO } = this.#shifts.get(uid) ?? {};
      // The direction changes slowly while the shift is long, or the body would swing about.
      const blended = vec.normalize(vec.add(vec.scale(before, metres), vec.scale(direction, 0.1)));
      this.#shifts.set(uid, { direction: blended, metres, ageMs: 0 });
    }
    prediction?.pushes.clear();
    const shifted: D[] = [];
    for (const [uid, shift] of this.#shifts) {
      const drawn = all.get(uid);
      shift.ageMs += elapsedMs;
      if (!drawn || !prediction || (shift.ageMs > KEPT_MS && shift.metres === 0)) {
        this.#shifts.delete(uid);
        continue;
      }
      const { pose, track, entity } = drawn;
      if (track) track.read(tick, pose);
      else pose.splice(0, pose.length, ...poseOf(entity));
      const most = shift.metres + GROWTH;
      const needed = shift.ageMs > KEPT_MS ? 0 : prediction.clearance(uid, pose, shift.direction, feet, most);
      const faded = shift.metres * Math.exp(-elapsedMs / EASE_MS);
      shift.metres = Math.max(needed, faded < 0.002 ? 0 : faded);
      pose.splice(0, 3, ...vec.add(readVec3(pose, 0), vec.scale(shift.direction, shift.metres)));
      shifted.push(drawn);
    }
    return shifted;
  }
}
