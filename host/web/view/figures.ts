import { Matrix4, type Object3D, Vector3 } from "three";
import { combine, rotationOfYaw, type Vec3, vec, yawOf, ZERO } from "../../../sdk/vectors.ts";
import { type Coast, type Pose, poseOf, Track, type Transform, transformOf } from "../../peer/interpolation.ts";
import type { MirroredEntity } from "../../peer/read-fields.ts";
import { AVATAR_ARCHETYPE, type RosterEntry } from "../../wire/packet.ts";
import { playerColor } from "../content/avatar.ts";
import type { Appearance, Model } from "../content/model.ts";
import { Copy } from "./copy.ts";
import { type Drawing, writeMatrix } from "./drawing.ts";
import { Drawings, needsCopy } from "./drawings.ts";

/** A mirrored entity as it is drawn, a little behind the mirror. */
export interface Figure {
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
export class Figures {
  readonly all = new Map<number, Figure>();
  readonly labelled = new Set<Figure>();
  /** The visible entities whose map object view has lights. */
  readonly lit = new Set<Figure>();
  /** By the uid of each player's entity. */
  readonly players = new Map<number, RosterEntry>();

  readonly #drawings: Drawings;
  readonly #onDespawn: (figure: Figure) => void;
  readonly #moving = new Set<Figure>();
  readonly #animated = new Set<Figure>();
  readonly #attached = new Set<Figure>();
  /** Despawned entities that are still moving to their last position. */
  readonly #ending = new Set<Figure>();
  #roster: ReadonlyMap<string, RosterEntry> = new Map();
  #ownId = "";
  #changed = false;

  constructor(parent: Object3D, onDespawn: (figure: Figure) => void) {
    this.#drawings = new Drawings(parent);
    this.#onDespawn = onDespawn;
  }

  add(entity: MirroredEntity, appearance: Appearance): void {
    const figure: Figure = { entity, appearance, pose: poseOf(entity), track: null, drawing: null, color: null };
    this.all.set(entity.uid, figure);
    this.#dress(figure, null);
  }

  change(entity: MirroredEntity, onlyTransform: boolean, tick: number, coast: Coast | null = null): void {
    const figure = this.all.get(entity.uid);
    if (!figure) return;
    figure.track ??= new Track(figure.pose);
    figure.track.add(tick, entity, coast);
    this.#moving.add(figure);
    if (!onlyTransform || (!(figure.drawing instanceof Copy) && needsCopy(entity))) this.#dress(figure, tick);
  }

