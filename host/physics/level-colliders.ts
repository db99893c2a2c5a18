import RAPIER from "@dimforge/rapier3d-compat";
import { type Vec3, vec } from "../../sdk/vectors.ts";
import { exposedFaces } from "../content/ground/exposed-faces.ts";
import type { LevelGround } from "../content/ground/level-ground.ts";
import type { LevelTerrain } from "../content/ground/level-terrain.ts";
import type { CellArea, Face } from "../content/ground/terrain-faces.ts";
import { around, touches } from "../content/ground/world-layout.ts";
import { type ColliderWorld, collidersIn, type PhysicsInstance } from "./collider-world.ts";
import { CollisionLayer } from "./groups.ts";
import { TerrainChunks } from "./terrain-chunks.ts";

/** How many faces one step may build for entities. It is less than on a map, since levels load in the same ticks. */
const FACES_PER_STEP = 400;
/** How many chunks of unloaded levels one step may remove. Nothing moves there, so the rest can wait. */
const REMOVALS_PER_STEP = 32;
/** In metres: the greatest height at which a resting body is found when its level unloads. */
const SKY = 1000;

interface Listener {
  note(instance: PhysicsInstance): void;
}

/** The colliders of the levels that are loaded. A body over any other level stands still until that is loaded too. */
export class LevelColliders {
  readonly ground: LevelGround;
  readonly #physics: ColliderWorld;
  readonly #chunks = new Map<LevelTerrain, TerrainChunks>();
  readonly #leaving = new Set<TerrainChunks>();
  /** The bodies that wait for ground, with their positions. */
  readonly #frozen = new Map<PhysicsInstance, Vec3>();
  readonly #allowance = { left: FACES_PER_STEP };
  #sweepAt = 64;
  #version = -1;

  constructor(physics: ColliderWorld, ground: LevelGround) {
    this.#physics = physics;
    this.ground = ground;
  }

  get isCurrent(): boolean {
    return this.#version === this.ground.version && this.#leaving.size === 0;
  }

  /** Applies the levels that have loaded or unloaded. `map` is told of the instances that this may affect. */
  catchUp(map: Listener): void {
    if (this.#version !== this.ground.version) this.#follow(map);
    let left = REMOVALS_PER_STEP;
    for (const chunks of this.#leaving) {
      left = chunks.clear(left);
      if (chunks.count === 0) this.#leaving.delete(chunks);
    }
  }

  /** Whether the instance waits for ground, and this step may build no more. */
  mustWait(instance: PhysicsInstance): boolean {
    return this.#allowance.left <= 0 && this.#frozen.has(instance);
  }

  #follow(map: Listener): void {
    this.#version = this.ground.version;
    this.#physics.changed();
    const fresh = new Set(this.ground.loaded.values());
    for (const [terrain, chunks] of this.#chunks) {
      if (fresh.delete(terrain)) continue;
      for (const instance of this.#instancesOver(chunks)) map.note(instance);
      this.#leaving.add(chunks);
      this.#chunks.delete(terrain);
    }
    // A new level may hide its neighbours' outer faces. An unloaded one needs no rebuild, since nothing moves there.
    const arrived = [...fresh].map(({ shape }) => shape.area);
    for (const terrain of new Set(arrived.flatMap((area) => this.ground.terrainsTouching(area))))
      this.#chunks.get(terrain)?.rebuild((cells) => arrived.some((area) => touches(area, terrain.areaOf(cells))));
    for (const terrain of fresh) {
      const plan = { facesOf: (cells: CellArea) => this.#facesOf(terrain, cells), allowance: this.#allowance };
      this.#chunks.set(terrain, new TerrainChunks(this.#physics, terrain, plan));
    }
    for (const [instance, [x, , z]] of fresh.size > 0 ? this.#frozen : []) {
      if (!instance.removed && !this.ground.isPending(x, z)) map.note(instance);
    }
  }

  /** As `TerrainChunks.cover`, in each loaded level within reach. */
  cover(point: Vec3, reach: number, urgent = false): boolean {
    const terrains = this.ground.terrainsTouching(around(point[0], point[2], reach));
    return terrains.map((terrain) => this.#chunks.get(terrain)?.cover(point, reach, urgent) ?? true).every(Boolean);
  }

  /** Disables a body that has no ground yet, keeping its velocity, and enables it again once it has. */
  hold(instance: PhysicsInstance, isCovered: boolean): void {
    const { body } = instance;
    if (!body?.isDynamic()) return;
    const { position } = instance;
    if (!isCovered || this.ground.isPending(position[0], position[2])) {
      body.setEnabled(false);
      this.#frozen.set(instance, position);
    } else if (this.#frozen.delete(instance)) {
      body.setEnabled(true);
      body.wakeUp();
    }
  }

  tidy(): void {
    this.#allowance.left = FACES_PER_STEP;
    for (const chunks of this.#chunks.values()) chunks.tidy();
    if (this.#frozen.size < this.#sweepAt) return;
    for (const instance of this.#frozen.keys()) if (instance.removed) this.#frozen.delete(instance);
    this.#sweepAt = 64 + 2 * this.#frozen.size;
  }

  #facesOf(terrain: LevelTerrain, cells: CellArea): Face[] {
    const beside = this.ground.terrainsTouching(terrain.shape.area).filter((other) => other !== terrain);
    return exposedFaces(terrain, cells, beside);
  }

  /** Sleeping bodies never ask for ground, so they must be searched for. */
  #instancesOver({ bounds: { min, max } }: TerrainChunks): PhysicsInstance[] {
    const [x, , z] = vec.scale(vec.sub(max, min), 0.5);
    const layers = CollisionLayer.solid | CollisionLayer.contact | CollisionLayer.pickUp;
    return collidersIn(this.#physics, new RAPIER.Cuboid(x, SKY, z), vec.lerp(min, max, 0.5), layers)
      .map((collider) => this.#physics.ownerOf(collider))
      .flatMap((owner) => (owner.kind === "entity" ? owner.instance : []));
  }
}
