import { TRANSFORM_SIZE } from "../../sdk/abi.ts";
import { type Vec3, vec } from "../../sdk/vectors.ts";
import type { Instance } from "../physics/instance.ts";
import type { Pose } from "../physics/pose.ts";
import { MAX_SUDDEN_STEP } from "../physics/sweep.ts";
import { Motions, poseAt } from "./motions.ts";
import { Pushers } from "./pushers.ts";
import { Sweeps } from "./sweeps.ts";
import type { WorldCore } from "./world-core.ts";

/** Passes each move to what needs more of it than its end: pushing dynamic bodies, and fast movers' touches. */
export class Movers {
  readonly #world: WorldCore;
  readonly #motions: Motions;
  readonly #pushers: Pushers;
  readonly #sweeps: Sweeps;

  constructor(world: WorldCore) {
    this.#world = world;
    this.#motions = new Motions(world.table);
    this.#pushers = new Pushers(world, this.#motions);
    this.#sweeps = new Sweeps(world, this.#motions);
  }

  /** False when nothing could be pushed or touched, and moves cost nothing more. */
  get isWatching(): boolean {
    const { physics } = this.#world;
    return physics.hasBodies || physics.counts.contact > 0;
  }

  /** Call before the instance is moved to where the table has it, or is reshaped. */
  moving(instance: Instance, isReshaped: boolean): void {
    if (instance.body) this.bodyChanged(instance);
    if (instance.body || !this.isWatching) return;
    const to = this.#poseOf(instance);
    const distance = this.#motions.note(instance, instance.pose, to);
    if (isReshaped) this.#motions.noteLayout(instance);
    if (this.#motions.isPlainTeleport(instance, to)) this.#pushers.moved(instance, to.position, distance);
    else this.#notify(instance, to.position, isReshaped ? Infinity : distance);
  }

  /** Whether a scripted instance's shift to where the table has it can neither push nor jump over anything. */
  isPlainShift(instance: Instance): boolean {
    if (this.#world.physics.hasBodies || instance.isCulled) return false;
    const { position, safeStep, key } = instance;
    const { transforms } = this.#world.table;
    let squared = 0;
    for (let axis = 0; axis < 3; axis++)
      squared += ((transforms[key * TRANSFORM_SIZE + axis] as number) - (position[axis] as number)) ** 2;
    return squared <= Math.min(MAX_SUDDEN_STEP, safeStep) ** 2;
  }

  /** Call when physics has moved a body, while the table still has its old pose. */
  stepped(instance: Instance, to: Pose): void {
    this.bodyChanged(instance);
    if (this.#world.physics.counts.contact === 0) return;
    if (this.#motions.note(instance, this.#poseOf(instance), to) > instance.safeStep) this.#sweeps.add(instance);
  }

  /** Call when a `moveTo` or a walk takes an entity further than `MAX_SUDDEN_STEP`. */
  travelled(slot: number, from: Vec3): void {
    this.#motions.journeys.set(slot, from);
  }

  /** Call when the mod's `on_tick` and timers skip this tick. */
  skipped(mod: number): void {
    this.#motions.skipping.add(mod);
  }

  /** Call when a dynamic body is made or is given a velocity. */
  bodyChanged(instance: Instance): void {
    this.#pushers.bodyChanged(instance);
  }

  removed(instance: Instance): void {
    this.#motions.forget(instance.key);
    this.#pushers.removed(instance);
  }

  beforeStep(instances: readonly (Instance | undefined)[], zeroTime: boolean): void {
    // An instance that was made in this step has had no move to note, though its journey has begun.
    for (const [slot, from] of this.#motions.journeys) {
      const instance = instances[slot];
      if (!instance || instance.body || !this.isWatching) continue;
      const position = this.#world.table.position(slot);
      this.#notify(instance, position, vec.distance(from, position));
    }
    if (!zeroTime) for (const mod of this.#world.heldBack) this.skipped(mod);
    for (const instance of this.#motions.findWaiting())
      this.#pushers.moved(instance, this.#world.table.position(instance.key), Infinity);
    this.#pushers.drive(zeroTime);
  }

  afterStep(zeroTime: boolean): void {
    this.#sweeps.run(zeroTime);
    this.#motions.endStep();
  }

  #notify(instance: Instance, position: Vec3, distance: number): void {
    this.#pushers.moved(instance, position, distance);
    if (distance > Math.min(MAX_SUDDEN_STEP, instance.safeStep)) this.#sweeps.add(instance);
  }

  #poseOf({ key: slot }: Instance): Pose {
    return poseAt(this.#world.table.transforms, slot * TRANSFORM_SIZE);
  }
}