  remove({ uid }: MirroredEntity, despawned: boolean): void {
    const figure = this.all.get(uid);
    if (!figure) return;
    this.all.delete(uid);
    if (despawned && this.#moving.has(figure)) this.#ending.add(figure);
    else this.#end(figure, despawned);
  }

  /** Call after a reset, with the models that are gone. */
  forget(models: readonly Model[]): void {
    for (const figure of this.#ending) this.#end(figure, false);
    for (const model of models) this.#drawings.forget(model);
  }

  setRoster(roster: ReadonlyMap<string, RosterEntry>, ownId: string): void {
    const before = [...this.players.keys()];
    [this.#roster, this.#ownId] = [roster, ownId];
    this.players.clear();
    for (const player of roster.values()) this.players.set(player.entity, player);
    for (const uid of new Set([...before, ...this.players.keys()])) {
      const figure = this.all.get(uid);
      if (figure) this.#dress(figure, null);
    }
  }

  /** Moves every entity to its pose at `tick`, except those that are attached. */
  advance(tick: number): void {
    this.#changed ||= this.#moving.size + this.#animated.size > 0;
    for (const figure of this.#moving) {
      const more = figure.track?.read(tick, figure.pose);
      figure.drawing?.place(figure.pose, figure.appearance.size);
      if (figure.drawing instanceof Copy && figure.drawing.walks) this.#animated.add(figure);
      if (more) continue;
      this.#moving.delete(figure);
      if (this.#ending.has(figure)) this.#end(figure, true);
    }
    for (const figure of this.#animated) {
      if (!(figure.drawing instanceof Copy && figure.drawing.animate(tick))) this.#animated.delete(figure);
    }
  }

  /** Call after `advance`, and before the frame is drawn. Returns whether the frame will differ. */
  finish(own: OwnPlace): boolean {
    const waiting = new Set(this.#attached);
    for (const figure of waiting) this.#attach(figure, own, waiting);
    for (const uid of this.players.keys()) {
      const figure = this.all.get(uid);
      if (figure?.drawing)
        figure.drawing.place(figure.pose, surrounds(figure, own.feet) ? ZERO : figure.appearance.size);
    }
    this.#drawings.flush();
    const changed = this.#changed;
    this.#changed = false;
    return changed;
  }

  #attach(figure: Figure, own: OwnPlace, waiting: Set<Figure>): void {
    const { attachment } = figure.entity;
    if (!waiting.delete(figure) || !attachment) return;
    const { to, offset, rotation } = attachment;
    const parent = this.all.get(typeof to === "string" ? (this.#roster.get(to)?.entity ?? 0) : to);
    if (parent) this.#attach(parent, own, waiting);
    let base: Pick<Transform, "position" | "rotation"> | undefined = parent && transformOf(parent.pose);
    if (to === this.#ownId) base = { position: own.feet, rotation: rotationOfYaw(own.yaw) };
    // A body is attached to its own player, and its pose is the only source of that player's position.
    else if (parent === figure) return;
    else if (parent && base && typeof to === "string") {
      const feet = vec.sub(base.position, vec.rotate(parent.entity.attachment?.offset ?? ZERO, base.rotation));
      base = { position: feet, rotation: rotationOfYaw(yawOf(base.rotation)) };
    }
    if (!base) return;
    const position = vec.add(base.position, vec.rotate(offset, base.rotation));
    figure.pose.splice(0, 7, ...position, ...combine(base.rotation, rotation));
    figure.drawing?.place(figure.pose, figure.appearance.size);
  }

  #dress(figure: Figure, tick: number | null): void {
    this.#changed = true;
    const { entity, appearance } = figure;
    const player = this.players.get(entity.uid);
    const own = player?.id === this.#ownId;
    const seen = (entity.visible ?? appearance.visible) && !own;
    const suit = player && entity.archetype === AVATAR_ARCHETYPE ? playerColor(player) : null;
    const color = entity.color ?? suit ?? appearance.color;
    if (!seen || (!(figure.drawing instanceof Copy) && (color !== figure.color || needsCopy(entity)))) {
      figure.drawing?.remove();
      figure.drawing = null;
    }
    figure.color = color;
    if (seen) figure.drawing ??= this.#drawings.create(entity, appearance, color);
    figure.drawing?.place(figure.pose, appearance.size);
    if (figure.drawing instanceof Copy) {
      figure.drawing.dress(entity, color, tick);
      this.#animated.add(figure);
    }
    const hasLabel = entity.label !== "" || [...entity.parts.values()].some(({ label }) => label);
    setMember(this.labelled, figure, !own && (hasLabel || player !== undefined));
    setMember(this.lit, figure, seen && Boolean(appearance.lights?.length));
    setMember(this.#attached, figure, entity.attachment !== null);
  }

  #end(figure: Figure, despawned: boolean): void {
    this.#changed = true;
    if (despawned && figure.drawing) this.#onDespawn(figure);
    figure.drawing?.remove();
    for (const set of [this.labelled, this.lit, this.#moving, this.#animated, this.#attached, this.#ending])
      set.delete(figure);
  }
}

/** The box that an entity takes up in the world. */
export function boundsOf({ appearance, pose }: Figure): { center: Vector3; size: Vector3 } {
  const matrix = new Matrix4();
  writeMatrix(matrix.elements, 0, pose, appearance.size);
  const box = appearance.model.bounds.clone().applyMatrix4(matrix);
  return { center: box.getCenter(new Vector3()), size: box.getSize(new Vector3()) };
}

/** Whether another player's body is around the camera, as at a shared spawn, where it would only block the sight. */
function surrounds({ pose }: Figure, [x, y, z]: Vec3): boolean {
  return Math.hypot(pose[0] - x, pose[2] - z) < 0.5 && Math.abs(pose[1] - y) < 1.5;
}

function setMember<T>(set: Set<T>, item: T, member: boolean): void {
  if (member) set.add(item);
  else set.delete(item);
}
