import { Matrix4, type Object3D, Vector3 } from "three";
import { combine, ONE, rotationOfYaw, scaleAxes, type Vec3, vec, yawOf, ZERO } from "../../../sdk/vectors.ts";
import { type Extrapolation, type Pose, poseOf, Track, type Transform, transformOf } from "../../peer/interpolation.ts";
import type { MirroredEntity } from "../../peer/read-fields.ts";
import { feetOnSeat } from "../../peer/riding.ts";
import { CENTER } from "../../physics/character-size.ts";
import { AVATAR_ARCHETYPE, type RosterEntry } from "../../wire/packet.ts";
import { playerColor } from "../content/avatar.ts";
import type { Appearance, Model } from "../content/model.ts";
import { type Drawing, writeMatrix } from "./drawing.ts";
import { Drawings, needsClone } from "./drawings.ts";
import type { FindFloor } from "./gait.ts";
import { ModelClone } from "./model-clone.ts";

/** A mirrored entity as it is drawn, a little behind the mirror. */
export interface DrawnEntity {
  readonly entity: MirroredEntity;
  readonly appearance: Appearance;
  readonly pose: Pose;
  track: Track | null;
  /** Null while the entity is invisible. */
  drawing: Drawing | null;
  color: string | null;
}

/** Where the page's own player is drawn. */
interface OwnPlace {
  readonly feet: Vec3;
  readonly yaw: number;
}

/** Draws the mirrored entities. A frame's cost depends only on those that move. */
export class EntityRenderer {
  readonly all = new Map<number, DrawnEntity>();
  readonly labelled = new Set<DrawnEntity>();
  /** By the uid of each player's entity. */
  readonly players = new Map<number, RosterEntry>();

  readonly #drawings: Drawings;
  readonly #onDespawn: (drawn: DrawnEntity) => void;
  readonly #moving = new Set<DrawnEntity>();
  readonly #animated = new Set<DrawnEntity>();
  readonly #attached = new Set<DrawnEntity>();
  /** Despawned entities that are still moving to their last position. */
  readonly #ending = new Set<DrawnEntity>();
  #roster: ReadonlyMap<string, RosterEntry> = new Map();
  #ownId = "";
  #showsOwnBody = false;
  #tick = 0;
  #changed = false;

  constructor(parent: Object3D, onDespawn: (drawn: DrawnEntity) => void) {
    this.#drawings = new Drawings(parent);
    this.#onDespawn = onDespawn;
  }

  add(entity: MirroredEntity, appearance: Appearance): void {
    const drawn: DrawnEntity = { entity, appearance, pose: poseOf(entity), track: null, drawing: null, color: null };
    this.all.set(entity.uid, drawn);
    this.#applyLook(drawn, null);
  }

  change(
    entity: MirroredEntity,
    onlyTransform: boolean,
    tick: number,
    extrapolation: Extrapolation | null = null,
  ): void {
    const drawn = this.all.get(entity.uid);
    if (!drawn) return;
    drawn.track ??= new Track(drawn.pose);
    drawn.track.add(tick, entity, extrapolation);
    this.#moving.add(drawn);
    if (!onlyTransform || (!(drawn.drawing instanceof ModelClone) && needsClone(entity))) this.#applyLook(drawn, tick);
  }

