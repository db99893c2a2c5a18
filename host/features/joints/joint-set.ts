import { hasLength } from "../../../sdk/joint-settings.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import { TRANSFORM_CHANGES } from "../../world/changes.ts";
import { HOST } from "../../world/entity-table.ts";
import { COST } from "../../world/workload.ts";
import type { World } from "../../world/world.ts";
import { Constraint, type EndSlots } from "./constraint.ts";
import type { SavedJoint } from "./saved-forms.ts";

export interface Joint {
  /** The index of the mod that added it. */
  readonly mod: number;
  readonly id: string;
  saved: SavedJoint;
  /** Null while it sleeps, because an end is dormant or unloaded. */
  slots: EndSlots | null;
  /** Null also while neither end has a body. */
  constraint: Constraint | null;
}

const NO_JOINTS: ReadonlySet<Joint> = new Set();

/**
 * Keeps Rapier's joints in line with their ends. A joint names an end by the entity's `jointKey`, because a level's
 * object gets a new uid each time that it loads.
 */
export class JointSet {
  readonly #world: World;
  readonly #byKey = new Map<number, Set<Joint>>();
  /** The slots of the ends that are in the world, by key. */
  readonly #slots = new Map<number, number>();
  /** The joints whose constraint is made before the next step. */
  readonly #toBuild = new Set<Joint>();
  /** The joints with an end that may have moved other than by physics. */
  readonly #toFollow = new Set<Joint>();

  constructor(world: World) {
    this.#world = world;
  }

  /** The entity's key, which it gets now if it has none. */
  keyOf(slot: number): number {
    const key = this.#world.table.read(slot).jointKey ?? this.#world.table.uid(slot);
    this.#world.setField(slot, "jointKey", key, HOST);
    return key;
  }

  at(slot: number): ReadonlySet<Joint> {
    const key = this.#world.table.fields[slot]?.jointKey;
    return (key != null && this.#byKey.get(key)) || NO_JOINTS;
  }

  /** Undefined unless that end is in the world. */
  slotOf(key: number): number | undefined {
    return this.#slots.get(key);
  }

  add(joint: Joint): void {
    for (const key of keysOf(joint)) getOrCreate(this.#byKey, key, () => new Set()).add(joint);
    this.#wake(joint);
  }

  /** Changes the settings of a joint that keeps its kind, its ends and its place on them. */
  change(joint: Joint, saved: SavedJoint): void {
    const [before, now] = [joint.saved.settings, saved.settings];
    const isSame = (key: keyof typeof now): boolean => JSON.stringify(before[key]) === JSON.stringify(now[key]);
    const isKept = (["limits", "length", "stiffness", "damping"] as const).every(isSame);
    joint.saved = saved;
    if (isKept && isSame("motor")) return;
    if (isKept && now.motor) joint.constraint?.setMotor(now.motor);
    else this.#rebuild(joint);
  }

  remove(joint: Joint): void {
    this.#sleep(joint);
    for (const key of keysOf(joint)) {
      const joints = this.#byKey.get(key);
      if (joints?.delete(joint) && joints.size === 0) this.#byKey.delete(key);
    }
  }

  /** Call when an entity has got its key, or has come back with it. */
  arrived(slot: number): void {
    const key = this.#world.table.read(slot).jointKey;
    if (key === null) return;
    this.#slots.set(key, slot);
    for (const joint of this.at(slot)) this.#wake(joint);
  }

  left(slot: number): void {
    const key = this.#world.table.fields[slot]?.jointKey;
    if (key == null) return;
    this.#slots.delete(key);
    for (const joint of this.at(slot)) this.#sleep(joint);
  }

  bodyReplaced(slot: number): void {
    for (const joint of this.at(slot)) this.#rebuild(joint);
  }

  beforePhysics(zeroTime: boolean): void {
    if (this.#byKey.size === 0) return;
    const { workload, colliders } = this.#world;
    for (const joint of this.#toBuild) {
      const { slots, saved } = joint;
      if (!slots?.some((slot) => slot !== null && colliders.instanceOf(slot)?.body)) continue;
      joint.constraint = new Constraint(this.#world, saved, slots);
      workload.add(joint.mod, COST.newCollider + COST.joint);
    }
    this.#toBuild.clear();
    this.#findMovedEnds();
    for (const joint of this.#toFollow) {
      workload.add(joint.mod, COST.move);
      if (!joint.constraint?.follow(zeroTime)) this.#toFollow.delete(joint);
    }
  }

  afterPhysics(): void {
    if (this.#byKey.size === 0) return;
    const { physics, workload, heldBack } = this.#world;
    // What is attached to a body or a player moves after the step.
    this.#findMovedEnds();
    const awake = new Set<Joint>();
    for (const { key: slot } of physics.awakeBodies()) for (const joint of this.at(slot)) awake.add(joint);
    for (const { mod, constraint } of awake) {
      workload.addAhead(mod, COST.joint);
      // Rapier would put a slow motor to sleep.
      if (constraint?.runMotor() && !heldBack.has(mod)) constraint.wake();
    }
  }

  #findMovedEnds(): void {
    const { table, colliders } = this.#world;
    const { changes } = table;
    for (const slot of changes.slots.length < this.#slots.size ? changes.slots : this.#slots.values()) {
      if (!(changes.of(slot) & TRANSFORM_CHANGES) || colliders.instanceOf(slot)?.body) continue;
      for (const joint of this.at(slot)) this.#toFollow.add(joint);
    }
  }

  #wake(joint: Joint): void {
    const [a, b] = [joint.saved.a, joint.saved.b].map(({ key }) => (key === null ? null : this.#slots.get(key)));
    if (joint.slots || a == null || b === undefined) return;
    joint.slots = [a, b];
    this.#exclude(joint, 1);
    this.#toBuild.add(joint);
  }

  #sleep(joint: Joint): void {
    this.#rebuild(joint);
    this.#exclude(joint, -1);
    joint.slots = null;
    this.#toBuild.delete(joint);
    this.#toFollow.delete(joint);
  }

  #rebuild(joint: Joint): void {
    joint.constraint?.remove();
    joint.constraint = null;
    this.#toBuild.add(joint);
  }

  /** Rapier's own switch for a joint's contacts knows nothing of an end that has no body. */
  #exclude({ slots, saved }: Joint, by: 1 | -1): void {
    if (slots && slots[1] !== null && !hasLength(saved.settings.kind))
      this.#world.exclusions.change(slots[0], slots[1], by);
  }
}

export function keysOf({ saved: { a, b } }: Pick<Joint, "saved">): number[] {
  return [a.key, b.key].filter((key) => key !== null);
}
