import RAPIER from "@dimforge/rapier3d-compat";
import { type Vec3, vec } from "../../sdk/vectors.ts";
import type { Terrain } from "../content/ground/terrain.ts";
import { type CellArea, chunkArea, type Face, groundFaces, meshFaces } from "../content/ground/terrain-faces.ts";
import type { Bounds } from "../formats/vectors.ts";
import { type ColliderWorld, collidersIn } from "./collider-world.ts";
import { CollisionLayer } from "./groups.ts";
import { addMapMesh } from "./map-mesh.ts";

/** Rapier's shape casts grow inexact on larger triangles. */
const CHUNK_METRES = 16;
const MOST_CELLS_ACROSS = 32;
/**
 * Faces overlap by this many metres, which keeps Rapier from welding them. With welded faces, it would treat all the
 * edges of a triangle beside a step as real edges, and a sliding box would trip on them.
 */
const OVERLAP = 0.0002;
/** Past this many chunks, those with nothing near are removed. */
const KEPT_CHUNKS = 512;
/** How many faces one step may build for entities. A player's ground is always built. */
const FACES_PER_STEP = 10_000;
const FACES_PER_CHUNK = 20;

interface ChunkPlan {
  facesOf(area: CellArea): Face[];
  /** How many faces this step may still build. Several terrains share it, and its creator refills it. */
  readonly allowance: { left: number };
}

/**
 * A terrain's colliders. Only the chunks that something has come near exist, so a map costs the same whatever its size.
 * Rays do not need them: they walk the cells.
 */
export class TerrainChunks {
  readonly terrain: Terrain;
  readonly bounds: Bounds;
  readonly #physics: ColliderWorld;
  readonly #side: number;
  /** The oldest first. A chunk of holes has no collider. */
  readonly #chunks = new Map<number, { area: CellArea; collider: RAPIER.Collider | null }>();
  readonly #plan: ChunkPlan;
  readonly #ownAllowance = { left: FACES_PER_STEP };

  constructor(physics: ColliderWorld, terrain: Terrain, plan?: ChunkPlan) {
    this.#plan = plan ?? { facesOf: (area) => groundFaces(terrain, area), allowance: this.#ownAllowance };
    this.#physics = physics;
    this.terrain = terrain;
    this.bounds = terrain.measure();
    this.#side = Math.min(MOST_CELLS_ACROSS, Math.round(CHUNK_METRES / terrain.grid.cellSize));
  }

  get count(): number {
    return this.#chunks.size;
  }

  /** Builds the chunks within `reach` of a point. False when some must wait for a later step. */
  cover([x, y, z]: Vec3, reach: number, urgent = false): boolean {
    if (!urgent && (y - reach > this.bounds.max[1] || y + reach < this.bounds.min[1])) return true;
    const { terrain } = this;
    const { columns, rows } = terrain.grid;
    const first = (cell: number) => Math.max(0, Math.floor(cell / this.#side));
    const last = (cell: number, cells: number) => Math.floor(Math.min(cells - 1, cell) / this.#side);
    const [left, right] = [first(terrain.columnAt(x - reach)), last(terrain.columnAt(x + reach), columns)];
    for (let down = first(terrain.rowAt(z - reach)); down <= last(terrain.rowAt(z + reach), rows); down++) {
      for (let across = left; across <= right; across++) {
        const key = down * columns + across;
        if (this.#chunks.has(key)) continue;
        if (!urgent && this.#plan.allowance.left <= 0) return false;
        this.#build(key, chunkArea(this.terrain, this.#side, across, down));
      }
    }
    return true;
  }

  /** Rebuilds the chunks whose faces may have changed. It does so at once, since a sleeping body would not ask. */
  rebuild(hasChanged: (area: CellArea) => boolean): void {
    for (const [key, { area, collider }] of this.#chunks) {
      if (!collider || !hasChanged(area)) continue;
      this.#physics.removeCollider(collider);
      this.#build(key, area);
    }
  }

  /** Call after each step, before anything is covered for the next. */
  tidy(): void {
    this.#ownAllowance.left = FACES_PER_STEP;
    const [oldest] = this.#chunks.size > KEPT_CHUNKS ? this.#chunks : [];
    if (!oldest) return;
    const [key, chunk] = oldest;
    this.#chunks.delete(key);
    if (this.#isInUse(chunk.area)) this.#chunks.set(key, chunk);
    else if (chunk.collider) this.#physics.removeCollider(chunk.collider);
  }

  /** Removes up to `most` chunks, and returns how much of `most` is left. */
  clear(most: number): number {
    let left = most;
    for (const [key, { collider }] of this.#chunks) {
      if (left === 0) break;
      left--;
      if (collider) this.#physics.removeCollider(collider);
      this.#chunks.delete(key);
    }
    return left;
  }

  #build(key: number, area: CellArea): void {
    const faces = this.#plan.facesOf(area);
    this.#plan.allowance.left -= FACES_PER_CHUNK + faces.length;
    const collider = faces.length > 0 ? addMapMesh(this.#physics, meshFaces(faces, OVERLAP)) : null;
    this.#chunks.set(key, { area, collider });
  }

  /** Searches for anything near the chunk, because a sleeping body needs its ground without asking for it. */
  #isInUse({ column, row, endColumn, endRow }: CellArea): boolean {
    const { terrain, bounds } = this;
    const min: Vec3 = [terrain.xOf(column), bounds.min[1], terrain.zOf(row)];
    const max: Vec3 = [terrain.xOf(endColumn), bounds.max[1], terrain.zOf(endRow)];
    const half = vec.add(vec.scale(vec.sub(max, min), 0.5), [CHUNK_METRES, CHUNK_METRES, CHUNK_METRES]);
    const layers = CollisionLayer.solid | CollisionLayer.contact | CollisionLayer.player;
    const near = collidersIn(this.#physics, new RAPIER.Cuboid(...half), vec.lerp(min, max, 0.5), layers);
    return near.some((collider) => {
      const owner = this.#physics.ownerOf(collider);
      return owner.kind !== "entity" || owner.instance.traits.meetsMap;
    });
  }
}
