import { AnimationClip, Euler, Quaternion, QuaternionKeyframeTrack, VectorKeyframeTrack } from "three";
import type { AVATAR_ANIMATIONS } from "../../../sdk/player-settings.ts";
import type { Vec3 } from "../../../sdk/vectors.ts";

/** In metres: the height of the joint that the whole body hangs from. */
export const HIP_HEIGHT = 0.65;
const JOINTS = ["hips", "head", "left-arm", "right-arm", "left-leg", "right-leg"] as const;
const KEYFRAMES_PER_SECOND = 30;

/** Each joint's angles about x, y and z, where a negative x swings a limb forward. `rise` moves the hips up. */
type Stance = Partial<Record<(typeof JOINTS)[number], Vec3>> & { readonly rise?: number };

/** Each has its length in seconds, and its stance at an angle that goes once round in that time. */
const MOTIONS: Record<(typeof AVATAR_ANIMATIONS)[number], readonly [number, (phase: number) => Stance]> = {
  idle: [
    3,
    (phase) => ({
      rise: 0.008 * (Math.cos(phase) - 1),
      head: [0.03 * Math.sin(phase), 0, 0],
      ...arms(0, 0.04 * (1 - Math.cos(phase))),
    }),
  ],
  walk: [
    0.55,
    (phase) => ({
      rise: 0.035 * (Math.cos(2 * phase) - 1),
      hips: [0.1, 0.08 * Math.sin(phase), 0],
      head: [-0.08, -0.08 * Math.sin(phase), 0],
      "left-leg": [0.8 * Math.sin(phase) - 0.1, 0, 0],
      "right-leg": [-0.8 * Math.sin(phase) - 0.1, 0, 0],
      "left-arm": [-0.85 * Math.sin(phase), 0, 0.08],
      "right-arm": [0.85 * Math.sin(phase), 0, -0.08],
    }),
  ],
  jump: [0, () => ({ "left-leg": [-0.85, 0, 0.1], "right-leg": [0.5, 0, -0.1], ...arms(-0.3, 1.5) })],
  sit: [
    0,
    () => ({
      rise: 0.12 - HIP_HEIGHT,
      "left-leg": [-1.55, 0, 0.1],
      "right-leg": [-1.55, 0, -0.1],
      ...arms(-0.95, -0.1),
    }),
  ],
  wave: [1.5, (phase) => ({ head: [0, 0, -0.1], "right-arm": [0, 0, -2.3 - 0.3 * Math.sin(3 * phase)] })],
  lie: [0, () => ({ rise: 0.3 - HIP_HEIGHT, hips: [-Math.PI / 2, 0, 0], head: [0, 0.5, 0], ...arms(0.3, 0.7) })],
};

/** The default body's animations. */
export function buildAvatarClips(): AnimationClip[] {
  return Object.entries(MOTIONS).map(([name, [seconds, stanceAt]]) => {
    const steps = Math.ceil(seconds * KEYFRAMES_PER_SECOND);
    const shares = Array.from({ length: steps + 1 }, (_, step) => step / (steps || 1));
    const times = shares.map((share) => share * seconds);
    const stances = shares.map((share) => stanceAt(share * 2 * Math.PI));
    const heights = stances.flatMap(({ rise = 0 }) => [0, HIP_HEIGHT + rise, 0]);
    const turns = JOINTS.filter((joint) => stances[0]?.[joint]).map((joint) => {
      const angles = stances.map((stance) => new Euler(...(stance[joint] as Vec3)));
      const values = angles.flatMap((euler) => new Quaternion().setFromEuler(euler).toArray());
      return new QuaternionKeyframeTrack(`${joint}.quaternion`, times, values);
    });
    // A stance that does not move lasts a second when a script plays it once.
    return new AnimationClip(name, seconds || 1, [new VectorKeyframeTrack("hips.position", times, heights), ...turns]);
  });
}

function arms(swing: number, spread: number): Stance {
  return { "left-arm": [swing, 0, spread], "right-arm": [swing, 0, -spread] };
}
