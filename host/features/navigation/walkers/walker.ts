import { SCALE } from "../../../../sdk/abi.ts";
import type { Journey } from "../../../../sdk/fields.ts";
import { readVec3, type Vec3, yawOf, ZERO } from "../../../../sdk/vectors.ts";
import { CHARACTER } from "../../../physics/character-size.ts";
import type { World } from "../../../world/world.ts";
import { Body } from "../mesh/body.ts";
import type { Polygon, Spot, Tile } from "../mesh/polygon.ts";
import { radiusOf, sizeFor } from "../mesh/sizes.ts";

/** A walker counts as a little narrower than it is, as for `walkTo`, so that it fits a gap of its own width. */
const WIDTH_FACTOR = 0.9;
const LEAST_RADIUS = 0.15;

/** An entity that is under way with `navigateTo`. Only its journey is saved: the rest is worked out again. */
export class Walker {
  readonly slot: number;
  readonly uid: number;
  readonly mod: number;
  journey: Journey;
  /** What it follows, as of this tick. Null if it goes to a point. */
  target: Body | null = null;

  /** Where it is, and the room that it takes. */
  readonly body = new Body();
  size = 0;
  /** The height of its origin over its feet, and the scale that this was measured at. */
  lift = 0.5;
  scale = ZERO;
  yaw = 0.5;
  /** Its last step, in metres. */
  stepX = 0.5;
  stepZ = 0.5;
  /** Its place on the mesh. That is not where its body is until it has walked clear of a wall that it began beside. */
  polygon: Polygon | null = null;
  x = 0.5;
  z = 0.5;

  corners: readonly Spot[] = [];
  /** The index of the corner that it heads for. */
  next = 0;
  /** Whether the corners lead all the way. */
  isComplete = false;
  /** Where its goal was when the way was planned, and in which tick. */
  plannedFor: Vec3 = ZERO;
  plannedAt = -Infinity;
  /** The tiles that the search used, and the mesh's version when they were last checked. */
  tiles: readonly Tile[] = [];
  meshVersion = -1;
  /** The tick since which it has wanted a new way; null if it wants none. */
  waitsSince: number | null = null;
  /** How many of its searches in a row have ended no nearer to its goal, and the nearest that one did. */
  setbacks = 0;
  nearest = Infinity;

  /** Steering has taken it off the line to its next corner. */
  hasStrayed = false;
  /** From 0 to 1: how far it may overlap other walkers. It rises while it is stuck, so that no jam lasts. */
  squeeze = 0;
  /** Where it was at the last check of its progress, and the ticks since. */
  checkedX = 0.5;
  checkedZ = 0.5;
  checkTicks = 0;
  /** In metres: how far it has tried to go while it touched those that are already at its destination. */
  queued = 0;
  /** Where dynamic bodies began to hold it up, and for how many ticks they have. */
  blocked: { readonly x: number; readonly z: number; ticks: number } | null = null;
  /** The walkers that were in its way when they were last listed. Some may have ended their journeys since. */
  readonly near: Walker[] = [];
  isUnderWay = true;
  /** The next walker in its cell of the crowd's grid. */
  nextInCell: Walker | null = null;

  constructor(world: World, slot: number, journey: Journey) {
    this.slot = slot;
    this.uid = world.table.uid(slot);
    this.mod = world.table.payer(slot);
    this.journey = journey;
    this.place(world);
  }

  get goal(): Vec3 {
    const { target } = this;
    return target ? [target.x, target.feet, target.z] : this.journey.to;
  }

  /** Takes its place and size from the entity, and forgets its way. */
  place(world: World): void {
    const { body, slot } = this;
    const { x, z, feet, top, rim } = body.follow(world, slot, true);
    this.size = sizeFor(rim * WIDTH_FACTOR);
    const radius = Math.max(LEAST_RADIUS, Math.min(rim, radiusOf(this.size) / WIDTH_FACTOR));
    body.setCircle(x, feet, z, radius, Math.max(top - feet, CHARACTER.stepHeight));
    this.lift = world.table.position(slot)[1] - feet;
    this.scale = readVec3(world.table.transform(slot), SCALE);
    this.yaw = yawOf(world.table.rotation(slot));
    this.stepX = this.stepZ = 0;
    this.polygon = null;
    this.corners = [];
    this.forgetGoal();
  }

  forgetGoal(): void {
    this.setbacks = this.queued = 0;
    this.nearest = Infinity;
    this.blocked = null;
  }

  /** The length of the rest of its way, as far as `most`. */
  wayLeft(most = Infinity): number {
    let { x, z } = this;
    let length = 0;
    for (let at = this.next; at < this.corners.length && length < most; at++) {
      const corner = this.corners[at] as Spot;
      length += Math.sqrt((corner.x - x) ** 2 + (corner.z - z) ** 2);
      ({ x, z } = corner);
    }
    return length;
  }

  /** In metres: how far its goal has moved since the way was planned. */
  drift(): number {
    const { target, plannedFor } = this;
    const { to } = this.journey;
    const dx = (target ? target.x : to[0]) - plannedFor[0];
    const dy = (target ? target.feet : to[1]) - plannedFor[1];
    const dz = (target ? target.z : to[2]) - plannedFor[2];
    return Math.sqrt(dx * dx + dy * dy + dz * dz);
  }
}
