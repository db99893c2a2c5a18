/**
 * A point or a direction in metres. y is up, and +z is an object's front.
 *
 * @example
 * const above: Vec3 = [0, 2, 0];
 */
export type Vec3 = readonly [x: number, y: number, z: number];

/**
 * A rotation as a quaternion. To turn about y alone, `yaw` is simpler.
 *
 * @example
 * const upsideDown: Quat = [1, 0, 0, 0];
 */
export type Quat = readonly [x: number, y: number, z: number, w: number];

/**
 * Arithmetic on vectors. Each function returns a new value.
 *
 * @example
 * const towards = vec.normalize(vec.sub(goal.position, ball.position));
 * ball.velocity = vec.scale(towards, 12);
 */
export const vec = {
  add: (a: Vec3, b: Vec3): Vec3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]],
  sub: (a: Vec3, b: Vec3): Vec3 => [a[0] - b[0], a[1] - b[1], a[2] - b[2]],
  scale: (a: Vec3, by: number): Vec3 => [a[0] * by, a[1] * by, a[2] * by],
  dot: (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2],
  cross: (a: Vec3, b: Vec3): Vec3 => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]],
  length: (a: Vec3): number => Math.sqrt(vec.dot(a, a)),
  distance: (a: Vec3, b: Vec3): number => vec.length(vec.sub(a, b)),
  /** The same direction with length 1; a zero vector stays zero. */
  normalize: (a: Vec3): Vec3 => vec.scale(a, 1 / (vec.length(a) || 1)),
  /** `a` at 0 and `b` at 1. */
  lerp: (a: Vec3, b: Vec3, t: number): Vec3 => vec.add(a, vec.scale(vec.sub(b, a), t)),
  rotate(a: Vec3, rotation: Quat): Vec3 {
    const axis: Vec3 = [rotation[0], rotation[1], rotation[2]];
    const twice = vec.scale(vec.cross(axis, a), 2);
    return vec.add(vec.add(a, vec.scale(twice, rotation[3])), vec.cross(axis, twice));
  },
} as const;

export const ZERO: Vec3 = [0, 0, 0];
export const ONE: Vec3 = [1, 1, 1];
export const UNTURNED: Quat = [0, 0, 0, 1];

export function scaleAxes([x, y, z]: Vec3, scale: Vec3): Vec3 {
  return [x * scale[0], y * scale[1], z * scale[2]];
}

export function rotationOfYaw(yaw: number): Quat {
  return [0, Math.sin(yaw / 2), 0, Math.cos(yaw / 2)];
}

/** The heading of the rotated front, from -π to π. */
export function yawOf([x, y, z, w]: Quat): number {
  return Math.atan2(2 * (x * z + w * y), 1 - 2 * (x * x + y * y));
}

/** `inner` first, then `outer`. */
export function combine(outer: Quat, inner: Quat): Quat {
  const [ax, ay, az, aw] = outer;
  const [bx, by, bz, bw] = inner;
  return [
    aw * bx + ax * bw + ay * bz - az * by,
    aw * by - ax * bz + ay * bw + az * bx,
    aw * bz + ax * by - ay * bx + az * bw,
    aw * bw - ax * bx - ay * by - az * bz,
  ];
}

export function inverse([x, y, z, w]: Quat): Quat {
  return [-x, -y, -z, w];
}

/** Yaw 0 looks along +z; a positive pitch looks up. */
export function directionOf(yaw: number, pitch: number): Vec3 {
  return [Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
}

export function readVec3(numbers: ArrayLike<number>, at: number): Vec3 {
  return [numbers[at] as number, numbers[at + 1] as number, numbers[at + 2] as number];
}

export function readQuat(numbers: ArrayLike<number>, at: number): Quat {
  return [numbers[at] as number, numbers[at + 1] as number, numbers[at + 2] as number, numbers[at + 3] as number];
}
