import RAPIER from "@dimforge/rapier3d-compat";
import { TICK_SECONDS } from "../../sdk/abi.ts";
import { combine, inverse, type Quat, type Vec3, vec, yawOf, ZERO } from "../../sdk/vectors.ts";
import type { Bounds } from "../formats/vectors.ts";
import { type Bump, CharacterCapsule, capsuleShape } from "./character-capsule.ts";
import { expectedGive, isWalkable, type Push, type Pushed, pushBody } from "./character-push.ts";
import { CENTER, CHARACTER, HALF_SPINE, HOVER, SKIN, WATER } from "./character-size.ts";
import { instanceOf, leaveSolids, type Solids, solidsAround } from "./character-solids.ts";
import { collidersIn, type PhysicsInstance } from "./collider-world.ts";
import { fromRotation, fromVector, toVector, UPRIGHT } from "./convert.ts";
import type { Activator } from "./culling/culler.ts";
import { boundsAround } from "./extent.ts";
import { type Footing, surfaceBelow } from "./footing.ts";
import { findFreePlace } from "./free-place.ts";
import { CollisionLayer } from "./groups.ts";
import type { Physics } from "./physics.ts";

/** A touch begins within `begin` metres and lasts within `last`, so that leaning on something does not flicker. */
const TOUCH_MARGINS = { begin: 0.07, last: 0.12 } as const;
/** A platform that goes further in one tick was teleported, and leaves its riders behind. */
const MAX_CARRY = 2;
/** In metres: how far a moving solid may push the character in a tick before colliders behind it can be missed. */
const SHOVE = 0.5;
/** The most moves that a player whose moves arrived late can catch up with in one tick. */
export const MAX_WALKS_PER_TICK = 3;
/** The share of a push that is lost each second. */
const PUSH_DRAG = { ground: 6, air: 0.6 } as const;

/** For a character that knows nothing of its surroundings but their shapes, as on the page. */
const UNKNOWN_SOLIDS: Solids = { motionOf: () => "moving", squeezed() {}, searched() {} };

/** The entity that a character stands on. */
interface Ride {
  readonly collider: RAPIER.Collider;
  readonly instance: PhysicsInstance;
  /** The position of the feet in the collider's space, and in the world's. */
  readonly local: Vec3;
  readonly anchor: Vec3;
  readonly rotation: Quat;
}

export interface Walk {
  /** The direction to walk in, in world space. A length of 1 or more is full speed. */
  readonly x: number;
  readonly z: number;
  readonly jump: boolean;
}

/**
 * A walking player. The host moves it, and the browser predicts with this same code. Each tick, after the physics
 * step: `settle` once, then `walk` once for each move.
 */
export class Character implements Activator {
  /** The velocity from gravity, jumps and pushes. Walking is not included. */
  velocity: Vec3 = ZERO;
  grounded = false;
  /** The velocity of the platform that it stands on. In the air, it keeps that of the platform that it left. */
  drift: Vec3 = ZERO;
  pushed: Pushed | null = null;
  /** Whether its last move pushed a dynamic body. */
  isPushing = false;
  /** Takes the place of the push on a dynamic body, where nothing is simulated. Returns whether it moved the body. */
  displace: ((push: Push) => boolean) | null = null;
  /** The factor on the walking speed. Only `reach` uses it. */
  #speedFactor = 1;

  readonly #physics: Physics;
  readonly #capsule: CharacterCapsule;
  readonly #touchShapes = { begin: capsuleShape(TOUCH_MARGINS.begin), last: capsuleShape(TOUCH_MARGINS.last) };
  #groundY = 0;
  #ride: Ride | null = null;
  /** The velocity at which the platform carried it in the last tick. */
  #lastCarry: Vec3 = ZERO;

  constructor(physics: Physics, key: number, position: Vec3) {
    this.#physics = physics;
    this.#capsule = new CharacterCapsule(physics, key);
    physics.culler.addActivator(this);
    this.place(position);
  }

  /** The position of the feet. */
  get position(): Vec3 {
    return this.#capsule.position;
  }

  /** Whether it must settle in the next tick even if nothing else has changed. */
  get isUnsettled(): boolean {
    return this.drift !== ZERO || this.#lastCarry !== ZERO || this.#capsule.passing.size > 0;
  }

