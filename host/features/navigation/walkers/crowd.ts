import { type Obstacle, SCALE, TICK_SECONDS, TICKS_PER_SECOND, TRANSFORM_SIZE } from "../../../../sdk/abi.ts";
import type { Journey } from "../../../../sdk/fields.ts";
import { rotationOfYaw, type Vec3, vec, ZERO } from "../../../../sdk/vectors.ts";
import { CHARACTER } from "../../../physics/character-size.ts";
import { squareKey } from "../../../physics/grid.ts";
import type { World } from "../../../world/world.ts";
import { tileOf } from "../../maps/readiness/tiling.ts";
import { slackOf } from "../../movement/system/walks.ts";
import type { MovementSystem } from "../../movement/system.ts";
import type { Body } from "../mesh/body.ts";
import type { Navmesh } from "../mesh/navmesh.ts";
import { MOST_OF_A_MOD } from "../mesh/obstacles.ts";
import type { Polygon, Spot, TileSource } from "../mesh/polygon.ts";
import { CLEARANCES } from "../mesh/sizes.ts";
import { locate, Probe } from "../search/surface.ts";
import { pressOn } from "./blockers.ts";
import { Neighbours } from "./neighbours.ts";
import { Planner } from "./planner.ts";
import { Steering } from "./steering.ts";
import { Walker } from "./walker.ts";

/** In metres: the gap at which a walker is beside its target, and the gap that will do if it can get no nearer. */
const BESIDE = { gap: 0.3, most: 1 } as const;
/**
 * A way is planned again when its goal has moved by this much plus a share of the way's length. That is checked once the way is
 * `ticks` old, and then in `every` ticks.
 */
const DRIFT = { metres: 0.3, share: 0.2, ticks: 10, every: 5 } as const;
/** A walker that has been steered off its line checks this often which corner it can see. */
const SIGHT_TICKS = 4;
/** A walker is stuck if it covers under a share of what it could in a while, which is at least so long and so far. */
const STUCK = { share: 0.3, ticks: 20, metres: 0.6 } as const;
/** In metres: this near its target, a chaser waits behind others, and does not squeeze through them. */
const CHASERS_WAIT = 6;
/** A walker has arrived once it has tried to go this far round those that got to the same point before it. */
const QUEUE_METRES = 2;
/** In radians a tick. */
const TURN = 0.25;
/** Estimates in microseconds. */
const COST = { step: 1.5, body: 0.01 } as const;

/** Moves the entities that are under way with `navigateTo`. */
export class Crowd {
  /** By slot. */
  readonly walkers = new Map<number, Walker>();
  readonly #world: World;
  readonly #mesh: Navmesh;
  readonly #movement: MovementSystem;
  readonly #planner: Planner;
  readonly #neighbours: Neighbours;
  readonly #steering: Steering;
  readonly #probe = new Probe();
  /** By size. */
  readonly #tiles: readonly TileSource[];
  /** By slot: the point at which each entity last arrived, until its next journey. */
  readonly #arrivals = new Map<number, Vec3>();

  constructor(world: World, mesh: Navmesh, movement: MovementSystem) {
    this.#world = world;
    this.#mesh = mesh;
    this.#movement = movement;
    this.#planner = new Planner(world, mesh, (walker) => this.#end(walker, "no-path"));
    this.#neighbours = new Neighbours(world);
    this.#steering = new Steering(world.table);
    this.#tiles = CLEARANCES.map((_, size) => (column, row) => mesh.keptTile(column, row, size));
  }

