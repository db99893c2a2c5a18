import RAPIER from "@dimforge/rapier3d-compat";
import { TICK_SECONDS } from "../../sdk/abi.ts";
import type { Vec3 } from "../../sdk/vectors.ts";
import type { Archetype } from "../content/content.ts";
import { FLAT_GROUND } from "../content/ground/ground.ts";
import type { Ground } from "../content/ground/terrain.ts";
import type { Scene } from "../formats/gltf/scene.ts";
import type { Owner, PhysicsInstance } from "./collider-world.ts";
import { Culler } from "./culling/culler.ts";
import { HandleMap } from "./handle-map.ts";
import { layOut, type PartPoses, type PieceLayout } from "./layout.ts";
import { MapColliders } from "./map-colliders.ts";
import { MAP, ownerIdOf } from "./owner-id.ts";
import { ShapeCache } from "./shapes.ts";

/** In seconds. After a step of exactly 0, Rapier panics if a body is removed before the next. */
const INSTANT = 1e-12;

/** Called when two colliders begin or stop touching, with their `OwnerId`s. At least one of them reports touches. */
type ContactListener = (a: number, b: number, started: boolean) => void;

/** Must have finished before the first `Physics` is made. */
export function loadPhysics(): Promise<void> {
  return RAPIER.init();
}

/** The Rapier world, and who owns each thing in it. Queries see a collider from the step after it was made or moved. */
export class Physics {
  readonly world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
  readonly shapes = new ShapeCache();
  readonly map: MapColliders;
  /** Whoever owns this `Physics` calls `culler.settle` before each step. */
  readonly culler: Culler;
  /** Rises with each step in which an instance was added, moved or removed. */
  version = 0;
  /**
   * How many instances take presses, are pick-ups (which take presses and are not solid), report touches, or are more than
   * one shape. With none, there is nothing to look for.
   */
  readonly counts = { interact: 0, pickUps: 0, contact: 0, models: 0 };
  /** Whether two instances, by their keys, pass through each other. It is asked only if one's traits say so. */
  excludes: (a: number, b: number) => boolean = () => false;

  readonly #scenes: readonly Scene[];
  readonly #events = new RAPIER.EventQueue(false);
  readonly #owners = new HandleMap<Owner>();
  /** `#owners` as numbers. A step leaves the CPU cache cold, and reading two objects would be most of an event's cost. */
  readonly #ownerIds = new HandleMap<number>();
  readonly #bodies = new Map<number, PhysicsInstance>();
  readonly #plainLayouts = new Map<Archetype, PieceLayout[]>();
  /** Rapier reports the end of a removed collider's touches in the next step, so its owner is kept until then. */
  #retired: number[] = [];
  #changed = true;
  readonly #hooks: RAPIER.PhysicsHooks = {
    filterContactPair: (first, second) => {
      const [a = MAP, b = MAP] = [this.#ownerIds.get(first), this.#ownerIds.get(second)];
      return a >= 0 && b >= 0 && this.excludes(a, b) ? null : RAPIER.SolverFlags.COMPUTE_IMPULSE;
    },
    filterIntersectionPair: () => true,
  };

  /**
   * `scenes` is read when an instance is made, so a peer may fill it as files arrive. Passive instances beyond the first
   * `alwaysInRapier` can be culled.
   */
  constructor(scenes: readonly Scene[], ground: Ground = FLAT_GROUND, alwaysInRapier = Infinity) {
    this.culler = new Culler(alwaysInRapier);
    this.#scenes = scenes;
    this.world.timestep = TICK_SECONDS;
    this.map = new MapColliders(this, ground);
  }

  /** `moved` is called for each instance that physics has moved. With `zeroTime`, touches are found but nothing moves. */
  step(
    onContact: ContactListener = () => {},
    moved: (instance: PhysicsInstance) => void = () => {},
    zeroTime = false,
  ): void {
    const { world } = this;
    this.map.beforeStep();
    if (zeroTime) world.timestep = INSTANT;
    // World.step() goes on to walk every body and collider in JavaScript, for soft bodies, which we do not have.
    world.physicsPipeline.step(
      world.gravity,
      world.integrationParameters,
      world.islands,
      world.broadPhase,
      world.narrowPhase,
      world.bodies,
      world.colliders,
      world.softBodies,
      world.impulseJoints,
      world.multibodyJoints,
      world.ccdSolver,
      this.#events,
      this.#hooks,
    );
    if (zeroTime) world.timestep = TICK_SECONDS;
    this.#events.drainCollisionEvents((first, second, started) => {
      const a = this.#ownerIds.get(first);
      const b = this.#ownerIds.get(second);
      if (a !== undefined && b !== undefined) onContact(a, b, started);
    });
    if (this.#retired.length > 0) {
      for (const handle of this.#retired) {
        this.#owners.delete(handle);
        this.#ownerIds.delete(handle);
      }
      this.#retired = [];
    }
    const awake = this.awakeBodies();
    for (const instance of awake) {
      if (instance.removed) continue;
      this.map.follow(instance);
      this.culler.markDirty(instance);
      moved(instance);
    }
    if (this.#changed || awake.length > 0) this.version++;
    this.#changed = false;
    this.map.tidy();
  }

  /** Whether there is any dynamic body, awake or not. */
  get hasBodies(): boolean {
    return this.#bodies.size > 0;
  }

  /** Returns a list, because Rapier cannot be called again from inside one of its callbacks. */
  awakeBodies(): PhysicsInstance[] {
    const awake: PhysicsInstance[] = [];
    if (this.#bodies.size === 0) return awake;
    this.world.islands.forEachActiveRigidBodyHandle((handle) => {
      const instance = this.#bodies.get(handle);
      if (instance) awake.push(instance);
    });
    return awake;
  }

  changed(): void {
    this.#changed = true;
  }

  ownerOf(collider: RAPIER.Collider): Owner {
    return this.#owners.get(collider.handle) as Owner;
  }

  layOut(archetype: Archetype, scale: Vec3, parts?: PartPoses): PieceLayout[] {
    if (parts?.size || scale.some((part) => part !== 1)) return layOut(archetype.form, this.#scenes, scale, parts);
    const layouts = this.#plainLayouts.get(archetype) ?? layOut(archetype.form, this.#scenes, scale);
    this.#plainLayouts.set(archetype, layouts);
    return layouts;
  }

  addCollider(description: RAPIER.ColliderDesc, body: RAPIER.RigidBody | null, owner: Owner): RAPIER.Collider {
    const collider = this.world.createCollider(description, body ?? undefined);
    this.#owners.add(collider.handle, owner);
    this.#ownerIds.add(collider.handle, ownerIdOf(owner));
    return collider;
  }

  removeCollider(collider: RAPIER.Collider): void {
    this.#retired.push(collider.handle);
    this.world.removeCollider(collider, true);
    this.changed();
  }

  addBody(description: RAPIER.RigidBodyDesc, instance: PhysicsInstance): RAPIER.RigidBody {
    const body = this.world.createRigidBody(description);
    this.#bodies.set(body.handle, instance);
    return body;
  }

  removeBody(body: RAPIER.RigidBody): void {
    this.#bodies.delete(body.handle);
    this.world.removeRigidBody(body);
  }

  free(): void {
    this.#events.free();
    this.world.free();
    this.shapes.free();
  }
}
