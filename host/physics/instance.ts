import RAPIER from "@dimforge/rapier3d-compat";
import { ROTATION, SCALE } from "../../sdk/abi.ts";
import type { Fields } from "../../sdk/fields.ts";
import { combine, readQuat, readVec3, type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import type { Archetype } from "../content/content.ts";
import { fromVector, toRotation, toVector } from "./convert.ts";
import { ALL_GROUPS, colliderGroups, groupBit, Layer } from "./groups.ts";
import type { PartPoses, PieceLayout } from "./layout.ts";
import type { Physics } from "./physics.ts";
import { radiusOfPiece } from "./radius.ts";

/** How one instance takes part in physics, beyond what its archetype says. */
export interface Traits extends Pick<Fields, "gravityScale" | "continuous" | "group" | "ignoreGroups"> {
  /** Physics moves it. */
  readonly dynamic: boolean;
  readonly solid: boolean;
  /** Scenery that has never moved does not report the ground that it stands on. */
  readonly meetsMap: boolean;
}

interface Piece {
  readonly collider: RAPIER.Collider;
  layout: PieceLayout;
}

// Rapier's ALL leaves out the pairs that colliders with no body make.
const EVERY_PAIR = RAPIER.ActiveCollisionTypes.ALL | RAPIER.ActiveCollisionTypes.FIXED_FIXED;
export const DEFAULT_MASS = 1;

export function hasColliders({ solid, interact, contact }: Archetype): boolean {
  return solid || interact || contact;
}

/**
 * An entity's colliders, and its body if physics moves it. The others have no body at all, which Rapier moves twice as
 * fast as a kinematic one. A transform is ten numbers: position, rotation and scale.
 */
export class Instance {
  /** The owner's name for it, which hits and contacts report. */
  readonly key: number;
  readonly archetype: Archetype;
  traits: Traits;
  readonly body: RAPIER.RigidBody | null;
  removed = false;
  readonly #physics: Physics;
  readonly #pieces: Piece[];
  #radius: number | null = null;

  constructor(
    physics: Physics,
    key: number,
    archetype: Archetype,
    traits: Traits,
    transform: ArrayLike<number>,
    at: number,
    parts?: PartPoses,
    layouts: readonly PieceLayout[] = hasColliders(archetype)
      ? physics.layOut(archetype, readVec3(transform, at + SCALE), parts)
      : [],
  ) {
    this.#physics = physics;
    this.key = key;
    this.archetype = archetype;
    this.traits = traits;
    this.body = traits.dynamic ? this.#createBody(layouts.length) : null;
    this.#pieces = layouts.map((layout) => ({ layout, collider: this.#createCollider(layout, layouts.length) }));
    this.move(transform, at);
  }

  get colliderCount(): number {
    return this.#pieces.length;
  }

  /** That of its body, or else of its first collider. */
  get position(): Vec3 {
    const part = this.body ?? this.#pieces[0]?.collider;
    return part ? fromVector(part.translation()) : ZERO;
  }

  /** Of a ball about its origin that holds its colliders. */
  get radius(): number {
    this.#radius ??= this.#pieces.reduce((most, { layout }) => Math.max(most, radiusOfPiece(layout)), 0);
    return this.#radius;
  }

  get velocity(): Vec3 {
    return this.body ? fromVector(this.body.linvel()) : ZERO;
  }

  get angularVelocity(): Vec3 {
    return this.body ? fromVector(this.body.angvel()) : ZERO;
  }

  /** `turned` may be false when the rotation is as it was, which saves half the work. */
  move(transform: ArrayLike<number>, at: number, turned = true): void {
    this.#physics.changed();
    this.#physics.map.note(this);
    const position = { x: transform[at] as number, y: transform[at + 1] as number, z: transform[at + 2] as number };
    const first = this.#pieces[0];
    const whole = this.body ?? (first?.layout.node === -1 ? first.collider : null);
    if (whole) {
      whole.setTranslation(position, true);
      if (turned) whole.setRotation(toRotation(readQuat(transform, at + ROTATION)), true);
      return;
    }
    const origin = fromVector(position);
    const rotation = readQuat(transform, at + ROTATION);
    for (const { collider, layout } of this.#pieces) {
      collider.setTranslation(toVector(vec.add(origin, vec.rotate(layout.position, rotation))));
      if (turned) collider.setRotation(toRotation(combine(rotation, layout.rotation)));
    }
  }

  /** After its scale or a part's transform has changed. The colliders stay the same ones, so touches stay open. */
  reshape(
    transform: ArrayLike<number>,
    at: number,
    parts?: PartPoses,
    layouts: readonly PieceLayout[] = this.#physics.layOut(this.archetype, readVec3(transform, at + SCALE), parts),
  ): void {
    const { shapes } = this.#physics;
    this.#radius = null;
    for (const [index, piece] of this.#pieces.entries()) {
      const layout = layouts[index] as PieceLayout;
      if (layout.geometry.key !== piece.layout.geometry.key) {
        piece.collider.setShape(shapes.acquire(layout.geometry));
        shapes.release(piece.layout.geometry);
      }
      piece.layout = layout;
      if (this.body) {
        piece.collider.setTranslationWrtParent(toVector(layout.position));
        piece.collider.setRotationWrtParent(toRotation(layout.rotation));
      }
    }
    this.move(transform, at);
  }

  /** Returns false, and changes nothing, when the difference takes a new instance. */
  retrait(traits: Traits): boolean {
    if (traits.dynamic !== this.traits.dynamic || traits.solid !== this.traits.solid) return false;
    this.traits = traits;
    this.#physics.map.note(this);
    for (const { collider } of this.#pieces) collider.setCollisionGroups(groupsOf(this.archetype, traits));
    this.body?.setGravityScale(traits.gravityScale, true);
    this.body?.enableCcd(traits.continuous);
    return true;
  }

  remove(): void {
    this.removed = true;
    for (const { collider, layout } of this.#pieces) {
      this.#physics.removeCollider(collider);
      this.#physics.shapes.release(layout.geometry);
    }
    if (this.body) this.#physics.removeBody(this.body);
  }

  #createBody(colliders: number): RAPIER.RigidBody {
    const description = RAPIER.RigidBodyDesc.dynamic()
      .setGravityScale(this.traits.gravityScale)
      .setCcdEnabled(this.traits.continuous)
      // Without this a ball would roll, and keep the world awake, for ever.
      .setAngularDamping(0.8);
    if (colliders === 0) description.setAdditionalMass(this.archetype.mass ?? DEFAULT_MASS);
    return this.#physics.addBody(description, this);
  }

  #createCollider(layout: PieceLayout, count: number): RAPIER.Collider {
    const { archetype, traits } = this;
    const description = new RAPIER.ColliderDesc(this.#physics.shapes.acquire(layout.geometry))
      .setTranslation(...layout.position)
      .setRotation(toRotation(layout.rotation))
      .setSensor(!traits.solid)
      .setMass((archetype.mass ?? DEFAULT_MASS) / count)
      .setFriction(archetype.friction)
      .setRestitution(archetype.restitution)
      .setRestitutionCombineRule(RAPIER.CoefficientCombineRule.Max)
      .setCollisionGroups(groupsOf(archetype, traits));
    if (archetype.contact) {
      description.setActiveEvents(RAPIER.ActiveEvents.COLLISION_EVENTS).setActiveCollisionTypes(EVERY_PAIR);
    }
    return this.#physics.addCollider(description, this.body, { kind: "entity", instance: this, node: layout.node });
  }
}

function groupsOf(archetype: Archetype, traits: Traits): number {
  const is =
    groupBit(traits.group) |
    (traits.solid ? Layer.solid : 0) |
    (archetype.contact ? Layer.contact : 0) |
    (archetype.interact && !archetype.solid ? Layer.pickUp : 0);
  const groups = traits.ignoreGroups.reduce((met, group) => met & ~groupBit(group), ALL_GROUPS);
  return colliderGroups(is, groups | (traits.meetsMap ? Layer.map : 0) | (traits.dynamic ? Layer.player : 0));
}