  /** Null takes the entity out of the crowd. */
  order(slot: number, journey: Journey | null): void {
    const walker = this.walkers.get(slot);
    this.#arrivals.delete(slot);
    if (!journey) {
      if (!walker) return;
      walker.isUnderWay = false;
      this.#planner.cancel(walker);
      this.walkers.delete(slot);
    } else if (walker) {
      // It keeps to its way until it has a new one, so that an order in every tick does not stall it.
      if (journey.target !== walker.journey.target || vec.distance(journey.to, walker.journey.to) > 1)
        walker.forgetGoal();
      if (journey.target !== walker.journey.target) this.#planner.request(walker);
      walker.journey = journey;
    } else this.walkers.set(slot, new Walker(this.#world, slot, journey));
  }

  tick(): void {
    if (this.walkers.size === 0) return;
    this.#neighbours.update(this.walkers);
    for (const walker of this.walkers.values()) {
      // A walker whose mod is held back keeps its place in the planner's queue.
      if (this.#movement.walks.isHostControlled(walker.slot)) this.#planner.cancel(walker);
      else if (!this.#world.isHeldBack(walker.slot) && this.#review(walker) && walker.polygon) this.#advance(walker);
    }
    this.#planner.tick();
  }

  /** Asks for a new way if the walker, its goal or the mesh has changed. Returns false if its target is gone. */
  #review(walker: Walker): boolean {
    const { tick } = this.#world;
    const { body, journey } = walker;
    walker.target = journey.target === undefined ? null : this.#neighbours.target(journey.target);
    if (journey.target !== undefined && !walker.target) {
      this.#end(walker, "no-path");
      return false;
    }
    if (this.#wasMoved(walker)) walker.place(this.#world);
    const tiles = this.#tiles[walker.size] as TileSource;
    if (walker.polygon?.tile.isDropped) {
      const spot = locate(tiles, body.x, body.feet, body.z, 0);
      walker.polygon = spot && Math.abs(spot.y - body.feet) <= CHARACTER.stepHeight ? spot.polygon : null;
      walker.x = body.x;
      walker.z = body.z;
    }
    let isOutdated = !walker.polygon || walker.next >= walker.corners.length;
    // Asking for its tiles also keeps them.
    if (walker.meshVersion !== this.#mesh.version || (tick + walker.uid) % (4 * TICKS_PER_SECOND) === 0) {
      walker.meshVersion = this.#mesh.version;
      for (const tile of walker.tiles) if (tiles(tile.column, tile.row) !== tile) isOutdated = true;
    }
    const age = tick - walker.plannedAt;
    if (!isOutdated && age >= DRIFT.ticks && age % DRIFT.every === 0) {
      const excess = (walker.drift() - DRIFT.metres) / DRIFT.share;
      isOutdated = excess > 0 && walker.wayLeft(excess) < excess;
    }
    if (isOutdated) this.#planner.request(walker);
    return true;
  }

  /** Whether something else has moved or scaled the entity. */
  #wasMoved({ slot, body, lift, scale }: Walker): boolean {
    const { transforms } = this.#world.table;
    const at = slot * TRANSFORM_SIZE;
    const squared =
      ((transforms[at] as number) - body.x) ** 2 +
      ((transforms[at + 1] as number) - body.feet - lift) ** 2 +
      ((transforms[at + 2] as number) - body.z) ** 2;
    const isScaled = transforms[at + SCALE] !== scale[0] || transforms[at + SCALE + 1] !== scale[1];
    return isScaled || squared > slackOf(this.#world, slot) ** 2;
  }

  #advance(walker: Walker): void {
    const { body, target, journey } = walker;
    const pace = journey.speed * TICK_SECONDS;
    if (target && this.#isBeside(walker, BESIDE.gap)) {
      this.#end(walker, null);
      return;
    }
    if (walker.x !== body.x || walker.z !== body.z) {
      const share = Math.min(1, pace / Math.hypot(walker.x - body.x, walker.z - body.z));
      this.#pose(walker, walker.x - (walker.x - body.x) * (1 - share), walker.z - (walker.z - body.z) * (1 - share));
      return;
    }
    const tiles = this.#tiles[walker.size] as TileSource;
    const probe = this.#probe;
    if (walker.hasStrayed && (this.#world.tick + walker.uid) % SIGHT_TICKS === 0) this.#chooseCorner(walker, tiles);
    const corner = walker.corners[walker.next];
    if (!corner) return;
    const steering = this.#steering;
    steering.begin(walker, corner.x - body.x, corner.z - body.z, pace);
    const isHeldUp = this.#avoidNeighbours(walker);
    steering.end();
    if (steering.blocker && !isHeldUp && !pressOn(this.#world, walker, steering.blocker)) {
      this.#end(walker, "no-path");
      return;
    }
    walker.hasStrayed ||= steering.hasTurned;
    probe.from(walker as Walker & { polygon: Polygon }).slide(tiles, body.x + steering.x, body.z + steering.z);
    const isAtCorner = (probe.x - corner.x) ** 2 + (probe.z - corner.z) ** 2 < 1e-10;
    walker.polygon = probe.polygon;
    walker.x = isAtCorner ? corner.x : probe.x;
    walker.z = isAtCorner ? corner.z : probe.z;
    this.#pose(walker, walker.x, walker.z);
    this.#checkProgress(walker, pace);
    if (isHeldUp) {
      walker.squeeze = 0;
      walker.queued += pace;
    }
    if (isAtCorner) walker.next++;
    if (!walker.isComplete) return;
    if (isHeldUp && walker.queued >= QUEUE_METRES) this.#end(walker, null);
    else if (walker.next === walker.corners.length && walker.drift() <= (target ? DRIFT.metres : 0))
      this.#end(walker, !target || this.#isBeside(walker, BESIDE.most) ? null : "no-path");
  }

  /** Near, and with no wall between them. */
  #isBeside(walker: Walker, gap: number): boolean {
    const { body, target } = walker;
    if (!target || !walker.isComplete || target.gapTo(body.x, body.z) > body.rim + gap) return false;
    const most = target.reach + body.rim + gap + DRIFT.metres;
    return target.feet < body.top + 2 * gap + 1 && target.top > body.feet - gap && walker.wayLeft(most) < most;
  }

  /** Returns whether it touches something that stands on the point that it goes to, or got there before it. */
  #avoidNeighbours(walker: Walker): boolean {
    const { body, target, corners } = walker;
    const steering = this.#steering;
    const square = squareKey(tileOf(body.x), tileOf(body.z));
    const bodies = this.#mesh.obstacles.bodiesIn(square);
    const newcomers = this.#mesh.squares.get(square)?.newcomers;
    const end = !target && walker.next === corners.length - 1 ? corners[walker.next] : undefined;
    let isHeldUp = false;
    let count = 0;
    steering.avoidWalkers();
    if (bodies) {
      for (const [payer, others] of bodies) {
        let left = payer === walker.mod ? others.size : MOST_OF_A_MOD;
        count += Math.min(left, others.size);
        for (const other of others) {
          if (left-- === 0) break;
          if (steering.avoid(other) && end) isHeldUp ||= this.#holdsUp(other, walker, end);
        }
      }
    }
    for (const other of this.#neighbours.playersIn(square))
      if (steering.avoid(other) && end) isHeldUp ||= this.#holdsUp(other, walker, end);
    if (newcomers?.size) {
      for (const solids of newcomers.values()) {
        count += solids.size;
        for (const solid of solids.values()) steering.keepOut(solid);
      }
    }
    this.#world.workload.add(walker.mod, COST.step + count * COST.body);
    return isHeldUp;
  }

  #holdsUp(other: Body, { body, journey }: Walker, end: Spot): boolean {
    const arrival = this.#arrivals.get(other.slot);
    return (
      other.gapTo(end.x, end.z) < body.rim || (arrival !== undefined && vec.distance(arrival, journey.to) < body.rim)
    );
  }

  /** A crowd cannot all pass through the very same point, so each heads for the next corner as soon as it can see that. */
  #chooseCorner(walker: Walker, tiles: TileSource): void {
    const from = walker as Walker & { polygon: Polygon };
    const sees = (corner: Spot | undefined) => corner !== undefined && this.#probe.from(from).reaches(tiles, corner);
    const { corners, next } = walker;
    walker.hasStrayed = false;
    while (sees(corners[walker.next + 1])) walker.next++;
    if (walker.next === next && !sees(corners[next])) this.#planner.request(walker);
  }

  #checkProgress(walker: Walker, pace: number): void {
    const metres = ++walker.checkTicks * pace;
    if (walker.checkTicks < STUCK.ticks || metres < STUCK.metres) return;
    const isStuck = Math.hypot(walker.x - walker.checkedX, walker.z - walker.checkedZ) < metres * STUCK.share;
    const waits = walker.target && walker.next >= walker.corners.length - 1 && walker.wayLeft() < CHASERS_WAIT;
    walker.squeeze = Math.max(0, Math.min(1, walker.squeeze + (isStuck && !waits ? 0.25 : -0.125)));
    walker.hasStrayed ||= isStuck;
    walker.checkedX = walker.x;
    walker.checkedZ = walker.z;
    walker.checkTicks = 0;
  }

  #pose(walker: Walker, x: number, z: number): void {
    const world = this.#world;
    const { body, slot } = walker;
    walker.stepX = x - body.x;
    walker.stepZ = z - body.z;
    body.setCircle(x, (walker.polygon as Polygon).heightAt(walker.x, walker.z), z, body.rim, body.top - body.feet);
    // One that is only jostled turns slowly, or it would spin.
    const effort = Math.sqrt(walker.stepX ** 2 + walker.stepZ ** 2) / (walker.journey.speed * TICK_SECONDS);
    const most = TURN * effort * effort;
    const turn = Math.atan2(walker.stepX, walker.stepZ) - walker.yaw;
    walker.yaw += Math.max(-most, Math.min(most, turn - 2 * Math.PI * Math.round(turn / (2 * Math.PI))));
    world.pose(slot, [x, body.feet + walker.lift, z], rotationOfYaw(walker.yaw));
    if (world.table.archetype(slot).body === "dynamic") world.colliders.setMotion(slot, [ZERO, ZERO]);
  }

  #end({ slot, target, journey }: Walker, blockedBy: Obstacle | null): void {
    this.#movement.arrive(slot, blockedBy);
    if (!blockedBy && !target) this.#arrivals.set(slot, journey.to);
  }
}
