import { ROTATION, TRANSFORM_SIZE } from "../../sdk/abi.ts";
import { readQuat, readVec3, type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import { radiusOfBounds } from "../physics/extent.ts";
import { grown } from "../physics/grown.ts";
import type { Instance } from "../physics/instance.ts";
import { compose, type Path, type Pose, shiftOf, turnOf } from "../physics/pose.ts";
import type { MovingShape } from "../physics/sweep.ts";
import type { EntityTable } from "./entity-table.ts";

/** In metres: a script's move of up to this much in a tick is always motion. */
export const MAX_SUDDEN_STEP = 0.25;
/** A longer move is motion too, if it differs from the last tick's by no more than that, plus this share of it. */
const MAX_STEP_CHANGE = 0.25;
const POSE_SIZE = 7;

/** One tick's move, and the part of it that is motion. The rest is a teleport. */
export interface Step {
  readonly made: Path;
  readonly motion: Path;
}

/** Tells motion from a teleport, for the shift and the turn apart. `last` is the same thing's move in the last tick. */
export function judgeStep(made: Path, radius: number, last: Path | undefined): Step {
  const isMotion = (measure: (path: Path) => Vec3, metres: number): boolean => {
    const [now, before] = [vec.scale(measure(made), metres), last ? vec.scale(measure(last), metres) : ZERO];
    return (
      vec.length(now) <= MAX_SUDDEN_STEP ||
      vec.distance(now, before) <= MAX_SUDDEN_STEP + MAX_STEP_CHANGE * vec.length(before)
    );
  };
  const { from, to } = made;
  const position = (isMotion(shiftOf, 1) ? from : to).position;
  return { made, motion: { from: { position, rotation: (isMotion(turnOf, radius) ? from : to).rotation }, to } };
}

/** The steps of an instance, and of its pieces within it if its parts have changed. */
interface Steps {
  readonly own: Step;
  readonly pieces: readonly Step[] | undefined;
}

/** How instances have moved in this step, without their teleports. */
export class Motions {
  /** By slot: where a `moveTo` or a walk took it from. That is motion at any speed. */
  readonly journeys = new Map<number, Vec3>();

  readonly #table: EntityTable;
  /** By slot: the pose at the start of the step, which is valid if the slot's stamp is this step's number. */
  #starts = new Float64Array(256 * POSE_SIZE);
  #stamps = new Float64Array(256);
  #step = 1;
  /** Where the pieces were at the start of the step, for the instances that were reshaped. */
  readonly #layouts = new Map<Instance, readonly Pose[]>();
  #judged = new Map<Instance, Steps>();
  #judgedLast = new Map<Instance, Steps>();

  constructor(table: EntityTable) {
    this.#table = table;
  }

  /** Call before an instance moves. Returns about the most that any of its points has moved in this step. */
  note({ key: slot, radius }: Instance, from: Pose, to: Pose): number {
    if (slot >= this.#stamps.length) {
      this.#stamps = grown(this.#stamps, slot + 1);
      this.#starts = grown(this.#starts, this.#stamps.length * POSE_SIZE);
    }
    const starts = this.#starts;
    const at = slot * POSE_SIZE;
    const isFirst = this.#stamps[slot] !== this.#step;
    this.#stamps[slot] = this.#step;
    let [shift, cosine] = [0, 0];
    for (let part = 0; part < ROTATION; part++) {
      if (isFirst) starts[at + part] = from.position[part] as number;
      shift += ((to.position[part] as number) - (starts[at + part] as number)) ** 2;
    }
    for (let part = 0; part < 4; part++) {
      if (isFirst) starts[at + ROTATION + part] = from.rotation[part] as number;
      cosine += (to.rotation[part] as number) * (starts[at + ROTATION + part] as number);
    }
    return Math.sqrt(shift) + 2 * Math.sqrt(Math.max(0, 1 - cosine * cosine)) * radius;
  }

  /** Call before the instance is reshaped. */
  noteLayout(instance: Instance): void {
    if (this.#layouts.has(instance)) return;
    this.#layouts.set(
      instance,
      instance.pieces.map(({ layout }) => layout),
    );
  }

  /** Call when the slot's instance is removed. */
  forget(slot: number): void {
    if (slot < this.#stamps.length) this.#stamps[slot] = 0;
  }

  /** Each of the instance's pieces on its way. Call once all of this step's moves have been made. */
  of(instance: Instance): MovingShape[] {
    const { own, pieces } = this.#stepsOf(instance);
    return instance.pieces.map(({ shape, bounds, layout }, index) => ({
      shape,
      bounds,
      from: compose(own.motion.from, pieces?.[index]?.motion.from ?? layout),
      to: compose(own.motion.to, layout),
    }));
  }

  /** As `of`, for the last tick's move, if that looked like a teleport and has turned out to be the start of a motion. */
  missedBy(instance: Instance): MovingShape[] {
    const [last, now] = [this.#judgedLast.get(instance)?.own, this.#stepsOf(instance).own];
    const isLong = (path: Path): boolean => vec.length(shiftOf(path)) > MAX_SUDDEN_STEP;
    if (!last || isLong(last.motion) || !isLong(last.made) || !isLong(now.motion)) return [];
    if (this.journeys.has(instance.key)) return [];
    return instance.pieces.map(({ shape, bounds, layout }) => ({
      shape,
      bounds,
      from: compose(last.made.from, layout),
      to: compose(last.made.to, layout),
    }));
  }

  endStep(): void {
    this.#step++;
    if (this.#judged.size + this.#judgedLast.size + this.#layouts.size + this.journeys.size === 0) return;
    this.#judgedLast = this.#judged;
    this.#judged = new Map();
    this.#layouts.clear();
    this.journeys.clear();
  }

  #stepsOf(instance: Instance): Steps {
    const known = this.#judged.get(instance);
    if (known) return known;
    const { key: slot, pieces } = instance;
    const last = this.#judgedLast.get(instance);
    const to = poseAt(this.#table.transforms, slot * TRANSFORM_SIZE);
    const made = { from: this.#stamps[slot] === this.#step ? poseAt(this.#starts, slot * POSE_SIZE) : to, to };
    let own = instance.body ? { made, motion: made } : judgeStep(made, instance.radius, last?.own.made);
    const position = instance.body ? undefined : this.journeys.get(slot);
    if (position) {
      const motion = { from: { position, rotation: own.motion.from.rotation }, to };
      own = { made: { from: { position, rotation: made.from.rotation }, to }, motion };
    }
    const layouts = this.#layouts.get(instance);
    const steps = {
      own,
      pieces:
        layouts &&
        pieces.map(({ layout, bounds }, index) =>
          judgeStep({ from: layouts[index] as Pose, to: layout }, radiusOfBounds(bounds), last?.pieces?.[index]?.made),
        ),
    };
    this.#judged.set(instance, steps);
    return steps;
  }
}

export function poseAt(transforms: ArrayLike<number>, at: number): Pose {
  return { position: readVec3(transforms, at), rotation: readQuat(transforms, at + ROTATION) };
}
