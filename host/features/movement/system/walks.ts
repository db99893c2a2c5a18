import { type Obstacle, TICK_SECONDS } from "../../../../sdk/abi.ts";
import type { Journey } from "../../../../sdk/fields.ts";
import { type Quat, rotationOfYaw, type Vec3, vec, ZERO } from "../../../../sdk/vectors.ts";
import { COST } from "../../../world/workload.ts";
import type { World } from "../../../world/world.ts";
import { planSegment } from "./plan-segment.ts";

/** How many segments one mod's entities may plan in a tick. The rest wait for their turn, and so walk more slowly. */
export const SEGMENTS_PER_TICK = 256;
const COLLIDERS_PER_SEGMENT = 32;
/** A walk is cut into segments of at most this size. Each is checked once, and then followed without checks. */
const SEGMENT = { metres: 0.4, ticks: 20 } as const;
/** In metres: how far physics may push a walking body before its segment is planned again. */
const NUDGE = 0.25;

interface Segment {
  readonly from: Vec3;
  readonly to: Vec3;
  readonly rotation: Quat;
  readonly ticks: number;
  readonly isLast: boolean;
  done: number;
}

interface HostWalk {
  readonly journey: Pick<Journey, "to" | "speed">;
  readonly ended: (blockedBy: Obstacle | null) => void;
}

/** Walks entities over the ground: those that a script has sent somewhere, and those that the host controls. */
export class Walks {
  readonly #world: World;
  readonly #arrive: (slot: number, blockedBy: Obstacle | null) => void;
  readonly #segments = new Map<number, Segment>();
  /** The slots that need their next segment, by the mod that pays for them, oldest first. */
  readonly #waiting = new Map<number, Set<number>>();
  readonly #hostWalks = new Map<number, HostWalk>();
  /** The segments that the current mod has used in this tick. A segment among many colliders counts for more. */
  #spent = 0;

  constructor(world: World, arrive: (slot: number, blockedBy: Obstacle | null) => void) {
    this.#arrive = arrive;
    this.#world = world;
  }

  /** Call when the entity's journey or attachment has changed. */
  changed(slot: number): void {
    const { journey, attachment } = this.#world.table.read(slot);
    if (attachment) this.#hostWalks.delete(slot);
    if (this.#hostWalks.has(slot)) return;
    if (journey?.walk && !journey.navigate && !attachment && this.#world.table.isAlive(slot)) this.#wait(slot);
    else this.#halt(slot);
  }

  /** Takes the entity over from its script, whose journey pauses until `release`. Attaching it also gives it back. */
  takeOver(slot: number, journey: HostWalk["journey"], ended: HostWalk["ended"]): void {
    this.#hostWalks.set(slot, { journey, ended });
    this.#wait(slot);
  }

  isHostControlled(slot: number): boolean {
    return this.#hostWalks.has(slot);
  }

  /** Gives the entity back to its script. If that awaits an `on_arrive`, it gets it now, and only now. */
  release(slot: number): void {
    this.#hostWalks.delete(slot);
    this.#halt(slot);
    if (this.#world.table.read(slot).journey) this.#end(slot, "leash");
  }

  despawned(slot: number): void {
    this.#hostWalks.delete(slot);
    this.#halt(slot);
  }

  tick(): void {
    for (const [mod, slots] of this.#waiting) {
      if (this.#world.heldBack.has(mod)) continue;
      this.#spent = 0;
      for (const slot of slots) {
        if (this.#spent++ >= SEGMENTS_PER_TICK) break;
        slots.delete(slot);
        this.#plan(slot);
      }
      this.#world.workload.add(mod, this.#spent * COST.segment);
      if (slots.size === 0) this.#waiting.delete(mod);
    }
    for (const [slot, segment] of this.#segments) if (!this.#world.isHeldBack(slot)) this.#advance(slot, segment);
  }

  readonly #onColliderTested = (): void => {
    this.#spent += 1 / COLLIDERS_PER_SEGMENT;
  };

  #plan(slot: number): void {
    const world = this.#world;
    const { to, speed } = this.#hostWalks.get(slot)?.journey ?? (world.table.read(slot).journey as Journey);
    const from = world.table.position(slot);
    if (world.physics.map.isPending(from)) {
      // The entity stands still until its level is loaded.
      const rotation = world.table.rotation(slot);
      this.#segments.set(slot, { from, to: from, rotation, ticks: SEGMENT.ticks, isLast: false, done: 0 });
      return;
    }
    const distance = Math.hypot(to[0] - from[0], to[2] - from[2]);
    const pace = speed * TICK_SECONDS;
    const ticks = Math.max(
      1,
      Math.min(SEGMENT.ticks, Math.floor(SEGMENT.metres / pace), Math.ceil(distance / pace - 1e-6)),
    );
    const isLast = distance <= ticks * pace + 1e-6;
    const rotation =
      distance > slackOf(world, slot)
        ? rotationOfYaw(Math.atan2(to[0] - from[0], to[2] - from[2]))
        : world.table.rotation(slot);
    const metres = isLast ? distance : ticks * pace;
    const next = planSegment(world, slot, rotation, metres, this.isHostControlled(slot), this.#onColliderTested);
    if (typeof next === "string") this.#end(slot, next);
    else
      this.#segments.set(slot, { from, to: isLast ? [to[0], next[1], to[2]] : next, rotation, ticks, isLast, done: 0 });
  }

  #advance(slot: number, segment: Segment): void {
    const world = this.#world;
    const { from, to, ticks } = segment;
    // Something else has moved the entity.
    if (vec.distance(world.table.position(slot), vec.lerp(from, to, segment.done / ticks)) > slackOf(world, slot)) {
      this.#wait(slot);
      return;
    }
    segment.done++;
    world.pose(slot, segment.done === ticks ? to : vec.lerp(from, to, segment.done / ticks), segment.rotation);
    if (world.table.archetype(slot).body === "dynamic") world.colliders.setMotion(slot, [ZERO, ZERO]);
    if (segment.done < ticks) return;
    if (segment.isLast) this.#end(slot, null);
    else this.#wait(slot);
  }

  #end(slot: number, blockedBy: Obstacle | null): void {
    const hostWalk = this.#hostWalks.get(slot);
    this.#halt(slot);
    if (hostWalk) hostWalk.ended(blockedBy);
    else this.#arrive(slot, blockedBy);
  }

  #wait(slot: number): void {
    const mod = this.#world.table.payer(slot);
    this.#segments.delete(slot);
    this.#waiting.set(mod, (this.#waiting.get(mod) ?? new Set<number>()).add(slot));
  }

  #halt(slot: number): void {
    this.#segments.delete(slot);
    this.#waiting.get(this.#world.table.payer(slot))?.delete(slot);
  }
}

/** In metres: the largest change of the entity's position that is ignored. */
export function slackOf({ table }: World, slot: number): number {
  return table.archetype(slot).body === "dynamic" ? NUDGE : 1e-6;
}
