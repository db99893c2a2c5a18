import {
  type AnimationAction,
  AnimationMixer,
  Box3,
  Group,
  type Material,
  type Object3D,
  SkinnedMesh,
  Vector3,
} from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import type { Animation, PartFields } from "../../../sdk/fields.ts";
import type { Vec3 } from "../../../sdk/vectors.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import { type Pose, poseOf, Track, type Transform } from "../../peer/interpolation.ts";
import type { MirroredEntity } from "../../peer/read-fields.ts";
import { fileIndexOf } from "../content/gltf/adapt-nodes.ts";
import { drawablesIn, isDrawable, type Model } from "../content/model.ts";
import { BodyAnimator, secondsOf, seek } from "./body-animator.ts";
import { type Drawing, writeMatrix } from "./drawing.ts";
import { tinted } from "./tint.ts";

interface MovedPart {
  readonly object: Object3D;
  readonly rest: Transform;
  readonly track: Track;
  readonly pose: Pose;
  fields: Partial<PartFields>;
}

/** An instance with objects of its own, so that it can be animated and its parts changed. */
export class ModelClone implements Drawing {
  /** Null unless it is a player's body. That is animated through this, and not by `animate`. */
  readonly body: BodyAnimator | null;
  readonly #model: Model;
  readonly #holder = new Group();
  readonly #nodes = new Map<number, Object3D>();
  /** The nodes that the model's file hides. */
  readonly #hidden = new Set<Object3D>();
  readonly #materials = new Map<Object3D, { readonly own: Material; color: string | null; readonly casts: boolean }>();
  readonly #movedParts = new Map<number, MovedPart>();
  readonly #onRemove: () => void;
  #mixer: AnimationMixer | null = null;
  #playing: { readonly action: AnimationAction; readonly animation: Animation } | null = null;

  constructor(parent: Object3D, model: Model, isBody: boolean, onRemove: () => void) {
    this.#model = model;
    this.#onRemove = onRemove;
    this.#holder.matrixAutoUpdate = false;
    this.#holder.add(clone(model.template)).traverse((object) => {
      const fileIndex = fileIndexOf(object);
      if (fileIndex !== null) this.#nodes.set(fileIndex, object);
      if (!object.visible) this.#hidden.add(object);
      if (isDrawable(object))
        this.#materials.set(object, { own: object.material, color: null, casts: object.castShadow });
    });
    this.body = isBody ? new BodyAnimator(this.#holder, model.clips) : null;
    parent.add(this.#holder);
  }

  /** Applies the entity's look. Its parts reach their new poses at `tick`, or at once if that is null. */
  applyLook({ parts, animation }: MirroredEntity, color: string | null, tick: number | null): void {
    this.#paint(this.#holder, color, parts);
    for (const [fileIndex, fields] of parts) this.#movePart(fileIndex, fields, tick);
    if (this.body) return;
    const clip = animation && this.#model.clips.find(({ name }) => name === animation.name);
    if (clip !== this.#playing?.action.getClip()) this.#playing?.action.stop();
    this.#playing = null;
    if (!clip) return;
    this.#mixer ??= new AnimationMixer(this.#holder);
    this.#playing = { action: this.#mixer.clipAction(clip).play(), animation };
  }

  /** Returns whether it must be called again in the next frame. */
  animate(tick: number): boolean {
    let moving = false;
    if (this.#playing) {
      const { action, animation } = this.#playing;
      const seconds = secondsOf(animation, tick);
      seek(action, seconds, animation.loop);
      this.#mixer?.update(0);
      moving = animation.loop || seconds < action.getClip().duration;
    }
    return this.poseParts(tick) || moving;
  }

  /** A part that a script has moved outranks any animation. Returns whether one is still on its way. */
  poseParts(tick: number): boolean {
    let moving = false;
    for (const { object, track, pose, fields } of this.#movedParts.values()) {
      if (track.read(tick, pose)) moving = true;
      if (fields.position) object.position.fromArray(pose, 0);
      if (fields.rotation) object.quaternion.fromArray(pose, 3);
      if (fields.scale) object.scale.fromArray(pose, 7);
    }
    return moving;
  }

  place(pose: Pose, size: Vec3): void {
    writeMatrix(this.#holder.matrix.elements, 0, pose, size);
    this.#holder.matrixWorldNeedsUpdate = true;
  }

  /** The middle of a part's top, in the world; null when the part is not drawn. */
  topOf(fileIndex: number): Vector3 | null {
    const part = this.#nodes.get(fileIndex);
    for (let object: Object3D | null | undefined = part; object; object = object.parent)
      if (!object.visible) return null;
    if (!part) return null;
    const box = new Box3().setFromObject(part);
    return box.isEmpty() ? part.getWorldPosition(new Vector3()) : box.getCenter(new Vector3()).setY(box.max.y);
  }

  // Tinted materials are not disposed: they hold only a shader on the GPU, which would have to be compiled again.
  remove(): void {
    this.#holder.removeFromParent();
    for (const object of drawablesIn(this.#holder)) if (object instanceof SkinnedMesh) object.skeleton.dispose();
    this.#onRemove();
  }

  #paint(object: Object3D, inherited: string | null, parts: MirroredEntity["parts"]): void {
    const fields = parts.get(fileIndexOf(object) ?? -1);
    const color = fields?.color ?? inherited;
    object.visible = fields?.visible ?? !this.#hidden.has(object);
    const paint = this.#materials.get(object);
    if (paint && paint.color !== color && isDrawable(object)) {
      paint.color = color;
      object.material = color ? tinted(paint.own, color) : paint.own;
      object.castShadow = paint.casts && !object.material.transparent;
    }
    for (const child of object.children) this.#paint(child, color, parts);
  }

  #movePart(fileIndex: number, fields: Partial<PartFields>, tick: number | null): void {
    const object = this.#nodes.get(fileIndex);
    if (!object || !(fields.position || fields.rotation || fields.scale)) return;
    const part = getOrCreate(this.#movedParts, fileIndex, () => {
      const { x, y, z, w } = object.quaternion;
      const rest: Transform = {
        position: object.position.toArray(),
        rotation: [x, y, z, w],
        scale: object.scale.toArray(),
      };
      const pose = poseOf(tick === null ? { ...rest, ...fields } : rest);
      return { object, rest, track: new Track(pose), pose, fields };
    });
    part.fields = fields;
    if (tick !== null) part.track.add(tick, { ...part.rest, ...fields });
  }
}
