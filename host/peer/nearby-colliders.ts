import RAPIER from "@dimforge/rapier3d-compat";
import { combine, inverse, type Vec3, vec, ZERO } from "../../sdk/vectors.ts";
import type { Archetype, Form } from "../content/content.ts";
import type { Ground } from "../content/ground/terrain.ts";
import type { Scene } from "../formats/gltf/scene.ts";
import { getOrCreate } from "../formats/multimap.ts";
import { CENTER, CHARACTER, HALF_SPINE, SKIN } from "../physics/character-size.ts";
import { instanceOf } from "../physics/character-solids.ts";
import { fromRotation, fromVector, toRotation, toVector } from "../physics/convert.ts";
import { BLOCKING, queryGroups } from "../physics/groups.ts";
import { Instance } from "../physics/instance.ts";
import { layOut, type PartPoses } from "../physics/layout.ts";
import { Physics } from "../physics/physics.ts";
import { radiusOfPiece } from "../physics/radius.ts";
import { type Pose, poseOf, transformOf } from "./interpolation.ts";
import type { MirroredEntity } from "./read-fields.ts";

/** What a peer must know of the content to collide with it. */
export interface CollisionContent {
  /** Left out: the flat map. */
  readonly ground?: Ground | undefined;
  archetype(name: string): Archetype | undefined;
  /** By its index in the catalog; undefined when the peer could not read it. */
  collisionScene(index: number): Scene | undefined;
}

interface Placed {
  readonly instance: Instance;
  /** Its scale and its parts' transforms, as they were when its colliders were last laid out. */
  form: string;
}

/** Colliders exist within this distance of the last scan, and a new scan is made after this much walking. */
const NEAR_METRES = 12;
const RESCAN_METRES = 4;
/** In metres: a pushed body is swept this far above its place, so that the floor does not stop it. */
const OFF_THE_FLOOR = 0.05;
const CAPSULE = new RAPIER.Capsule(HALF_SPINE, CHARACTER.radius + SKIN);

/** The colliders around the player, for prediction. Each is fixed where the latest packet put it. */
export class NearbyColliders {
  readonly physics: Physics;
  readonly #entities: ReadonlyMap<number, MirroredEntity>;
  readonly #content: CollisionContent;
  readonly #scenes: Scene[] = [];
  readonly #solids = new Map<string, { readonly archetype: Archetype; readonly radius: number } | null>();
  readonly #placed = new Map<number, Placed>();
  readonly #noted = new Set<number>();
  /** The uids of the bodies that are not where the latest packet put them. */
  readonly #displaced = new Set<number>();
  #center: Vec3 | null = null;
  #nearMetres = NEAR_METRES;

