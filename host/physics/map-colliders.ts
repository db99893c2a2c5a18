import RAPIER from "@dimforge/rapier3d-compat";
import { TICK_SECONDS } from "../../sdk/abi.ts";
import { type Vec3, vec } from "../../sdk/vectors.ts";
import { LevelGround } from "../content/ground/level-ground.ts";
import { SceneGround } from "../content/ground/scene-ground.ts";
import { type Ground, Terrain } from "../content/ground/terrain.ts";
import { around } from "../content/ground/world-layout.ts";
import type { Bounds } from "../formats/vectors.ts";
import type { ColliderWorld, PhysicsInstance } from "./collider-world.ts";
import { fromVector, toVector } from "./convert.ts";
import { LevelColliders } from "./level-colliders.ts";
import { addMapCollider, addSceneMesh } from "./map-mesh.ts";
import { TerrainChunks } from "./terrain-chunks.ts";

/** In metres: more than a player can move in a tick, or between two of a peer's updates of its surroundings. */
const WALKER_REACH = 12;
/** In metres: a larger entity collides with terrain only this far from its origin. */
const LARGEST_REACH = 64;
/** A player this far below the map's lowest point has fallen off it. */
const FALL_METRES = 25;

/** The map's part in physics: its colliders, and what lies under a point. */
export class MapColliders {
  readonly ground: Ground;
  /** Null unless the map is made of cells. */
  readonly chunks: TerrainChunks | null = null;
  /** Null unless the map is a world of levels. */
  readonly levels: LevelColliders | null = null;
  /** Null for the flat map. */
  readonly bounds: Bounds | null = null;
  /** The colliders of the characters. */
  readonly walkers = new Set<RAPIER.Collider>();
  readonly #uncovered = new Set<PhysicsInstance>();

  constructor(physics: ColliderWorld, ground: Ground) {
    this.ground = ground;
    if (ground instanceof Terrain) {
      this.chunks = new TerrainChunks(physics, ground);
      this.bounds = this.chunks.bounds;
    } else if (ground instanceof LevelGround) {
      this.levels = new LevelColliders(physics, ground);
      this.bounds = ground.bounds;
    } else if (ground instanceof SceneGround) {
      addSceneMesh(physics, ground.mesh);
      this.bounds = ground.bounds;
    } else {
      // A half-space is exact. On a box kilometres wide, characters sink and stall.
      addMapCollider(physics, new RAPIER.ColliderDesc(new RAPIER.HalfSpace({ x: 0, y: 1, z: 0 })));
    }
  }

  /** The y below which a player has fallen off the map. */
  get fallenBelow(): number {
    return (this.bounds?.min[1] ?? -Infinity) - FALL_METRES;
  }

  /** Whether the map is terrain, whose colliders are only a surface and are built as things come near. */
  get hasCells(): boolean {
    return this.chunks !== null || this.levels !== null;
  }

  /** False when a level has come or gone since the last step. */
  get isCurrent(): boolean {
    return this.levels?.isCurrent ?? true;
  }

  /** Whether the point lies over a level that is not loaded. */
  isPending([x, , z]: Vec3): boolean {
    return this.levels?.ground.isPending(x, z) ?? false;
  }

  /** The terrains that may lie within `reach` of a point. */
  terrainsAround([x, , z]: Vec3, reach: number): readonly Terrain[] {
    return this.levels?.ground.terrainsTouching(around(x, z, reach)) ?? (this.chunks ? [this.chunks.terrain] : []);
  }

  /** The y of the ground's top, when the point is inside the ground. A glTF map has no inside. */
  surfaceAbove([x, y, z]: Vec3): number | null {
    const { ground } = this;
    if (ground instanceof SceneGround || y < (this.bounds?.min[1] ?? -Infinity)) return null;
    const top = ground.heightAt(x, z);
    return top !== null && y < top ? top : null;
  }

  /** Call when an instance is made, moved or changed, since it may need ground that is not built yet. */
  note(instance: PhysicsInstance): void {
    const { dynamic, meetsMap } = instance.traits;
    if (this.hasCells && (dynamic || (meetsMap && instance.archetype.contact))) this.#uncovered.add(instance);
  }

  /** Builds the ground around a walker now, whatever it costs. */
  cover(feet: Vec3, reach: number): void {
    this.levels?.catchUp(this);
    (this.chunks ?? this.levels)?.cover(feet, reach, true);
  }

  beforeStep(): void {
    const chunks = this.chunks ?? this.levels;
    if (!chunks) return;
    this.levels?.catchUp(this);
    for (const walker of this.walkers) chunks.cover(fromVector(walker.translation()), WALKER_REACH, true);
    for (const instance of this.#uncovered) {
      if (this.levels?.mustWait(instance)) continue;
      const ahead = instance.removed ? 0 : vec.length(instance.velocity) * TICK_SECONDS;
      const reach = Math.min(LARGEST_REACH, instance.radius + ahead + 1);
      const isCovered = instance.removed || chunks.cover(instance.position, reach);
      if (isCovered) this.#uncovered.delete(instance);
      if (!instance.removed) this.levels?.hold(instance, isCovered);
    }
  }

  /** Call after each step. */
  tidy(): void {
    (this.chunks ?? this.levels)?.tidy();
  }

  /** Call when physics has moved a body. Terrain is only a surface, so a body that got under it is lifted out. */
  follow(instance: PhysicsInstance): void {
    const { body, traits } = instance;
    if (!this.hasCells || !body) return;
    this.note(instance);
    if (!traits.solid) return;
    const [x, y, z] = fromVector(body.worldCom());
    const top = this.surfaceAbove([x, y, z]);
    if (top === null) return;
    body.setTranslation(toVector(vec.add(instance.position, [0, top - y + Math.min(0.5, instance.radius), 0])), true);
    body.setLinvel({ ...body.linvel(), y: 0 }, true);
  }
}