  /** The keys of the instances that are passing through it. Setting it takes only those colliders that overlap it now. */
  get passing(): number[] {
    const instances = [...this.#capsule.passing].map((collider) => instanceOf(this.#physics, collider));
    return [...new Set(instances.flatMap((instance) => (instance && !instance.removed ? instance.key : [])))];
  }

  set passing(keys: readonly number[]) {
    const { passing } = this.#capsule;
    passing.clear();
    for (const collider of keys.length > 0 ? this.#overlapsWith(keys) : []) passing.add(collider);
  }

  get resting(): boolean {
    return this.grounded && this.velocity.every((part) => part === 0);
  }

  /** Call before each step with the factor on the walking speed, so that everything in reach gets its colliders. */
  prepare(speed: number): void {
    this.#speedFactor = speed;
    this.#physics.culler.markDirty(this);
  }

  reach(): Bounds {
    const [pushX, lift, pushZ] = this.velocity;
    const seconds = MAX_WALKS_PER_TICK * TICK_SECONDS;
    const body = CHARACTER.radius + SHOVE + (this.#ride ? MAX_CARRY : 0);
    const across = body + (CHARACTER.walkSpeed * this.#speedFactor + Math.abs(pushX) + Math.abs(pushZ)) * seconds;
    // The step height is more than a jump rises in a tick, so it covers both.
    const up = body + HALF_SPINE + CHARACTER.stepHeight + Math.abs(lift) * seconds;
    return boundsAround(vec.add(this.position, CENTER), [across, up, across]);
  }

  /** Teleports the character. */
  place(position: Vec3, velocity: Vec3 = ZERO, grounded = false, drift: Vec3 = ZERO): void {
    this.#capsule.position = position;
    this.velocity = velocity;
    this.grounded = grounded;
    this.drift = drift.some((part) => part !== 0) ? drift : ZERO;
    this.#lastCarry = this.drift;
    this.#standOn(grounded ? this.#capsule.footing(HOVER) : null);
  }

  /** Holds the character at a position, where nothing collides with it. Call it in place of `settle` and `walk`. */
  sitAt(position: Vec3): void {
    this.#capsule.setSolid(false);
    this.#capsule.passing.clear();
    this.place(position);
    this.grounded = true;
    [this.pushed, this.isPushing] = [null, false];
  }

  /** Ends `sitAt`. */
  standUp(): void {
    this.#capsule.setSolid(true);
  }

  /** Goes to the nearest free place. The way there may lead through the instance `seat`. */
  stepAside(seat: number, heading: number, onTry: () => void): void {
    const inside = this.#overlapsWith([seat]);
    this.place(findFreePlace(this.#physics, this.position, heading, inside, onTry) ?? this.position);
  }

  /**
   * Reacts to the world: `follow`, and then out of any solid that has moved into it. Returns the angle by which its
   * platform has turned it.
   */
  settle(solids: Solids = UNKNOWN_SOLIDS, ticks = 1): number {
    const turn = this.follow(ticks);
    const before = this.position;
    this.#leaveGround();
    leaveSolids(this.#capsule, solids);
    const isRidePassing = this.#ride !== null && this.#capsule.passing.has(this.#ride.collider);
    if (this.position !== before || isRidePassing) this.#findRide();
    return turn;
  }

  /**
   * Moves with the platform that it stands on or has left, which has had `ticks` to move. Returns the angle that the
   * platform has turned. Drifting is done here and not in `walk`, so that late moves do not shift a jump on a platform.
   */
  follow(ticks = 1): number {
    if (ticks === 0) return 0;
    const seconds = ticks * TICK_SECONDS;
    if (this.grounded) return this.#followRide(seconds);
    if (this.drift === ZERO) return 0;
    const wanted = vec.scale(this.drift, seconds);
    const from = this.position;
    const moved = this.#capsule.slide(wanted);
    if (this.#physics.map.isPending(this.position)) this.place(from, this.velocity);
    else if (vec.distance(moved, wanted) > 1e-4)
      this.drift = vec.length(moved) > 1e-4 ? vec.scale(moved, 1 / seconds) : ZERO;
    return 0;
  }

  /** `speed` is a factor on the walking speed. The character waits in an unloaded level, and cannot walk into one. */
  walk(walk: Walk, speed: number): void {
    const { map } = this.#physics;
    const [from, wasGrounded, [, lift]] = [this.position, this.grounded, this.velocity];
    if (map.isPending(from)) return;
    this.#move(walk, speed);
    if (!map.isPending(this.position)) return;
    this.place(from, [0, lift, 0], wasGrounded);
    this.#move({ x: 0, z: 0, jump: walk.jump }, speed);
  }

  #move({ x, z, jump }: Walk, speed: number): void {
    const [atX, y, atZ] = this.position;
    const depth = (this.#physics.map.ground.waterAt(atX, atZ) ?? y) - y;
    const pace =
      (CHARACTER.walkSpeed * speed * (depth > WATER.wadeDepth ? WATER.pace : 1)) / Math.max(1, Math.hypot(x, z));
    const [pushX, lift, pushZ] = this.velocity;
    const across = vec.scale([x * pace + pushX, 0, z * pace + pushZ], TICK_SECONDS);
    const launch = jump && this.grounded ? Math.max(lift, CHARACTER.jumpSpeed) : lift;
    let rise: number;
    if (depth > WATER.floatDepth && lift <= WATER.riseSpeed) rise = this.#swim(across, lift, depth, jump);
    else rise = this.grounded && launch <= 0 ? this.#walkOnGround(across) : this.#fly(across, launch);
    const kept = 1 - TICK_SECONDS * (this.grounded ? PUSH_DRAG.ground : PUSH_DRAG.air);
    const fade = (push: number): number => (Math.abs(push) < 0.05 ? 0 : push * kept);
    this.velocity = [fade(pushX), rise, fade(pushZ)];
  }

  /**
   * Visits the instances that report touches and that the character touches now, or `passed` since it was at `from`.
   * Rapier raises no event for a character that stands on or leans against a solid, so this queries with a larger shape.
   */
  findTouches(
    from: Vec3,
    isOpen: (instance: PhysicsInstance) => boolean,
    visit: (instance: PhysicsInstance, passed: boolean) => void,
  ): void {
    if (this.#physics.counts.contact === 0) return;
    const center = vec.add(this.position, CENTER);
    const offset = vec.sub(this.position, from);
    const start = vec.sub(center, offset);
    const reach = vec.length(offset) / 2;
    // This capsule contains the whole path, with the larger margin.
    const around = new RAPIER.Capsule(HALF_SPINE, CHARACTER.radius + TOUCH_MARGINS.last + reach);
    for (const collider of collidersIn(this.#physics, around, vec.lerp(start, center, 0.5), CollisionLayer.contact)) {
      const owner = this.#physics.ownerOf(collider);
      if (owner.kind !== "entity") continue;
      const shape = isOpen(owner.instance) ? this.#touchShapes.last : this.#touchShapes.begin;
      if (collider.intersectsShape(shape, toVector(center), UPRIGHT)) visit(owner.instance, false);
      else if (reach > 0 && collider.isSensor()) {
        const hit = collider.castShape(toVector(ZERO), shape, toVector(start), UPRIGHT, toVector(offset), 0, 1, true);
        if (hit) visit(owner.instance, true);
      }
    }
  }

  remove(): void {
    this.#physics.culler.removeActivator(this);
    this.#capsule.remove();
    for (const shape of Object.values(this.#touchShapes)) shape.free();
  }

  /** One tick on the ground. Returns the new upward speed. */
  #walkOnGround(across: Vec3): number {
    const footing = this.#advance(across) ?? this.#capsule.footing(CHARACTER.stepHeight);
    this.grounded = footing !== null;
    this.#land(footing);
    return 0;
  }

  /** One tick afloat. Returns the new upward speed. */
  #swim(across: Vec3, lift: number, depth: number, jump: boolean): number {
    const sunk = depth - WATER.floatDepth - 0.05;
    if (jump && sunk < 0.25) return this.#fly(across, WATER.leapSpeed);
    this.drift = ZERO;
    const shallows = this.#advance(across);
    this.grounded = shallows !== null;
    this.#land(shallows);
    const rise = lift + (Math.min(WATER.riseSpeed, sunk * 4) - lift) * 0.25;
    if (shallows || Math.abs(rise) < 0.002) return 0;
    return this.#fly(ZERO, rise + CHARACTER.gravity * TICK_SECONDS);
  }

  /** Moves horizontally. Returns the footing on the step that it climbed, if any. */
  #advance(across: Vec3): Footing | null {
    const capsule = this.#capsule;
    const start = this.position;
    const wanted = vec.dot(across, across);
    if (wanted === 0) {
      this.isPushing = false;
      return null;
    }
    const progress = vec.dot(capsule.slide(across), across);
    const bumps = capsule.bumps();
    const mayClimb = progress < wanted * 0.9 && !(bumps.length > 0 && bumps.every((bump) => isWall(bump, start)));
    const step = mayClimb ? this.#findStep(start, across, progress + wanted * 0.05, bumps) : null;
    this.#pushBodies(start, across, step ? [] : bumps);
    return step;
  }

  /** Climbs a step from `start`, if that gets further than `toBeat`. Otherwise it stays where it is. */
  #findStep(start: Vec3, across: Vec3, toBeat: number, bumps: readonly Bump[]): Footing | null {
    const capsule = this.#capsule;
    let best = { position: this.position, footing: null as Footing | null, progress: toBeat };
    // Lifted by a whole step, the head may meet a lintel. So it is also lifted just enough to clear the edge.
    const edge = Math.max(0, ...bumps.slice(0, 2).map((bump) => heightOfEdge(bump, start))) - HOVER + 2 * SKIN;
    for (const lift of edge > 0 && edge < CHARACTER.stepHeight
      ? [CHARACTER.stepHeight, edge]
      : [CHARACTER.stepHeight]) {
      capsule.position = start;
      const lifted = capsule.slide([0, lift, 0])[1];
      capsule.slide(across);
      // From the start, because the edge of a lintel deflects the lift backwards.
      const progress = vec.dot(vec.sub(this.position, start), across);
      if (progress <= best.progress) continue;
      let footing = capsule.footing(lifted + HOVER);
      if (!footing) {
        // A short stride can end where the capsule only grazes the edge, which gives no footing.
        capsule.slide(vec.scale(vec.normalize(across), SKIN / 3));
        footing = capsule.footing(lifted + HOVER);
      }
      if (!footing || !this.#mayStepOnto(footing)) continue;
      best = { position: this.position, footing, progress };
      if (progress >= vec.dot(across, across) * 0.9) break;
    }
    capsule.position = best.position;
    return best.footing;
  }

  #mayStepOnto({ collider, groundY }: Footing): boolean {
    const instance = instanceOf(this.#physics, collider);
    const isPushedInstead = instance?.traits.dynamic && !isWalkable(instance);
    return !isPushedInstead && groundY - this.#groundY <= CHARACTER.stepHeight + 0.01;
  }

  /** Pushes the first dynamic body that a slide from `start` has met. */
  #pushBodies(start: Vec3, wanted: Vec3, bumps: readonly Bump[]): void {
    const wasPushing = this.isPushing;
    this.isPushing = false;
    for (const bump of bumps) {
      const instance = instanceOf(this.#physics, bump.collider);
      const into = vec.dot(wanted, bump.normal);
      if (!instance?.traits.dynamic || !instance.body || into > -1e-4) continue;
      const push = { ...bump, instance, stride: vec.scale(bump.normal, into), feetY: start[1] };
      if (!this.displace) {
        const measured = pushBody(instance.body, push);
        const known = this.pushed?.key === instance.key ? this.pushed.give : undefined;
        const give = known !== undefined && wasPushing ? measured : (known ?? expectedGive(instance));
        this.pushed = { key: instance.key, give };
        this.isPushing = true;
      } else if (this.displace(push)) {
        this.#capsule.position = start;
        this.#capsule.slide(wanted);
      }
      return;
    }
    this.pushed = null;
  }

  /** One tick in the air. Returns the new upward speed. */
  #fly(across: Vec3, lift: number): number {
    const start = this.position;
    const rise = Math.max(-CHARACTER.maxFallSpeed, lift - CHARACTER.gravity * TICK_SECONDS);
    const wanted: Vec3 = [across[0], rise * TICK_SECONDS, across[2]];
    const moved = this.#capsule.slide(wanted)[1];
    this.#pushBodies(start, wanted, this.#capsule.bumps());
    const footing = rise <= 0 ? this.#capsule.footing(0.01) : null;
    // A character wedged between steep faces has no footing, but must still be able to jump out.
    this.grounded = footing !== null || (rise < -3 && moved > wanted[1] / 20);
    this.#land(footing);
    return this.grounded || (rise > 0 && moved < wanted[1] / 2) ? 0 : rise;
  }

  #land(footing: Footing | null): void {
    const [x, y, z] = this.position;
    // Without the threshold, rounding would keep a standing player trembling, and sending updates.
    if (footing && Math.abs(footing.feetY - y) > 1e-4) {
      // A rising platform must not press the head into a ceiling.
      const mayBeRising = footing.feetY > y && this.#ride?.collider === footing.collider;
      const feetY = mayBeRising ? y + this.#capsule.headroom(footing.feetY - y) : footing.feetY;
      this.#capsule.position = [x, Math.round(feetY * 1e5) / 1e5 + 0, z];
    }
    this.#standOn(footing);
  }

  #followRide(seconds: number): number {
    const [ride, lastCarry] = [this.#ride, this.#lastCarry];
    [this.drift, this.#lastCarry] = [ZERO, ZERO];
    if (!ride || ride.instance.removed) return 0;
    const rotation = fromRotation(ride.collider.rotation());
    const carry = vec.sub(pointOn(ride.collider, ride.local), ride.anchor);
    const turn = yawOf(combine(rotation, inverse(ride.rotation)));
    const distance = vec.length(carry);
    if (distance >= MAX_CARRY || (distance <= 1e-4 && Math.abs(turn) < 1e-5)) return 0;
    if (distance > 1e-4) {
      this.#lastCarry = vec.scale(this.#carry(ride, carry), 1 / seconds);
      // The slower of two ticks, so that a platform that is moved in leaps does not fling whoever jumps at that moment.
      this.drift = vec.length(lastCarry) < vec.length(this.#lastCarry) ? lastCarry : this.#lastCarry;
    }
    this.#findRide();
    return turn;
  }

  /** The platform's other pieces have moved already, so they block only if they are in the way at the end. */
  #carry(ride: Ride, carry: Vec3): Vec3 {
    const { shape, center, passing } = this.#capsule;
    const ignored = new Set([ride.collider, ...passing]);
    const inTheWay = collidersIn(this.#physics, shape, vec.add(center, carry), CollisionLayer.solid);
    return this.#capsule.slide(
      carry,
      (other) =>
        !ignored.has(other) && (instanceOf(this.#physics, other) !== ride.instance || inTheWay.includes(other)),
    );
  }

  /** Lifts the character out of terrain, whose colliders are only a surface and would not push it out. */
  #leaveGround(): void {
    const [x, y, z] = this.position;
    const top = this.#physics.map.hasCells ? this.#physics.map.surfaceAbove([x, y + HOVER, z]) : null;
    if (top !== null) this.#capsule.position = [x, top, z];
  }

  #overlapsWith(keys: readonly number[]): RAPIER.Collider[] {
    return solidsAround(this.#capsule).filter((each) => keys.includes(instanceOf(this.#physics, each)?.key ?? -1));
  }

  #findRide(): void {
    this.#standOn(this.grounded ? this.#capsule.footing(CHARACTER.stepHeight) : null);
  }

  #standOn(footing: Footing | null): void {
    this.#groundY = footing?.groundY ?? this.position[1];
    this.#ride = null;
    const instance = footing && instanceOf(this.#physics, footing.collider);
    if (!footing || !instance) return;
    const { collider } = footing;
    const rotation = fromRotation(collider.rotation());
    const local = vec.rotate(vec.sub(this.position, fromVector(collider.translation())), inverse(rotation));
    this.#ride = { collider, instance, local, anchor: pointOn(collider, local), rotation };
  }
}

/** The height above the feet of the surface just behind a bump, or 0 if there is none within a step. */
function heightOfEdge(bump: Bump, [, y]: Vec3): number {
  const reach = CHARACTER.stepHeight + SKIN;
  return (surfaceBelow(bump.collider, behind(bump, y + reach), reach)?.y ?? y) - y;
}

/** Whether the bump is on an upright face that would stop the character just the same from a step higher. */
function isWall(bump: Bump, [, y]: Vec3): boolean {
  const above = behind(bump, y + CHARACTER.stepHeight + HOVER + CHARACTER.radius);
  return Math.abs(bump.normal[1]) < 0.01 && bump.collider.containsPoint(toVector(above));
}

function behind({ point, normal }: Bump, y: number): Vec3 {
  const [x, , z] = vec.sub(point, vec.scale(vec.normalize([normal[0], 0, normal[2]]), 0.01));
  return [x, y, z];
}

function pointOn(collider: RAPIER.Collider, local: Vec3): Vec3 {
  return vec.add(fromVector(collider.translation()), vec.rotate(local, fromRotation(collider.rotation())));
}
