import RAPIER from "@dimforge/rapier3d-compat";
import { TICK_SECONDS } from "../../sdk/abi.ts";
import { MAX_COORDINATE } from "../../sdk/checks.ts";
import { inverse, type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import type { Bounds } from "../formats/vectors.ts";
import { CENTER, CHARACTER, HALF_SPINE, HOVER, SKIN, WATER } from "./character-size.ts";
import { collidersIn, type Owner, type PhysicsInstance } from "./collider-world.ts";
import { fromRotation, fromVector, toVector, UPRIGHT } from "./convert.ts";
import type { Activator } from "./culling/culler.ts";
import { boundsAround } from "./extent.ts";
import { type Footing, findFooting } from "./footing.ts";
import { ALL_GROUPS, BLOCKING, CollisionLayer, colliderGroups, queryGroups } from "./groups.ts";
import type { Physics } from "./physics.ts";
import { SharedShape } from "./shapes.ts";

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
  /** The factor on the walking speed. Only `reach` uses it. */
  #speedFactor = 1;

  readonly #physics: Physics;
  readonly #controller: RAPIER.KinematicCharacterController;
  readonly #collider: RAPIER.Collider;
  readonly #capsules = { body: capsule(0), begin: capsule(TOUCH_MARGINS.begin), last: capsule(TOUCH_MARGINS.last) };
  #position: Vec3 = ZERO;
  #groundY = 0;
  #ride: { collider: RAPIER.Collider; instance: PhysicsInstance; local: Vec3; anchor: Vec3 } | null = null;

  constructor(physics: Physics, key: number, position: Vec3) {
    this.#physics = physics;
    const description = new RAPIER.ColliderDesc(this.#capsules.body).setCollisionGroups(
      colliderGroups(CollisionLayer.player, ALL_GROUPS),
    );
    this.#collider = physics.addCollider(description, null, { kind: "player", key });
    physics.map.walkers.add(this.#collider);
    physics.culler.addActivator(this);
    this.#controller = physics.world.createCharacterController(SKIN);
    this.#controller.disableSnapToGround();
    this.#controller.setMaxSlopeClimbAngle(CHARACTER.maxSlope);
    this.#controller.setMinSlopeSlideAngle(CHARACTER.maxSlope);
    this.#controller.setApplyImpulsesToDynamicBodies(true);
    this.#controller.setCharacterMass(70);
    this.place(position);
  }

  /** The position of the feet. */
  get position(): Vec3 {
    return this.#position;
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
    return boundsAround(vec.add(this.#position, CENTER), [across, up, across]);
  }

  /** Teleports the character. */
  place(position: Vec3, velocity: Vec3 = ZERO, grounded = false): void {
    this.#setPosition(position);
    this.velocity = velocity;
    this.grounded = grounded;
    this.#standOn(grounded ? this.#footing(HOVER) : null);
  }

  /** Reacts to the world: moves with the platform that it stands on, and out of any solid that has moved into it. */
  settle(): void {
    const before = this.#position;
    this.#followRide();
    this.#leaveGround();
    this.#leaveSolids();
    if (this.#position !== before) this.#standOn(this.grounded ? this.#footing(CHARACTER.stepHeight) : null);
  }

  /** `speed` is a factor on the walking speed. The character waits in an unloaded level, and cannot walk into one. */
  walk(walk: Walk, speed: number): void {
    const { map } = this.#physics;
    const [from, wasGrounded, [, lift]] = [this.#position, this.grounded, this.velocity];
    if (map.isPending(from)) return;
    this.#move(walk, speed);
    if (!map.isPending(this.#position)) return;
    this.place(from, [0, lift, 0], wasGrounded);
    this.#move({ x: 0, z: 0, jump: walk.jump }, speed);
  }

  #move({ x, z, jump }: Walk, speed: number): void {
    const [atX, y, atZ] = this.#position;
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
    const center = vec.add(this.#position, CENTER);
    const offset = vec.sub(this.#position, from);
    const start = vec.sub(center, offset);
    const reach = vec.length(offset) / 2;
    // This capsule contains the whole path, with the larger margin.
    const around = new RAPIER.Capsule(HALF_SPINE, CHARACTER.radius + TOUCH_MARGINS.last + reach);
    for (const collider of collidersIn(this.#physics, around, vec.lerp(start, center, 0.5), CollisionLayer.contact)) {
      const owner = this.#physics.ownerOf(collider);
      if (owner.kind !== "entity") continue;
      const shape = isOpen(owner.instance) ? this.#capsules.last : this.#capsules.begin;
      if (collider.intersectsShape(shape, toVector(center), UPRIGHT)) visit(owner.instance, false);
      else if (reach > 0 && collider.isSensor()) {
        const hit = collider.castShape(toVector(ZERO), shape, toVector(start), UPRIGHT, toVector(offset), 0, 1, true);
        if (hit) visit(owner.instance, true);
      }
    }
  }

  remove(): void {
    this.#physics.map.walkers.delete(this.#collider);
    this.#physics.culler.removeActivator(this);
    this.#physics.removeCollider(this.#collider);
    this.#physics.world.removeCharacterController(this.#controller);
    for (const shape of Object.values(this.#capsules)) shape.free();
  }

  /** One tick on the ground. Returns the new upward speed. */
  #walkOnGround(across: Vec3): number {
    const footing = this.#advance(across) ?? this.#footing(CHARACTER.stepHeight);
    this.grounded = footing !== null;
    this.#land(footing);
    return 0;
  }

  /** One tick afloat. Returns the new upward speed. */
  #swim(across: Vec3, lift: number, depth: number, jump: boolean): number {
    const sunk = depth - WATER.floatDepth - 0.05;
    if (jump && sunk < 0.25) return this.#fly(across, WATER.leapSpeed);
    const shallows = this.#advance(across);
    this.grounded = shallows !== null;
    this.#land(shallows);
    const rise = lift + (Math.min(WATER.riseSpeed, sunk * 4) - lift) * 0.25;
    if (shallows || Math.abs(rise) < 0.002) return 0;
    return this.#fly(ZERO, rise + CHARACTER.gravity * TICK_SECONDS);
  }

  /** Moves horizontally. Returns the footing on the step that it climbed, if any. */
  #advance(across: Vec3): Footing | null {
    const start = this.#position;
    const wanted = vec.dot(across, across);
    const progress = wanted > 0 ? vec.dot(this.#slide(across), across) : 0;
    let footing: Footing | null = null;
    if (progress < wanted * 0.9) {
      const blocked = this.#position;
      this.#setPosition(start);
      footing = this.#stepUp(across, progress + wanted * 0.05);
      if (!footing) this.#setPosition(blocked);
    }
    return footing;
  }

  /** Tries a step: up, across and down. Null unless that gets further than `toBeat` and the step is low enough. */
  #stepUp(across: Vec3, toBeat: number): Footing | null {
    const lifted = this.#slide([0, CHARACTER.stepHeight, 0])[1];
    if (vec.dot(this.#slide(across), across) <= toBeat) return null;
    const footing = this.#footing(lifted + HOVER);
    if (!footing || footing.collider.parent()) return null;
    return footing.groundY - this.#groundY <= CHARACTER.stepHeight + 0.01 ? footing : null;
  }

  /** One tick in the air. Returns the new upward speed. */
  #fly(across: Vec3, lift: number): number {
    const rise = Math.max(-CHARACTER.maxFallSpeed, lift - CHARACTER.gravity * TICK_SECONDS);
    const wanted = rise * TICK_SECONDS;
    const moved = this.#slide([across[0], wanted, across[2]])[1];
    const footing = rise <= 0 ? this.#footing(0.01) : null;
    // A character wedged between steep faces has no footing, but must still be able to jump out.
    this.grounded = footing !== null || (rise < -3 && moved > wanted / 20);
    this.#land(footing);
    return this.grounded || (rise > 0 && moved < wanted / 2) ? 0 : rise;
  }

  #slide(wanted: Vec3, ignored?: PhysicsInstance): Vec3 {
    const accept = (collider: RAPIER.Collider): boolean => {
      const owner = this.#physics.ownerOf(collider);
      return owner.kind !== "entity" || owner.instance !== ignored;
    };
    this.#controller.computeColliderMovement(
      this.#collider,
      toVector(wanted),
      undefined,
      queryGroups(BLOCKING),
      ignored && accept,
    );
    const moved = fromVector(this.#controller.computedMovement());
    this.#setPosition(vec.add(this.#position, moved));
    return moved;
  }

  #footing(depth: number): Footing | null {
    return findFooting(this.#physics, this.#capsules.body, this.#position, depth);
  }

  #land(footing: Footing | null): void {
    const [x, y, z] = this.#position;
    // Without the threshold, rounding would keep a standing player trembling, and sending updates.
    if (footing && Math.abs(footing.feetY - y) > 1e-4)
      this.#setPosition([x, Math.round(footing.feetY * 1e5) / 1e5 + 0, z]);
    this.#standOn(footing);
  }

  #followRide(): void {
    const ride = this.#ride;
    if (!ride || ride.instance.removed) return;
    const carry = vec.sub(pointOn(ride.collider, ride.local), ride.anchor);
    const distance = vec.length(carry);
    if (distance > 1e-4 && distance < MAX_CARRY) this.#slide(carry, ride.instance);
  }

  /** Lifts the character out of terrain, whose colliders are only a surface and would not push it out. */
  #leaveGround(): void {
    const [x, y, z] = this.#position;
    const top = this.#physics.map.hasCells ? this.#physics.map.surfaceAbove([x, y + HOVER, z]) : null;
    if (top !== null) this.#setPosition([x, top, z]);
  }

  #leaveSolids(): void {
    const { body } = this.#capsules;
    const solids = collidersIn(this.#physics, body, vec.add(this.#position, CENTER), BLOCKING);
    // Sorted for replays, because Rapier's order depends on its other colliders.
    if (solids.length > 1) solids.sort((a, b) => compareOwners(this.#physics.ownerOf(a), this.#physics.ownerOf(b)));
    for (const collider of solids) {
      const contact = collider.contactShape(body, toVector(vec.add(this.#position, CENTER)), UPRIGHT, 0);
      if (!contact || !(contact.distance < 0)) continue;
      const offset = vec.scale(fromVector(contact.normal1), SKIN - contact.distance);
      // The shortest way out of a solid on the ground can lead through the ground. Then step aside instead.
      const underground = offset[1] < 0 && this.#isUnderground(this.#position[1] + offset[1] + HOVER);
      this.#setPosition(vec.add(this.#position, underground ? this.#aside(collider) : offset));
    }
  }

  #isUnderground(y: number): boolean {
    const [x, , z] = this.#position;
    return (this.grounded && !this.#ride && y < this.#groundY) || this.#physics.map.surfaceAbove([x, y, z]) !== null;
  }

  /** A step away from the collider's middle, taken each tick until it is clear. */
  #aside(collider: RAPIER.Collider): Vec3 {
    const [x, , z] = vec.sub(this.#position, fromVector(collider.translation()));
    return vec.scale(x === 0 && z === 0 ? [1, 0, 0] : vec.normalize([x, 0, z]), CHARACTER.radius);
  }

  #standOn(footing: Footing | null): void {
    this.#groundY = footing?.groundY ?? this.#position[1];
    this.#ride = null;
    const owner = footing && this.#physics.ownerOf(footing.collider);
    if (!footing || owner?.kind !== "entity") return;
    const { collider } = footing;
    const offset = vec.sub(this.#position, fromVector(collider.translation()));
    const local = vec.rotate(offset, inverse(fromRotation(collider.rotation())));
    this.#ride = { collider, instance: owner.instance, local, anchor: pointOn(collider, local) };
  }

  #setPosition(position: Vec3): void {
    if (!position.every(Number.isFinite)) return;
    const inBounds = (value: number): number => Math.max(-MAX_COORDINATE, Math.min(MAX_COORDINATE, value));
    this.#position = [inBounds(position[0]), inBounds(position[1]), inBounds(position[2])];
    this.#collider.setTranslation(toVector(vec.add(this.#position, CENTER)));
  }
}

/** The map first, and then by entity and node. */
function compareOwners(a: Owner, b: Owner): number {
  if (a.kind !== "entity" || b.kind !== "entity") return Number(a.kind === "entity") - Number(b.kind === "entity");
  return a.instance.key - b.instance.key || a.node - b.node;
}

function pointOn(collider: RAPIER.Collider, local: Vec3): Vec3 {
  return vec.add(fromVector(collider.translation()), vec.rotate(local, fromRotation(collider.rotation())));
}

function capsule(margin: number): SharedShape {
  return new SharedShape(new RAPIER.Capsule(HALF_SPINE, CHARACTER.radius + margin));
}
