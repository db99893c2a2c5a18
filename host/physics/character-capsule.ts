import RAPIER from "@dimforge/rapier3d-compat";
import { MAX_COORDINATE } from "../../sdk/checks.ts";
import { type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import { CENTER, CHARACTER, HALF_SPINE, SKIN } from "./character-size.ts";
import { fromVector, toVector, UPRIGHT } from "./convert.ts";
import { type Footing, findFooting } from "./footing.ts";
import { ALL_GROUPS, BLOCKING, CollisionLayer, colliderGroups, queryGroups } from "./groups.ts";
import type { Physics } from "./physics.ts";
import { SharedShape } from "./shapes.ts";

export type ColliderFilter = (collider: RAPIER.Collider) => boolean;

/** Where a slide met a collider. The normal points out of the collider. */
export interface Bump {
  readonly collider: RAPIER.Collider;
  readonly point: Vec3;
  readonly normal: Vec3;
}

/** A character's collider, and the swept moves that it makes. */
export class CharacterCapsule {
  readonly physics: Physics;
  readonly shape = capsuleShape(0);
  /** The colliders that are passing through the character. They do not block it until it is clear of them. */
  readonly passing = new Set<RAPIER.Collider>();

  readonly #controller: RAPIER.KinematicCharacterController;
  readonly #collider: RAPIER.Collider;
  #position: Vec3 = ZERO;

  constructor(physics: Physics, key: number) {
    this.physics = physics;
    this.#collider = physics.addCollider(new RAPIER.ColliderDesc(this.shape), null, { kind: "player", key });
    this.setSolid(true);
    physics.map.walkers.add(this.#collider);
    this.#controller = physics.world.createCharacterController(SKIN);
    this.#controller.disableSnapToGround();
    this.#controller.setMaxSlopeClimbAngle(CHARACTER.maxSlope);
    this.#controller.setMinSlopeSlideAngle(CHARACTER.maxSlope);
  }

  /** The position of the feet. */
  get position(): Vec3 {
    return this.#position;
  }

  set position(position: Vec3) {
    if (!position.every(Number.isFinite)) return;
    const inBounds = (value: number): number => Math.max(-MAX_COORDINATE, Math.min(MAX_COORDINATE, value));
    this.#position = [inBounds(position[0]), inBounds(position[1]), inBounds(position[2])];
    this.#collider.setTranslation(toVector(this.center));
  }

  get center(): Vec3 {
    return vec.add(this.#position, CENTER);
  }

  /** Whether dynamic bodies collide with it. Queries find it either way. */
  setSolid(isSolid: boolean): void {
    this.#collider.setCollisionGroups(colliderGroups(CollisionLayer.player, isSolid ? ALL_GROUPS : 0));
  }

  /** Moves as far as it can, along whatever is in the way. Returns how far it moved. */
  slide(wanted: Vec3, blocks: ColliderFilter | undefined = this.#blocks()): Vec3 {
    this.#controller.computeColliderMovement(
      this.#collider,
      toVector(wanted),
      undefined,
      queryGroups(BLOCKING),
      blocks,
    );
    const moved = fromVector(this.#controller.computedMovement());
    this.position = vec.add(this.#position, moved);
    return moved;
  }

  /** What the last slide met, in order. */
  bumps(): Bump[] {
    const bumps: Bump[] = [];
    for (let index = 0; index < this.#controller.numComputedCollisions(); index++) {
      const hit = this.#controller.computedCollision(index);
      if (hit?.collider)
        bumps.push({ collider: hit.collider, point: fromVector(hit.witness1), normal: fromVector(hit.normal1) });
    }
    return bumps;
  }

  footing(depth: number): Footing | null {
    return findFooting(this.physics, this.shape, this.#position, depth, this.#blocks());
  }

  /** How much of `height` it can rise by. */
  headroom(height: number): number {
    const hit = this.physics.world.castShape(
      toVector(this.center),
      UPRIGHT,
      { x: 0, y: 1, z: 0 },
      this.shape,
      0,
      height,
      false,
      undefined,
      queryGroups(BLOCKING),
      undefined,
      undefined,
      this.#blocks(),
    );
    return hit && hit.normal1.y < -0.1 ? hit.time_of_impact : height;
  }

  /** The shortest move that takes it out of the collider, or null if they do not overlap. */
  wayOutOf(collider: RAPIER.Collider): Vec3 | null {
    const contact = collider.contactShape(this.shape, toVector(this.center), UPRIGHT, 0);
    return contact && contact.distance < 0 ? vec.scale(fromVector(contact.normal1), -contact.distance) : null;
  }

  remove(): void {
    this.physics.map.walkers.delete(this.#collider);
    this.physics.removeCollider(this.#collider);
    this.physics.world.removeCharacterController(this.#controller);
    this.shape.free();
  }

  /** Undefined as a rule, because a filter costs a call out of Rapier for each collider. */
  #blocks(): ColliderFilter | undefined {
    return this.passing.size > 0 ? (collider) => !this.passing.has(collider) : undefined;
  }
}

/** The character's shape, `margin` metres larger all round. */
export function capsuleShape(margin: number): SharedShape {
  return new SharedShape(new RAPIER.Capsule(HALF_SPINE, CHARACTER.radius + margin));
}
