import type RAPIER from "@dimforge/rapier3d-compat";
import { ROTATION, SCALE, TICK_SECONDS } from "../../sdk/abi.ts";
import { combine, type Quat, readQuat, readVec3, UNTURNED, type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import type { Archetype } from "../content/content.ts";
import type { Bounds } from "../formats/vectors.ts";
import type { PlacedPiece } from "./collider-world.ts";
import { fromRotation, fromVector, toRotation, toVector } from "./convert.ts";
import type { Activator, CullEntry } from "./culling/culler.ts";
import { boundsAround, placedBounds, radiusOfBounds, unite } from "./extent.ts";
import type { PartPoses, PieceLayout } from "./layout.ts";
import type { Physics } from "./physics.ts";
import type { Pose } from "./pose.ts";
import { isFar, RoundingCarry } from "./rounding.ts";
import type { SharedShape } from "./shapes.ts";
import { safeStepOf } from "./sweep.ts";
import {
  collisionLayersOf,
  describeBody,
  describeCollider,
  groupsOf,
  hasColliders,
  hooksOf,
  type Traits,
} from "./traits.ts";

/** In metres: how much further than its velocity predicts a body may go in a step, when something hits it. */
const BODY_MARGIN = 1;
/** Rapier treats colliders as touching slightly before they do. */
const TOUCH_MARGIN: Vec3 = [0.1, 0.1, 0.1];

/** One collider of an instance. It also serves as that collider's `Owner`. */
export interface Piece {
  readonly kind: "entity";
  readonly instance: Instance;
  readonly node: number;
  layout: PieceLayout;
  shape: SharedShape;
  /** The bounds of its shape, before its layout places it. */
  bounds: Bounds;
  /** Null while the instance is culled. */
  collider: RAPIER.Collider | null;
}

/**
 * An entity's colliders, and its rigid body if it is dynamic. Other entities get no body: Rapier moves a bare collider
 * twice as fast as a kinematic body, so one is lent only while it is needed (kinematic.ts). A transform is ten numbers:
 * position, rotation and scale.
 */
export class Instance implements Activator {
  /** Identifies it in hits and contacts. On the host, this is the entity's slot. */
  readonly key: number;
  readonly archetype: Archetype;
  traits: Traits;
  readonly body: RAPIER.RigidBody | null;
  removed = false;
  /** True while the culler keeps its colliders out of Rapier. */
  isCulled: boolean;
  /** The bounds of its colliders, relative to its position and rotation. */
  bounds: Bounds;

  readonly #physics: Physics;
  readonly #pieces: Piece[];
  readonly #isPassive: boolean;
  #entry: CullEntry | null;
  /** These two are out of date while it is culled, or if it has a body. */
  #position: Vec3 = ZERO;
  #rotation: Quat = UNTURNED;
  /** These three are worked out when they are first needed. The reach is relative to its position. */
  #ownReach: Bounds | undefined;
  #radius: number | undefined;
  #safeStep: number | undefined;
  /** Only a body that is far from the origin has one. */
  #carry: RoundingCarry | null = null;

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
    const { culler, shapes } = physics;
    this.#physics = physics;
    this.key = key;
    this.archetype = archetype;
    this.traits = traits;
    this.body = traits.dynamic ? physics.addBody(describeBody(archetype, traits, layouts.length), this) : null;
    this.#pieces = layouts.map((layout) => {
      const shape = shapes.acquire(layout.geometry);
      const bounds = shapes.boundsOfGeometry(layout.geometry);
      return { kind: "entity", instance: this, node: layout.node, layout, shape, bounds, collider: null };
    });
    this.bounds = shapes.boundsOf(layouts);
    this.#isPassive = !traits.dynamic && !archetype.contact;
    this.#entry = this.#isPassive ? culler.admit(this) : null;
    this.isCulled = this.#entry !== null;
    if (this.#entry) culler.measure(this.#entry);
    else this.#createColliders();
    if (!this.#isPassive) culler.addActivator(this);
    this.#count(1);
    this.#put(transform, at, true);
  }

  get layers(): number {
    return collisionLayersOf(this.archetype, this.traits);
  }

  get pieces(): readonly Piece[] {
    return this.#pieces;
  }

  /** Where it was last put. It is not valid for an instance that has a body. */
  get pose(): Pose {
    const { culler } = this.#physics;
    if (this.isCulled) return { position: culler.positionOf(this), rotation: culler.rotationOf(this) };
    return { position: this.#position, rotation: this.#rotation };
  }

  /** In metres: how far it can go in a step with no risk that one of its pieces jumps over something. */
  get safeStep(): number {
    this.#safeStep ??= this.#pieces.reduce((least, { bounds }) => Math.min(least, safeStepOf(bounds)), Infinity);
    return this.#safeStep;
  }

  /** Not valid while it is culled. */
  get position(): Vec3 {
    return this.body ? fromVector(this.body.translation()) : this.#position;
  }

  /** The radius of a sphere around its origin that contains its colliders. */
  get radius(): number {
    this.#radius ??= radiusOfBounds(this.bounds);
    return this.#radius;
  }

  get velocity(): Vec3 {
    return this.body ? fromVector(this.body.linvel()) : ZERO;
  }

  get angularVelocity(): Vec3 {
    return this.body ? fromVector(this.body.angvel()) : ZERO;
  }

  reach(): Bounds {
    if (!this.body) {
      const { bounds } = this;
      this.#ownReach ??= placedBounds(
        { min: vec.sub(bounds.min, TOUCH_MARGIN), max: vec.add(bounds.max, TOUCH_MARGIN) },
        ZERO,
        this.#rotation,
      );
      return { min: vec.add(this.#position, this.#ownReach.min), max: vec.add(this.#position, this.#ownReach.max) };
    }
    const { position } = this;
    const radius = this.radius + BODY_MARGIN;
    const ahead = vec.add(position, vec.scale(this.velocity, 2 * TICK_SECONDS));
    return unite(boundsAround(position, [radius, radius, radius]), boundsAround(ahead, [radius, radius, radius]));
  }

  /** Does nothing unless it has a body. */
  setMotion(velocity: Vec3, angularVelocity: Vec3): void {
    this.body?.setLinvel(toVector(velocity), true);
    this.body?.setAngvel(toVector(angularVelocity), true);
    if (this.body) this.#physics.culler.markDirty(this);
    if (this.#carry) this.#carry.velocity = velocity;
  }

  /** Call once after each step that has moved its body. Returns the body's pose, more exactly than Rapier has it. */
  afterStep(): Pose {
    const body = this.body as RAPIER.RigidBody;
    const rounded = fromVector(body.translation());
    this.#carry = isFar(rounded) ? (this.#carry ?? new RoundingCarry(rounded)) : null;
    return { position: this.#carry?.correct(body, rounded) ?? rounded, rotation: fromRotation(body.rotation()) };
  }

  /** Pass false for `turned` when the rotation is unchanged, which saves half the work. */
  move(transform: ArrayLike<number>, at: number, turned = true): void {
    const admitted = this.#isPassive && !this.#entry ? this.#physics.culler.admitMover(this) : null;
    if (admitted) this.#entry = admitted;
    this.#put(transform, at, turned || admitted !== null);
  }

  #put(transform: ArrayLike<number>, at: number, turned: boolean): void {
    const physics = this.#physics;
    physics.changed();
    if (this.#entry) physics.culler.move(this.#entry, transform, at, turned);
    if (this.isCulled) return;
    const position = readVec3(transform, at);
    this.#position = position;
    if (turned) {
      this.#rotation = readQuat(transform, at + ROTATION);
      this.#ownReach = undefined;
    }
    if (this.body) this.#carry = isFar(position) ? new RoundingCarry(position) : null;
    if (!this.#isPassive) {
      physics.map.note(this);
      physics.culler.markDirty(this);
    }
    const first = this.#pieces[0];
    // A body, or the one collider of a plain shape, is at the origin itself.
    const whole = this.body ?? (first?.node === -1 ? first.collider : null);
    whole?.setTranslation(toVector(position), true);
    if (!whole) this.#place(position, readQuat(transform, at + ROTATION), turned);
    else if (turned) whole.setRotation(toRotation(this.#rotation), true);
  }

  /** Call when its scale or a part's transform has changed. It keeps the same colliders, so touches stay open. */
  reshape(
    transform: ArrayLike<number>,
    at: number,
    parts?: PartPoses,
    layouts: readonly PieceLayout[] = this.#physics.layOut(this.archetype, readVec3(transform, at + SCALE), parts),
  ): void {
    const { shapes, culler } = this.#physics;
    for (const [index, piece] of this.#pieces.entries()) {
      const layout = layouts[index] as PieceLayout;
      if (layout.geometry.key !== piece.layout.geometry.key) {
        piece.shape = shapes.acquire(layout.geometry);
        piece.bounds = shapes.boundsOfGeometry(layout.geometry);
        piece.collider?.setShape(piece.shape);
        shapes.release(piece.layout.geometry);
      }
      piece.layout = layout;
      if (this.body) {
        piece.collider?.setTranslationWrtParent(toVector(layout.position));
        piece.collider?.setRotationWrtParent(toRotation(layout.rotation));
      }
    }
    this.bounds = shapes.boundsOf(layouts);
    this.#radius = undefined;
    this.#safeStep = undefined;
    if (this.#entry) culler.measure(this.#entry);
    this.move(transform, at);
  }

  /** Returns false, and changes nothing, when the new traits need a new instance. */
  setTraits(traits: Traits): boolean {
    if (traits.dynamic !== this.traits.dynamic || traits.solid !== this.traits.solid) return false;
    this.traits = traits;
    this.#physics.map.note(this);
    for (const { collider } of this.#pieces) {
      collider?.setCollisionGroups(groupsOf(this.archetype, traits));
      collider?.setActiveHooks(hooksOf(traits));
    }
    this.body?.setGravityScale(traits.gravityScale, true);
    this.body?.enableCcd(traits.continuous);
    return true;
  }

  /** For the culler. Returns how many colliders it took out of Rapier. */
  cull(): number {
    this.isCulled = true;
    this.#removeColliders();
    return this.#pieces.length;
  }

  /** For the culler. Returns how many colliders it put into Rapier. */
  restore(): number {
    const { culler } = this.#physics;
    this.isCulled = false;
    this.#createColliders();
    this.#position = culler.positionOf(this);
    this.#rotation = culler.rotationOf(this);
    this.#place(this.#position, this.#rotation, true);
    return this.#pieces.length;
  }

  /** Where the colliders of a culled instance would be. */
  placedPieces(): PlacedPiece[] {
    const { culler } = this.#physics;
    const [origin, rotation] = [culler.positionOf(this), culler.rotationOf(this)];
    return this.#pieces.map((piece) => ({
      owner: piece,
      shape: piece.shape,
      position: vec.add(origin, vec.rotate(piece.layout.position, rotation)),
      rotation: combine(rotation, piece.layout.rotation),
    }));
  }

  remove(): void {
    const { culler, shapes } = this.#physics;
    this.removed = true;
    this.#count(-1);
    this.#physics.changed();
    this.#removeColliders();
    for (const { layout } of this.#pieces) shapes.release(layout.geometry);
    if (this.body) this.#physics.removeBody(this.body);
    if (this.#isPassive) culler.release(this.#entry);
    else culler.removeActivator(this);
  }

  #count(sign: 1 | -1): void {
    const { counts } = this.#physics;
    if (this.archetype.interact) counts.interact += sign;
    if (this.archetype.interact && !this.archetype.solid) counts.pickUps += sign;
    if (this.archetype.contact) counts.contact += sign;
    if (this.archetype.form.kind !== "shape") counts.models += sign;
  }

  #place(origin: Vec3, rotation: Quat, turned: boolean): void {
    for (const { collider, layout } of this.#pieces) {
      collider?.setTranslation(toVector(vec.add(origin, vec.rotate(layout.position, rotation))));
      if (turned) collider?.setRotation(toRotation(combine(rotation, layout.rotation)));
    }
  }

  #createColliders(): void {
    for (const piece of this.#pieces) {
      const description = describeCollider(this.archetype, this.traits, piece, this.#pieces.length);
      piece.collider = this.#physics.addCollider(description, this.body, piece);
    }
  }

  #removeColliders(): void {
    for (const piece of this.#pieces) {
      if (piece.collider) this.#physics.removeCollider(piece.collider);
      piece.collider = null;
    }
  }
}
