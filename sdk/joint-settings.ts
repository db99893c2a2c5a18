// What `joints.add` sends to the host, and the checks that both sides make of it.
import { checkKeys, checkList, checkNumber, checkOneOf, checkVector, describe, MAX_SPEED } from "./checks.ts";
import { type Quat, type Vec3, vec } from "./vectors.ts";

export const MAX_JOINTS = 1000;
/** In metres. It bounds lengths, a slider's travel, and how far a joint's anchor is from a dynamic end. */
export const MAX_JOINT_REACH = 1000;
const MAX_FORCE = 1e9;

/** The settings that each kind takes, besides `anchor`. */
const KEYS_BY_KIND = {
  fixed: [],
  hinge: ["axis", "limits", "motor"],
  slider: ["axis", "limits", "motor"],
  ball: [],
  rope: ["length"],
  spring: ["length", "stiffness", "damping"],
} as const;
export type JointKind = keyof typeof KEYS_BY_KIND;
const KINDS = Object.keys(KEYS_BY_KIND) as JointKind[];
const OPTIONAL_KEYS = ["axis", "limits", "motor", "length", "stiffness", "damping"] as const;
export const SETTING_KEYS = ["kind", "anchor", ...OPTIONAL_KEYS] as const;

export type Motor = (
  | { readonly speed: number; readonly target?: never }
  | { readonly target: number; readonly speed?: number }
) & { readonly force?: number };

/** A joint's options without its ends. Null is the default. */
export interface JointSettings {
  readonly kind: JointKind;
  readonly anchor: Vec3 | readonly [onA: Vec3, onB: Vec3] | null;
  readonly axis: Vec3 | null;
  readonly limits: readonly [least: number, most: number] | null;
  readonly motor: Motor | null;
  readonly length: number | null;
  readonly stiffness: number | null;
  readonly damping: number | null;
}

/** How far a hinge or a slider can go either way. */
interface Travel {
  readonly most: number;
  readonly unit: string;
}

/** An entity, and where it is at the time of the call. */
export type JointEnd = readonly [uid: number, position: Vec3, rotation: Quat];

/** Whether the kind holds two points apart, where the others hold one point or line in common. */
export function hasLength(kind: JointKind): boolean {
  return kind === "rope" || kind === "spring";
}

export function checkJointSettings(value: unknown): JointSettings {
  const given = checkKeys(value, "a joint's options", SETTING_KEYS);
  const kind = checkOneOf(given.kind, "a joint's kind", KINDS);
  const takes = (each: JointKind, key: string): boolean => (KEYS_BY_KIND[each] as readonly string[]).includes(key);
  for (const key of OPTIONAL_KEYS) {
    if (given[key] == null || takes(kind, key)) continue;
    const kinds = KINDS.filter((each) => takes(each, key)).join(" or a ");
    throw new TypeError(`a ${kind} joint has no ${key}; leave it out, or use a ${kinds}`);
  }
  const optional = <T>(key: keyof typeof given, check: (value: unknown) => T): T | null =>
    given[key] == null ? null : check(given[key]);
  const travel = kind === "hinge" ? { most: Math.PI, unit: "radians" } : { most: MAX_JOINT_REACH, unit: "metres" };
  if (kind === "slider" && given.axis == null)
    throw new TypeError("a slider needs the direction that it slides in, as in axis: [0, 1, 0]");
  return {
    kind,
    anchor: optional("anchor", (anchor) => checkAnchor(anchor, kind)),
    axis: optional("axis", checkAxis),
    limits: optional("limits", (limits) => checkLimits(limits, travel)),
    motor: optional("motor", (motor) => checkMotor(motor, travel)),
    length: optional("length", (length) => checkNumber(length, "length", 0, MAX_JOINT_REACH)),
    stiffness: optional("stiffness", (stiffness) => checkNumber(stiffness, "stiffness", 0, MAX_FORCE)),
    damping: optional("damping", (damping) => checkNumber(damping, "damping", 0, MAX_FORCE)),
  };
}

/** The points in the world at which the joint holds `a` and `b`, given where those are. */
export function anchorsOf({ kind, anchor }: JointSettings, a: Vec3, b: Vec3 | undefined): readonly [Vec3, Vec3] {
  if (anchor?.length === 2) return anchor;
  if (!hasLength(kind)) return [anchor ?? a, anchor ?? a];
  const far = anchor ?? b;
  if (far) return [a, far];
  throw new TypeError(`a ${kind} needs something to hang from; give it b, or an anchor in the world`);
}

/** Throws if the joint would hold a dynamic body by so long a lever that 32-bit floats cannot solve it. */
export function checkLever(anchor: Vec3, position: Vec3): void {
  if (vec.distance(anchor, position) <= MAX_JOINT_REACH) return;
  throw new RangeError(
    `the anchor ${describe(anchor)} is over ${MAX_JOINT_REACH} m from the body at ${describe(position)}; an anchor is a point in the world, not an offset`,
  );
}

function checkAnchor(value: unknown, kind: JointKind): JointSettings["anchor"] {
  if (!hasLength(kind) || !Array.isArray(value) || !Array.isArray(value[0])) return checkVector(value, "anchor");
  const [onA, onB] = checkList(value, "anchor", 2);
  return [checkVector(onA, "the anchor on a"), checkVector(onB, "the anchor on b")];
}

function checkAxis(value: unknown): Vec3 {
  const axis = checkVector(value, "axis");
  if (vec.length(axis) < 1e-6) throw new RangeError("axis has no direction; give one such as [0, 1, 0]");
  return axis;
}

function checkLimits(value: unknown, { most, unit }: Travel): readonly [number, number] {
  const [first, second] = checkList(value, "limits", 2);
  const least = checkNumber(first, `the lower limit in ${unit}`, -most, most);
  return [least, checkNumber(second, `the upper limit in ${unit}`, least, most)];
}

function checkMotor(value: unknown, { most, unit }: Travel): Motor {
  const { speed, target, force } = checkKeys(value, "a motor", ["speed", "target", "force"]);
  if (speed === undefined && target === undefined)
    throw new TypeError("a motor needs either a speed or a target, as in motor: { speed: 2 }");
  const strength = force !== undefined && { force: checkNumber(force, "a motor's force", 0, MAX_FORCE) };
  if (target === undefined) return { speed: checkNumber(speed, "a motor's speed", -MAX_SPEED, MAX_SPEED), ...strength };
  return {
    target: checkNumber(target, `a motor's target in ${unit}`, -most, most),
    ...(speed !== undefined && { speed: checkNumber(speed, "the speed towards a target", 0, MAX_SPEED) }),
    ...strength,
  };
}