  constructor(entities: ReadonlyMap<number, MirroredEntity>, content: CollisionContent) {
    this.#entities = entities;
    this.#content = content;
    this.physics = new Physics(this.#scenes, content.ground);
  }

  /** The entity was added, changed or removed. */
  note(entity: MirroredEntity): void {
    if (this.#placed.has(entity.uid) || this.#isNear(entity)) this.#noted.add(entity.uid);
  }

  /** Has colliders exist at least this far from the player, from the next update on. Returns whether that is a change. */
  setReach(metres: number): boolean {
    // In whole steps, so that a camera that zooms does not cause a scan in every frame.
    const near = Math.max(NEAR_METRES, RESCAN_METRES * (1 + Math.ceil(metres / RESCAN_METRES)));
    if (near === this.#nearMetres) return false;
    [this.#nearMetres, this.#center] = [near, null];
    return true;
  }

  /** Brings the colliders up to date with what was noted, for a player at `feet`. */
  update(feet: Vec3): void {
    const isScanning = !this.#center || vec.distance(feet, this.#center) > RESCAN_METRES;
    if (isScanning) {
      this.#center = feet;
      for (const entity of this.#entities.values()) {
        if (this.#placed.has(entity.uid) !== this.#isNear(entity)) this.#noted.add(entity.uid);
      }
    }
    if (!isScanning && this.#noted.size === 0 && this.physics.map.isCurrent) return;
    for (const uid of this.#noted) this.#place(uid);
    this.#noted.clear();
    // After a teleport, the characters are still where they were.
    this.physics.map.cover(feet, NEAR_METRES);
    this.physics.step();
  }

  /** Moves a body along `way` until `collider`, which is one of its own, meets a wall. False if it did not move. */
  displace(uid: number, collider: RAPIER.Collider, way: Vec3): boolean {
    const [instance, entity] = [this.#placed.get(uid)?.instance, this.#entities.get(uid)];
    if (!instance || !entity) return false;
    const wall = this.physics.world.castShape(
      toVector(vec.add(fromVector(collider.translation()), [0, OFF_THE_FLOOR, 0])),
      collider.rotation(),
      toVector(way),
      collider.shape,
      0,
      1,
      false,
      undefined,
      queryGroups(BLOCKING),
      undefined,
      undefined,
      (other) => !instanceOf(this.physics, other)?.traits.dynamic,
    );
    const moved = vec.scale(way, wall && wall.normal1.y < 0.5 ? wall.time_of_impact : 1);
    if (vec.length(moved) < 0.002) return false;
    instance.move(poseOf({ ...entity, position: vec.add(instance.position, moved) }), 0);
    this.#displaced.add(uid);
    this.physics.step();
    return true;
  }

  /** Undoes `displace`, at the next update. */
  putBack(): void {
    for (const uid of this.#displaced) this.#noted.add(uid);
    this.#displaced.clear();
  }

  /** See `Prediction.clearance`. */
  clearance(uid: number, pose: Pose, direction: Vec3, feet: Vec3, most: number): number {
    const body = this.#placed.get(uid)?.instance.body;
    if (!body) return 0;
    // The body is not at `pose`, so the player is put where they would be relative to it, and swept towards it.
    const { position, rotation } = transformOf(pose);
    const turn = combine(fromRotation(body.rotation()), inverse(rotation));
    const start = vec.sub(vec.add(feet, CENTER), vec.add(position, vec.scale(direction, most)));
    const from = toVector(vec.add(fromVector(body.translation()), vec.rotate(start, turn)));
    const along = toVector(vec.rotate(direction, turn));
    let free = most;
    for (let index = 0; index < body.numColliders(); index++) {
      const hit = body.collider(index).castShape(toVector(ZERO), CAPSULE, from, toRotation(turn), along, 0, most, true);
      free = Math.min(free, hit?.time_of_impact ?? most);
    }
    return most - free;
  }

  #place(uid: number): void {
    const entity = this.#entities.get(uid);
    const placed = this.#placed.get(uid);
    const archetype = entity && this.#isNear(entity) ? this.#solid(entity.archetype)?.archetype : undefined;
    if (!entity || !archetype) {
      placed?.instance.remove();
      this.#placed.delete(uid);
      return;
    }
    const parts = this.#prepareScene(archetype, entity);
    const form = JSON.stringify([entity.scale, ...entity.parts]);
    if (!placed) {
      const dynamic = archetype.body === "dynamic" && !entity.attachment;
      const traits = {
        dynamic,
        solid: true,
        meetsMap: false,
        gravityScale: 0,
        continuous: false,
        group: 0,
        ignoreGroups: [],
      };
      const instance = new Instance(this.physics, uid, archetype, traits, poseOf(entity), 0, parts);
      // Only the host simulates it.
      instance.body?.setBodyType(RAPIER.RigidBodyType.Fixed, false);
      this.#placed.set(uid, { instance, form });
    } else if (placed.form === form) placed.instance.move(poseOf(entity), 0);
    else {
      placed.form = form;
      placed.instance.reshape(poseOf(entity), 0, parts);
    }
  }

  /** Gives the scene to physics, and returns the entity's parts by their index in that scene. */
  #prepareScene({ form }: Archetype, { parts }: MirroredEntity): PartPoses | undefined {
    if (form.kind !== "scene") return undefined;
    const scene = this.#scenes[form.scene] ?? (this.#content.collisionScene(form.scene) as Scene);
    this.#scenes[form.scene] = scene;
    if (parts.size === 0) return undefined;
    return new Map(
      scene.nodes.flatMap(({ fileIndex }, index) => {
        const fields = parts.get(fileIndex);
        return fields ? [[index, fields] as const] : [];
      }),
    );
  }

  #isNear({ archetype, position, scale, parts, attachment }: MirroredEntity): boolean {
    const solid = this.#solid(archetype);
    // What a player wears or carries blocks nobody.
    if (!solid || !this.#center || typeof attachment?.to === "string") return false;
    let radius = solid.radius;
    for (const part of parts.values())
      radius = radius * largest(part.scale ?? [1, 1, 1], 1) + vec.length(part.position ?? [0, 0, 0]);
    return vec.distance(position, this.#center) < this.#nearMetres + radius * largest(scale, 0);
  }

  #solid(name: string): { readonly archetype: Archetype; readonly radius: number } | null {
    return getOrCreate(this.#solids, name, () => {
      const archetype = this.#content.archetype(name);
      const form = archetype?.solid ? archetype.form : undefined;
      const radius =
        form?.kind === "scene" ? reachOf(this.#content.collisionScene(form.scene)) : form && radiusOf(form);
      // Only the host detects contacts.
      return archetype && radius !== undefined ? { archetype: { ...archetype, contact: false }, radius } : null;
    });
  }
}

function largest(scale: Vec3, least: number): number {
  return Math.max(least, Math.abs(scale[0]), Math.abs(scale[1]), Math.abs(scale[2]));
}

function radiusOf(form: Form): number {
  return Math.max(0, ...layOut(form, [], [1, 1, 1]).map(radiusOfPiece));
}

function reachOf(scene: Scene | undefined): number | undefined {
  if (!scene?.drawnBounds) return undefined;
  const { min, max } = scene.drawnBounds;
  return Math.hypot(...max.map((high, axis) => Math.max(high, -(min[axis] as number))));
}
