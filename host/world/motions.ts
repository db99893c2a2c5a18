import { ROTATION, TRANSFORM_SIZE } from "../../sdk/abi.ts";
import { readQuat, readVec3, type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import { getOrCreate } from "../formats/multimap.ts";
import { radiusOfBounds } from "../physics/extent.ts";
import { grown } from "../physics/grown.ts";
import type { Instance } from "../physics/instance.ts";
import { compose, type Path, type Pose, poseAlong, shiftOf, turnOf } from "../physics/pose.ts";
import { MAX_SUDDEN_STEP, type MovingShape } from "../physics/sweep.ts";
import type { EntityTable } from "./entity-table.ts";

/** A long move is motion if it differs from the last tick's by at most `MAX_SUDDEN_STEP` plus this share of that move. */
const MAX_STEP_CHANGE = 0.25;
/** A solid whose mod skips ticks keeps its velocity for at most this many, since its script may have stopped it. */
const MOST_COASTING_TICKS = 15;
const POSE_SIZE = 7;

/** One move, and the part of it that is motion. The rest is a teleport. */
export interface Step {
  readonly made: Path;
  readonly motion: Path;
}

/** Tells motion from a teleport, for the shift and the turn apart. `last` is the same thing's move before this one. */
export function judgeStep(made: Path, radius: number, last: Path | undefined, ticks = 1, lastTicks = 1): Step {
  const isMotion = (measure: (path: Path) => Vec3, metres: number): boolean => {
    const now = vec.scale(measure(made), metres / ticks);
    const before = last ? vec.scale(measure(last), metres / lastTicks) : ZERO;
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
  /** How many ticks the move stands for: more than one if its mod skipped those before it. */
  readonly ticks: number;
  /** How many ticks its mod has skipped since the move. */
  readonly waited: number;
}

/** How instances have moved in this step, without their teleports. */
export class Motions {
  /** By slot: where a `moveTo` or a walk took it from. That is motion at any speed. */
  readonly journeys = new Map<number, Vec3>();
  /** The mods that skip this tick. */
  readonly skipping = new Set<number>();

  readonly #table: EntityTable;
  /** By slot: the pose at the start of the step, which is valid if the slot's stamp is this step's number. */
  #starts = new Float64Array(256 * POSE_SIZE);
  #stamps = new Float64Array(256);
  #step = 1;
  /** Where the pieces were at the start of the step, for the instances that were reshaped. */
  readonly #layouts = new Map<Instance, readonly Pose[]>();
  #judged = new Map<Instance, Steps>();
  #judgedLast = new Map<Instance, Steps>();
  /** By mod: how many ticks in a row it skipped just before this one. */
  #skipped = new Map<number, number>();

  constructor(table: EntityTable) {
    this.#table = table;
  }

  /** Call before an instance moves. Returns about the most that any of its points has moved in this step. */
  note(instance: Instance, from: Pose, to: Pose): number {
    const { key: slot, radius } = instance;
    if (slot >= this.#stamps.length) {
      this.#stamps = grown(this.#stamps, slot + 1);
      this.#starts = grown(this.#starts, this.#stamps.length * POSE_SIZE);
    }
    const starts = this.#starts;
    const at = slot * POSE_SIZE;
    const isFirst = this.#stamps[slot] !== this.#step;
    const waited = this.#skipped.size > 0 ? (this.#skipped.get(this.#table.payer(slot)) ?? 0) : 0;
    const stamp = this.#stamps[slot];
    if (stamp !== 0 && stamp === this.#step - 1 - waited && !instance.body)
      this.#recallTeleport(instance, from, waited);
    this.#stamps[slot] = this.#step;
    let shift = 0;
    let cosine = 0;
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

  /** Whether the instance's only move in this step is a long shift from rest to `to`. Such a move needs no sweep. */
  isPlainTeleport(instance: Instance, to: Pose): boolean {
    if (this.#judgedLast.has(instance) || this.#layouts.has(instance) || this.#skipped.size > 0) return false;
    const at = instance.key * POSE_SIZE;
    const isTurned = to.rotation.some((part, axis) => part !== this.#starts[at + ROTATION + axis]);
    return !isTurned && this.#isFarFromStart(instance, to);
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

  /** The instances that were moving when their mod began to skip ticks. Call once in each step, after all moves. */
  findWaiting(): Instance[] {
    if (this.skipping.size === 0) return [];
    return [...this.#judgedLast.keys()].filter(
      (instance) => !instance.removed && this.#isSkipping(instance) && this.#stepsOf(instance).waited > 0,
    );
  }

  /** Each of the instance's pieces on its way. Call once all of this step's moves have been made. */
  of(instance: Instance): MovingShape[] {
    return this.#shapesOf(instance, this.#stepsOf(instance).waited > 0 ? 1 : 0, 1);
  }

  /**
   * As `of`, at an even pace. A mod that skips ticks moves its solids in jerks, which would shake bodies off. So a move
   * counts for one tick's share of it, and goes on at that speed in the ticks that are skipped next.
   */
  pacedOf(instance: Instance): MovingShape[] {
    const { ticks, waited } = this.#stepsOf(instance);
    if (waited > MOST_COASTING_TICKS) return this.of(instance);
    return this.#shapesOf(instance, 1 + (waited - 1) / ticks, 1 + waited / ticks);
  }

  /** As `of`, for the last tick's move, if that looked like a teleport and has turned out to be the start of a motion. */
  missedBy(instance: Instance): MovingShape[] {
    const [last, { own: now, waited }] = [this.#judgedLast.get(instance)?.own, this.#stepsOf(instance)];
    const isLong = (path: Path): boolean => vec.length(shiftOf(path)) > MAX_SUDDEN_STEP;
    if (!last || isLong(last.motion) || !isLong(last.made) || !isLong(now.motion)) return [];
    if (waited > 0 || this.journeys.has(instance.key)) return [];
    return instance.pieces.map(({ shape, bounds, layout }) => ({
      shape,
      bounds,
      from: compose(last.made.from, layout),
      to: compose(last.made.to, layout),
    }));
  }

  endStep(): void {
    this.#step++;
    if (this.skipping.size + this.#skipped.size > 0) {
      this.#skipped = new Map([...this.skipping].map((mod) => [mod, (this.#skipped.get(mod) ?? 0) + 1]));
      this.skipping.clear();
    }
    if (this.#judged.size + this.#judgedLast.size + this.#layouts.size + this.journeys.size === 0) return;
    this.#judgedLast = this.#judged;
    this.#judged = new Map();
    this.#layouts.clear();
    this.journeys.clear();
  }

  /** The pieces between two shares of their move, where 1 is its end. */
  #shapesOf(instance: Instance, start: number, end: number): MovingShape[] {
    const { own, pieces } = this.#stepsOf(instance);
    const [from, to] = [poseAlong(own.motion, start), poseAlong(own.motion, end)];
    return instance.pieces.map(({ shape, bounds, layout }, index) => {
      const inner = pieces?.[index]?.motion;
      return {
        shape,
        bounds,
        from: compose(from, inner ? poseAlong(inner, start) : layout),
        to: compose(to, inner ? poseAlong(inner, end) : layout),
      };
    });
  }

  #isFarFromStart({ key: slot }: Instance, { position }: Pose): boolean {
    return vec.distance(readVec3(this.#starts, slot * POSE_SIZE), position) > MAX_SUDDEN_STEP;
  }

  /** A teleport is judged only when another move follows it, which may show that it was the start of a motion. */
  #recallTeleport(instance: Instance, to: Pose, waited: number): void {
    if (!this.#isFarFromStart(instance, to) || this.#judgedLast.has(instance)) return;
    const own = judgeStep({ from: poseAt(this.#starts, instance.key * POSE_SIZE), to }, instance.radius, undefined);
    this.#judgedLast.set(instance, { own, pieces: undefined, ticks: 1, waited });
  }

  #isSkipping({ key: slot, body }: Instance): boolean {
    return !body && this.skipping.has(this.#table.payer(slot));
  }

  #stepsOf(instance: Instance): Steps {
    return getOrCreate(this.#judged, instance, () => this.#judge(instance));
  }

  #judge(instance: Instance): Steps {
    const { key: slot, pieces } = instance;
    const last = this.#judgedLast.get(instance);
    const isSkipping = this.#isSkipping(instance);
    if (last && isSkipping && this.#stamps[slot] !== this.#step && !this.journeys.has(slot))
      return { ...last, waited: last.waited + 1 };
    const skipped = last?.waited ?? (instance.body || isSkipping ? 0 : this.#skipped.get(this.#table.payer(slot)));
    const ticks = 1 + (skipped ?? 0);
    const judge = (made: Path, radius: number, before: Step | undefined): Step =>
      judgeStep(made, radius, before?.made, ticks, last?.ticks);
    const to = poseAt(this.#table.transforms, slot * TRANSFORM_SIZE);
    const made = { from: this.#stamps[slot] === this.#step ? poseAt(this.#starts, slot * POSE_SIZE) : to, to };
    let own = instance.body ? { made, motion: made } : judge(made, instance.radius, last?.own);
    const position = instance.body ? undefined : this.journeys.get(slot);
    if (position) {
      const motion = { from: { position, rotation: own.motion.from.rotation }, to };
      own = { made: { from: { position, rotation: made.from.rotation }, to }, motion };
    }
    const layouts = this.#layouts.get(instance);
    return {
      own,
      ticks,
      waited: 0,
      pieces:
        layouts &&
        pieces.map(({ layout, bounds }, index) =>
          judge({ from: layouts[index] as Pose, to: layout }, radiusOfBounds(bounds), last?.pieces?.[index]),
        ),
    };
  }
}

export function poseAt(transforms: ArrayLike<number>, at: number): Pose {
  return { position: readVec3(transforms, at), rotation: readQuat(transforms, at + ROTATION) };
}
