import { TICK_SECONDS } from "../../sdk/abi.ts";
import { MAX_SPEED } from "../../sdk/checks.ts";
import { type Vec3, vec } from "../../sdk/vectors.ts";
import { BoundsGrid, overlaps } from "../physics/bounds-grid.ts";
import { boundsAround, radiusOfBounds } from "../physics/extent.ts";
import type { Instance, Piece } from "../physics/instance.ts";
import { KinematicProxy } from "../physics/kinematic.ts";
import { shiftOf, turnOf } from "../physics/pose.ts";
import { isFast, type MovingShape, sweptBounds } from "../physics/sweep.ts";
import { Meetings } from "./meetings.ts";
import type { Motions } from "./motions.ts";
import { COST } from "./workload.ts";
import type { WorldCore } from "./world-core.ts";

/** A proxy is kept for this many steps after it was last needed, so that a solid that pauses rebuilds nothing. */
const LINGER_STEPS = 20;

/** Gives scripted solids a velocity, for as long as they move near a dynamic body. */
export class Pushers {
  readonly #world: WorldCore;
  readonly #motions: Motions;
  readonly #meetings: Meetings;
  /** Where dynamic bodies can get to. It is brought up to date only when a solid moves. */
  readonly #bodies = new BoundsGrid<Instance>();
  readonly #movedBodies = new Set<Instance>();
  /** The solids that have proxies, or may need them in this step. */
  readonly #proxies = new Map<Instance, Map<Piece, { proxy: KinematicProxy; stepsLeft: number }>>();

  constructor(world: WorldCore, motions: Motions) {
    this.#world = world;
    this.#motions = motions;
    this.#meetings = new Meetings(world, ({ body }) => body !== null);
  }

  /** Call when a dynamic body is made, moved, or given a velocity. */
  bodyChanged(instance: Instance): void {
    if (instance.traits.solid) this.#movedBodies.add(instance);
  }

  /** Call when a scripted instance moves to `position`, with the most that any of its points moves. */
  moved(instance: Instance, position: Vec3, distance: number): void {
    if (!instance.traits.solid || !this.#world.physics.hasBodies || this.#proxies.has(instance)) return;
    this.#trackBodies();
    const reach = instance.radius + Math.min(distance, MAX_SPEED * TICK_SECONDS);
    if (this.#bodies.some(boundsAround(position, [reach, reach, reach]), () => true))
      this.#proxies.set(instance, new Map());
  }

  removed(instance: Instance): void {
    if (!instance.body) return;
    this.#movedBodies.delete(instance);
    this.#bodies.delete(instance);
  }

  /** Call just before a step. In one of zero time, nothing has a velocity. */
  drive(zeroTime: boolean): void {
    if (this.#proxies.size === 0) return;
    const { physics, table, workload } = this.#world;
    this.#trackBodies();
    for (const [instance, proxies] of this.#proxies) {
      for (const [piece, { proxy, stepsLeft }] of proxies) {
        if (proxy.isCurrent && stepsLeft > 0 && !zeroTime) continue;
        proxy.remove();
        proxies.delete(piece);
      }
      const paths = instance.removed || zeroTime ? [] : this.#motions.pacedOf(instance);
      let micros = paths.length * COST.move;
      for (const [index, path] of paths.entries()) {
        const piece = instance.pieces[index] as Piece;
        const distance = distanceOf(path);
        const isMotion = distance <= MAX_SPEED * TICK_SECONDS;
        let held = proxies.get(piece);
        if (isMotion && distance > 0 && this.#isNearBody(instance, path)) {
          // A fast solid can pass a body without ever stopping within its reach.
          if (instance.isCulled) {
            physics.culler.restore(instance);
            micros += instance.pieces.length * COST.newCollider;
          }
          if (!held) micros += COST.newCollider;
          held ??= { proxy: new KinematicProxy(physics, piece), stepsLeft: 0 };
          held.stepsLeft = LINGER_STEPS;
          proxies.set(piece, held);
          if (isFast(path)) this.#wakeAlong(instance, path);
        }
        if (!held) continue;
        held.stepsLeft--;
        held.proxy.follow(isMotion ? path : { from: path.to, to: path.to }, isMotion ? distance : 0);
        micros += COST.proxy;
      }
      if (micros > 0) workload.add(table.payer(instance.key), micros);
      if (proxies.size === 0) this.#proxies.delete(instance);
    }
    this.#meetings.endStep();
  }

  #isNearBody(instance: Instance, path: MovingShape): boolean {
    const { exclusions } = this.#world;
    return this.#bodies.some(sweptBounds(path), (body) => !exclusions.has(instance.key, body.key));
  }

  /** Rapier looks ahead only for bodies that are awake. */
  #wakeAlong(instance: Instance, path: MovingShape): void {
    const swept = sweptBounds(path);
    const near = [...this.#bodies.within(swept)];
    for (const { body, position, radius } of near)
      if (overlaps(swept, boundsAround(position, [radius, radius, radius]))) body?.wakeUp();
    for (const payer of this.#meetings.payersOf(instance, near)) this.#meetings.charge(payer, instance, COST.move);
  }

  #trackBodies(): void {
    if (this.#movedBodies.size === 0) return;
    for (const body of this.#movedBodies) this.#bodies.set(body, body.reach());
    this.#movedBodies.clear();
  }
}

/** The most that any point of the shape moves. */
function distanceOf(path: MovingShape): number {
  return vec.length(shiftOf(path)) + vec.length(turnOf(path)) * radiusOfBounds(path.bounds);
}
