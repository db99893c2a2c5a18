import RAPIER from "@dimforge/rapier3d-compat";
import { TRANSFORM_SIZE } from "../../../sdk/abi.ts";
import type { Motor } from "../../../sdk/joint-settings.ts";
import { fromRotation, fromVector, toRotation, toVector } from "../../physics/convert.ts";
import { createKinematicBody, drive } from "../../physics/kinematic.ts";
import { compose, type Path, type Pose, relativeTo } from "../../physics/pose.ts";
import { DEFAULT_MASS } from "../../physics/traits.ts";
import { judgeStep, poseAt } from "../../world/motions.ts";
import type { World } from "../../world/world.ts";
import { THE_WORLD } from "./measure.ts";
import type { SavedJoint } from "./saved-forms.ts";

/** For each kilogram. A weight then hangs 20 cm low, and stops bouncing in a few seconds. */
const SPRING = { stiffness: 50, damping: 2 } as const;
/** For each kilogram. With these a motor holds its speed under load, and settles on a near target in half a second. */
const MOTOR = { stiffness: 90_000, damping: 15_000 } as const;
/** The default speeds towards a target, a second. From this one a lift slows by less than gravity, and throws nothing. */
const TRAVEL_SPEED = { metres: 1.5, radians: 3 } as const;
/** Rapier refuses a rope of no length. */
const SHORTEST_ROPE = 1e-3;

/** The slots of a joint's ends. Null is the world. */
export type EndSlots = readonly [a: number, b: number | null];

/** A kinematic body at the anchor, in place of an entity that physics does not move. */
interface Follower {
  readonly body: RAPIER.RigidBody;
  readonly slot: number;
  readonly frame: Pose;
  last: Path;
}

/** A joint in Rapier. It lasts only as long as its ends' bodies do. */
export class Constraint {
  readonly #world: World;
  readonly #joint: RAPIER.ImpulseJoint;
  /** The ends' own bodies. */
  readonly #dynamic: RAPIER.RigidBody[] = [];
  /** In place of the end that has no body, if there is one. */
  #standIn: RAPIER.RigidBody | null = null;
  #follower: Follower | null = null;
  /** Each end's body, and the joint's pose on it. */
  readonly #ends: readonly (readonly [RAPIER.RigidBody, Pose])[];
  readonly #isHinge: boolean;
  #motor: Motor | null = null;
  /** What the motor was last told: to go forwards, to go back, or with 0 to hold its target. */
  #way: number | undefined;

