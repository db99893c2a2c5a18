import { checkKeys, checkName, describe } from "./checks.ts";
import type { Entity } from "./entity.ts";
import {
  anchorsOf,
  checkJointSettings,
  checkLever,
  type JointEnd,
  type JointKind,
  MAX_JOINTS,
  type Motor,
  SETTING_KEYS,
} from "./joint-settings.ts";
import { handles, recordOf } from "./runtime/entities.ts";
import type { EntityRecord } from "./runtime/entity-record.ts";
import { perCall, session } from "./runtime/session.ts";
import type { Vec3 } from "./vectors.ts";

/**
 * What a joint holds, and how. Points and directions are in the world, as it is at the time of the call.
 *
 * @example
 * const lamp: JointOptions = { kind: "rope", a: ball, anchor: [0, 5, 0], length: 2 };
 */
export interface JointOptions {
  readonly kind: JointKind;
  readonly a: Entity;
  /** Left out, the joint holds `a` to the world. */
  readonly b?: Entity | undefined;
  /**
   * The pivot, which is `a`'s position unless given. A rope or a spring runs from `a`'s position to this point on `b`,
   * which is `b`'s position unless given; it can also take a point for each end.
   */
  readonly anchor?: Vec3 | readonly [onA: Vec3, onB: Vec3] | undefined;
  /** What a hinge turns about, which is up unless given, or what a slider moves along. */
  readonly axis?: Vec3 | undefined;
  /** How far `a` may go from where it is now: in radians for a hinge, and in metres for a slider. */
  readonly limits?: readonly [least: number, most: number] | undefined;
  /**
   * Drives a hinge or a slider at a `speed`, with at most `force` in newtons or newton metres. With a `target` it stops there,
   * and `speed` is 3 radians or 1.5 m a second unless given.
   */
  readonly motor?: Motor | undefined;
  /** A rope's greatest length, or a spring's length at rest. Left out, it is the length now. */
  readonly length?: number | undefined;
  /** A spring's newtons for each metre. Left out, it is 50 for each kilogram that hangs on it. */
  readonly stiffness?: number | undefined;
  /** A spring's newtons for each metre a second. Left out, it is 2 for each kilogram. */
  readonly damping?: number | undefined;
}

/**
 * The uids of the ends of the joints that this call has added, and null for those that it has removed. `others` is how
 * many more there may be. Only a mod that is near its limit asks the host for them.
 */
const known = perCall(() => ({
  ends: new Map<string, readonly number[] | null>(),
  others: session().ask("jointCount"),
}));

/**
 * Holds dynamic bodies to each other, to scripted entities, or to the world. Ids are this mod's own.
 *
 * @example
 * joints.add("door", { kind: "hinge", a: door, anchor: [4, 1, 0], limits: [-1.5, 1.5] });
 */
export const joints = {
  /**
   * Adds a joint, or replaces the one with this id. With the same kind, ends, anchor and axis, it goes on from where it
   * has swung to, so it is safe to call in `on_start`, or in each tick to change a motor.
   */
  add(id: string, options: JointOptions): void {
    checkName(id, "a joint's id");
    const { a, b, ...rest } = checkKeys(options, "a joint's options", ["a", "b", ...SETTING_KEYS]);
    const settings = checkJointSettings(rest);
    const records = b === undefined ? [endRecord(a, "a")] : [endRecord(a, "a"), endRecord(b, "b")];
    if (a === b) throw new Error("a joint needs two different entities; leave b out to hold a to the world");
    if (!records.every((record) => record.mayWrite())) return;
    if (!records.some(({ archetype }) => archetype.dynamic))
      throw new Error(
        `a joint needs an end that physics moves; give ${records[0]?.archetype.name} body = "dynamic", or use attach()`,
      );
    const [first, second] = [endOf(options.a), options.b && endOf(options.b)];
    const anchors = anchorsOf(settings, first[1], second?.[1]);
    if (records[0]?.archetype.dynamic) checkLever(anchors[0], first[1]);
    if (second && records[1]?.archetype.dynamic) checkLever(anchors[1], second[1]);
    requireRoomFor(id);
    session().emit(["joint", id, first, second ?? null, settings]);
    known().ends.set(id, second ? [first[0], second[0]] : [first[0]]);
  },

  /** Does nothing if there is no such joint. */
  remove(id: string): void {
    session().emit(["removeJoint", checkName(id, "a joint's id")]);
    known().ends.set(id, null);
  },
};

function endRecord(value: unknown, name: string): EntityRecord {
  const record = handles.recordOf(value);
  if (record) return record;
  throw new TypeError(`a joint's ${name} must be an entity, not ${describe(value)}`);
}

function endOf({ uid, position, rotation }: Entity): JointEnd {
  return [uid, position, rotation];
}

function requireRoomFor(id: string): void {
  const call = known();
  const { ends } = call;
  if (call.others + ends.size < MAX_JOINTS) return;
  if (call.others > 0) for (const [other, uids] of session().ask("joints")) if (!ends.has(other)) ends.set(other, uids);
  call.others = 0;
  const isKept = (uids: readonly number[] | null | undefined) => uids?.every((uid) => !recordOf(uid).despawnedHere);
  if (isKept(ends.get(id))) return;
  for (const [other, uids] of ends) if (!isKept(uids)) ends.delete(other);
  if (ends.size >= MAX_JOINTS)
    throw new RangeError(`this mod has its limit of ${MAX_JOINTS} joints; call joints.remove() for some`);
}