  remove({ uid }: MirroredEntity, despawned: boolean): void {
    const drawn = this.all.get(uid);
    if (!drawn) return;
    this.all.delete(uid);
    if (despawned && this.#moving.has(drawn)) this.#ending.add(drawn);
    else this.#end(drawn, despawned);
  }

  /** Call after a reset, with the models that are gone. */
  forget(models: readonly Model[]): void {
    for (const drawn of this.#ending) this.#end(drawn, false);
    for (const model of models) this.#drawings.forget(model);
  }

  setRoster(roster: ReadonlyMap<string, RosterEntry>, ownId: string): void {
    const before = [...this.players.keys()];
    [this.#roster, this.#ownId] = [roster, ownId];
    this.players.clear();
    for (const player of roster.values()) this.players.set(player.entity, player);
    for (const uid of new Set([...before, ...this.players.keys()])) {
      const drawn = this.all.get(uid);
      if (drawn) this.#applyLook(drawn, null);
    }
  }

  /** Moves every entity to its pose at `tick`, except those that are attached. */
  advance(tick: number): void {
    this.#tick = tick;
    this.#changed ||= this.#moving.size + this.#animated.size > 0;
    for (const drawn of this.#moving) {
      const more = drawn.track?.read(tick, drawn.pose);
      drawn.drawing?.place(drawn.pose, drawn.appearance.size);
      if (more) continue;
      this.#moving.delete(drawn);
      if (this.#ending.has(drawn)) this.#end(drawn, true);
    }
    for (const drawn of this.#animated) {
      if (!(drawn.drawing instanceof ModelClone && drawn.drawing.animate(tick))) this.#animated.delete(drawn);
    }
  }

  /** Call after changing an entity's pose. */
  redraw(drawn: DrawnEntity): void {
    drawn.drawing?.place(drawn.pose, drawn.appearance.size);
    this.#changed = true;
  }

  /** The entity with this frame's pose, even if it is attached to another. Call after `advance`. */
  drawnSeat(uid: number): DrawnEntity | undefined {
    const drawn = this.all.get(uid);
    if (drawn?.entity.attachment) this.#attach(drawn, { feet: ZERO, yaw: 0 }, new Set(this.#attached));
    return drawn;
  }

  /**
   * Call after `advance`, and before the frame is drawn. `look` is called once every entity has its pose. It returns
   * where the camera is, or null if that is the player's eye. Returns whether the frame will differ.
   */
  finish(own: OwnPlace, look: () => Vec3 | null = () => null, findFloor: FindFloor = () => undefined): boolean {
    const ownBody = this.all.get(this.#roster.get(this.#ownId)?.entity ?? 0);
    if (ownBody && !ownBody.entity.attachment) ownBody.pose.splice(0, 7, ...own.feet, ...rotationOfYaw(own.yaw));
    for (const player of this.players.values()) this.#seat(player);
    const waiting = new Set(this.#attached);
    for (const drawn of waiting) this.#attach(drawn, own, waiting);

    const camera = look();
    if (this.#showsOwnBody !== (camera !== null)) {
      this.#showsOwnBody = camera !== null;
      if (ownBody) this.#applyLook(ownBody, null);
    }
    const underCamera = camera ? vec.sub(camera, CENTER) : own.feet;
    for (const player of this.players.values()) {
      const drawn = this.all.get(player.entity);
      if (!drawn?.drawing) continue;
      drawn.drawing.place(drawn.pose, isAroundCamera(drawn, underCamera) ? ZERO : drawn.appearance.size);
      this.#animateBody(drawn, player, findFloor);
    }
    this.#drawings.flush();
    const changed = this.#changed;
    this.#changed = false;
    return changed;
  }

  #animateBody({ drawing, pose, entity }: DrawnEntity, { seat, animation }: RosterEntry, findFloor: FindFloor): void {
    if (!(drawing instanceof ModelClone) || !drawing.body) return;
    const { position, rotation } = transformOf(pose);
    const feet = vec.sub(position, entity.attachment?.offset ?? ZERO);
    if (!seat) drawing.body.gait.measure(this.#tick, feet, yawOf(rotation), findFloor);
    // The body's own mod may play on the entity too, and the later of the two wins.
    const latest = animation && animation.tick >= (entity.animation?.tick ?? 0) ? animation : entity.animation;
    if (drawing.body.update(this.#tick, { isSeated: seat !== undefined, animation: latest })) this.#changed = true;
    drawing.poseParts(this.#tick);
  }

  /** A rider is drawn from the seat's pose, because their own track can be coarser or later than the seat's. */
  #seat({ entity, seat }: RosterEntry): void {
    const [rider, drawn] = seat ? [this.all.get(entity), this.drawnSeat(seat.uid)] : [];
    if (!seat || !rider || !drawn) return;
    const { rotation } = transformOf(drawn.pose);
    const above = vec.rotate(rider.entity.attachment?.offset ?? ZERO, rotation);
    rider.pose.splice(0, 7, ...vec.add(feetOnSeat(drawn.pose, seat.offset), above), ...rotation);
  }

  #attach(drawn: DrawnEntity, own: OwnPlace, waiting: Set<DrawnEntity>): void {
    const { attachment } = drawn.entity;
    if (!waiting.delete(drawn) || !attachment) return;
    const { to, offset, rotation } = attachment;
    const parent = this.all.get(typeof to === "string" ? (this.#roster.get(to)?.entity ?? 0) : to);
    if (parent) this.#attach(parent, own, waiting);
    let base: Pick<Transform, "position" | "rotation"> | undefined = parent && transformOf(parent.pose);
    // A rider who sees their own body sees it face as the seat does, and not as they look.
    const facesSeat = this.#showsOwnBody && this.#roster.get(this.#ownId)?.seat !== undefined;
    if (to === this.#ownId && !facesSeat) base = { position: own.feet, rotation: rotationOfYaw(own.yaw) };
    // A body is attached to its own player, and its pose is the only source of that player's position.
    else if (parent === drawn) return;
    else if (parent && base && typeof to === "string") {
      const feet = vec.sub(base.position, vec.rotate(parent.entity.attachment?.offset ?? ZERO, base.rotation));
      base = { position: feet, rotation: rotationOfYaw(yawOf(base.rotation)) };
    }
    if (!base) return;
    const scale = parent && typeof to === "number" ? transformOf(parent.pose).scale : ONE;
    const position = vec.add(base.position, vec.rotate(scaleAxes(offset, scale), base.rotation));
    drawn.pose.splice(0, 7, ...position, ...combine(base.rotation, rotation));
    drawn.drawing?.place(drawn.pose, drawn.appearance.size);
  }

  #applyLook(drawn: DrawnEntity, tick: number | null): void {
    this.#changed = true;
    const { entity, appearance } = drawn;
    const player = this.players.get(entity.uid);
    const own = player?.id === this.#ownId;
    const seen = (entity.visible ?? appearance.visible) && (!own || this.#showsOwnBody);
    const isBody = player !== undefined && appearance.model.clips.length > 0;
    const suit = player && entity.archetype === AVATAR_ARCHETYPE ? playerColor(player) : null;
    const color = entity.color ?? suit ?? appearance.color;
    const fits =
      drawn.drawing instanceof ModelClone
        ? isBody === (drawn.drawing.body !== null)
        : color === drawn.color && !isBody && !needsClone(entity);
    if (!seen || !fits) {
      drawn.drawing?.remove();
      drawn.drawing = null;
    }
    drawn.color = color;
    if (seen) drawn.drawing ??= this.#drawings.create(entity, appearance, color, isBody);
    drawn.drawing?.place(drawn.pose, appearance.size);
    if (drawn.drawing instanceof ModelClone) {
      drawn.drawing.applyLook(entity, color, tick);
      this.#animated.add(drawn);
    }
    const hasLabel = entity.label !== "" || [...entity.parts.values()].some(({ label }) => label);
    setMember(this.labelled, drawn, !own && (hasLabel || player !== undefined));
    setMember(this.#attached, drawn, entity.attachment !== null);
  }

  #end(drawn: DrawnEntity, despawned: boolean): void {
    this.#changed = true;
    if (despawned && drawn.drawing) this.#onDespawn(drawn);
    drawn.drawing?.remove();
    for (const set of [this.labelled, this.#moving, this.#animated, this.#attached, this.#ending]) set.delete(drawn);
  }
}

/** The box that an entity takes up in the world. */
export function worldBoundsOf({ appearance, pose }: DrawnEntity): { center: Vector3; size: Vector3 } {
  const matrix = new Matrix4();
  writeMatrix(matrix.elements, 0, pose, appearance.size);
  const box = appearance.model.bounds.clone().applyMatrix4(matrix);
  return { center: box.getCenter(new Vector3()), size: box.getSize(new Vector3()) };
}

/** Whether a player's body is around the camera, as at a shared spawn, where it would only block the sight. */
function isAroundCamera({ pose }: DrawnEntity, [x, y, z]: Vec3): boolean {
  return Math.hypot(pose[0] - x, pose[2] - z) < 0.5 && Math.abs(pose[1] - y) < 1.5;
}

function setMember<T>(set: Set<T>, item: T, member: boolean): void {
  if (member) set.add(item);
  else set.delete(item);
}