  /** At least one end must have a body. */
  constructor(world: World, saved: SavedJoint, slots: EndSlots) {
    this.#world = world;
    const [bodyA, frameA] = this.#hold(slots[0], saved.a);
    const [bodyB, frameB] = this.#hold(slots[1], saved.b);
    this.#ends = [
      [bodyA, frameA],
      [bodyB, frameB],
    ];
    this.#isHinge = saved.settings.kind === "hinge";
    const masses = slots.flatMap((slot) =>
      slot !== null && world.colliders.instanceOf(slot)?.body ? (world.table.archetype(slot).mass ?? DEFAULT_MASS) : [],
    );
    // Rapier measures the second body's angle or travel from the first.
    const joint = world.physics.world.createImpulseJoint(describeJoint(saved, Math.min(...masses)), bodyB, bodyA, true);
    joint.setLocalFrame1(toVector(frameB.position), toRotation(frameB.rotation));
    joint.setLocalFrame2(toVector(frameA.position), toRotation(frameA.rotation));
    this.#joint = joint;
    const { limits, motor } = saved.settings;
    if (limits) (joint as RAPIER.UnitImpulseJoint).setLimits(...limits);
    if (motor) this.setMotor(motor);
  }

  /** Only for a hinge or a slider. */
  setMotor(motor: Motor): void {
    this.#motor = motor;
    this.#way = undefined;
    (this.#joint as RAPIER.UnitImpulseJoint).setMotorMaxForce(motor.force ?? Infinity);
    this.runMotor();
    this.wake();
  }

  /**
   * Call after each step in which an end is awake. Returns whether the motor is under way. Rapier's
   * pull on a target grows with the distance, which would hurl a load, so a far target is approached at a steady speed.
   */
  runMotor(): boolean {
    if (!this.#motor) return false;
    const joint = this.#joint as RAPIER.UnitImpulseJoint;
    const { target, speed = this.#isHinge ? TRAVEL_SPEED.radians : TRAVEL_SPEED.metres } = this.#motor;
    const left = target === undefined ? Infinity : target - this.#position();
    const isNear = target !== undefined && Math.abs(left) * MOTOR.stiffness < speed * MOTOR.damping;
    const way = isNear ? 0 : Math.sign(left);
    // Configuring a motor wakes its bodies, so one that is at its target could never sleep.
    if (way !== this.#way && isNear) joint.configureMotor(target, 0, MOTOR.stiffness, MOTOR.damping);
    else if (way !== this.#way) joint.configureMotor(0, way * speed, 0, MOTOR.damping);
    this.#way = way;
    return !isNear && speed > 0;
  }

  wake(): void {
    for (const body of this.#dynamic) body.wakeUp();
  }

  /** Takes the anchor to where a scripted end is now. Returns true if it must be called for the next step too. */
  follow(zeroTime: boolean): boolean {
    const follower = this.#follower;
    if (!follower) return false;
    const made = { from: follower.last.to, to: this.#frameOn(follower.slot, follower.frame) };
    drive(follower.body, zeroTime ? { from: made.to, to: made.to } : judgeStep(made, 1, follower.last).motion);
    follower.last = made;
    const hasMoved = !isSamePose(made.from, made.to);
    if (hasMoved) this.wake();
    return hasMoved;
  }

  remove(): void {
    const { world } = this.#world.physics;
    world.removeImpulseJoint(this.#joint, true);
    if (this.#standIn) world.removeRigidBody(this.#standIn);
  }

  /** Returns the body for an end, and the joint's pose on that body. */
  #hold(slot: number | null, frame: Pose): [RAPIER.RigidBody, Pose] {
    const { physics, colliders } = this.#world;
    const own = slot === null ? null : colliders.instanceOf(slot)?.body;
    if (own) {
      this.#dynamic.push(own);
      return [own, frame];
    }
    const pose = slot === null ? frame : this.#frameOn(slot, frame);
    const last = { from: pose, to: pose };
    const body =
      slot === null ? physics.world.createRigidBody(RAPIER.RigidBodyDesc.fixed()) : createKinematicBody(physics);
    drive(body, last);
    this.#standIn = body;
    if (slot !== null) this.#follower = { body, slot, frame, last };
    return [body, THE_WORLD];
  }

  /** A hinge's angle, or a slider's travel. */
  #position(): number {
    const [a, b] = this.#ends.map(([body, frame]) =>
      compose({ position: fromVector(body.translation()), rotation: fromRotation(body.rotation()) }, frame),
    ) as [Pose, Pose];
    const { position, rotation } = relativeTo(b, a);
    return this.#isHinge ? 2 * Math.atan(rotation[0] / rotation[3]) : position[0];
  }

  #frameOn(slot: number, frame: Pose): Pose {
    return compose(poseAt(this.#world.table.transforms, slot * TRANSFORM_SIZE), frame);
  }
}

/** The anchors and the axis are placeholders, because only a joint that exists takes a whole frame for each end. */
function describeJoint({ settings, span }: SavedJoint, mass: number): RAPIER.JointData {
  const [origin, axis, upright] = [toVector(THE_WORLD.position), toVector([1, 0, 0]), toRotation(THE_WORLD.rotation)];
  const length = settings.length ?? span;
  switch (settings.kind) {
    case "fixed":
      return RAPIER.JointData.fixed(origin, upright, origin, upright);
    case "hinge":
      return RAPIER.JointData.revolute(origin, origin, axis);
    case "slider":
      return RAPIER.JointData.prismatic(origin, origin, axis);
    case "ball":
      return RAPIER.JointData.spherical(origin, origin);
    case "rope":
      return RAPIER.JointData.rope(Math.max(SHORTEST_ROPE, length), origin, origin);
    case "spring": {
      const stiffness = settings.stiffness ?? SPRING.stiffness * mass;
      return RAPIER.JointData.spring(length, stiffness, settings.damping ?? SPRING.damping * mass, origin, origin);
    }
  }
}

function isSamePose(a: Pose, b: Pose): boolean {
  return (
    a.position.every((part, axis) => part === b.position[axis]) &&
    a.rotation.every((part, index) => part === b.rotation[index])
  );
}
