import { combine, inverse, type Quat, type Vec3, vec, ZERO } from "../../sdk/vectors.ts";

export interface Pose {
  readonly position: Vec3;
  readonly rotation: Quat;
}

/** Where something was when a step began, and where it is when the step ends. */
export interface Path {
  readonly from: Pose;
  readonly to: Pose;
}

/** A pose that is given in the space of `outer`, in the space that `outer` is in. */
export function compose(outer: Pose, inner: Pose): Pose {
  return {
    position: vec.add(outer.position, vec.rotate(inner.position, outer.rotation)),
    rotation: combine(outer.rotation, inner.rotation),
  };
}

/** The inverse of `compose`: `pose` in the space of `outer`. */
export function relativeTo(outer: Pose, pose: Pose): Pose {
  const back = inverse(outer.rotation);
  return { position: vec.rotate(vec.sub(pose.position, outer.position), back), rotation: combine(back, pose.rotation) };
}

export function shiftOf({ from, to }: Path): Vec3 {
  return vec.sub(to.position, from.position);
}

/** The shortest turn along the path: its axis, times its angle in radians. */
export function turnOf({ from, to }: Path): Vec3 {
  const [x, y, z, w] = combine(to.rotation, inverse(from.rotation));
  const sine = vec.length([x, y, z]);
  return sine < 1e-12 ? ZERO : vec.scale([x, y, z], ((w < 0 ? -2 : 2) * Math.atan2(sine, Math.abs(w))) / sine);
}

/** The pose after this share of the path, from 0 to 1. */
export function poseAlong(path: Path, share: number): Pose {
  if (share === 0) return path.from;
  if (share === 1) return path.to;
  const turn = turnOf(path);
  const half = (vec.length(turn) * share) / 2;
  return {
    position: vec.lerp(path.from.position, path.to.position, share),
    rotation: combine([...vec.scale(vec.normalize(turn), Math.sin(half)), Math.cos(half)], path.from.rotation),
  };
}
