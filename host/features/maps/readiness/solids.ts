import RAPIER from "@dimforge/rapier3d-compat";
import { type Quat, rotationOfYaw, type Vec3, vec } from "../../../../sdk/vectors.ts";
import { SceneGround } from "../../../content/ground/scene-ground.ts";
import { type Ground, Terrain } from "../../../content/ground/terrain.ts";
import { type Face, groundFaces, meshFaces, waterFaces } from "../../../content/ground/terrain-faces.ts";
import type { Scene, TriangleMesh } from "../../../formats/gltf/scene.ts";
import { getOrCreate } from "../../../formats/multimap.ts";
import { type Bounds, boundsOf, cornersOf, enclose } from "../../../formats/vectors.ts";
import { CHARACTER, WATER } from "../../../physics/character-size.ts";
import { type Axes, along, type Geometry, layOut } from "../../../physics/layout.ts";
import { DEFAULT_MASS } from "../../../physics/traits.ts";
import type { BuiltProp } from "../objects/built-prop.ts";
import { colliderMesh } from "./collider-mesh.ts";
import { cellsUnder, pointAt, TILE_MARGIN, type TileAt, tileKey, tilesOver } from "./tiling.ts";

/** How far below the surface a swimmer's feet come to rest. */
export const SWIM_DEPTH = WATER.floatDepth + 0.05;

/** One collider of a solid prop, in the world. */
export interface Solid {
  readonly key: string;
  readonly geometry: Geometry;
  readonly mesh: TriangleMesh;
  readonly position: Vec3;
  readonly axes: Axes;
  readonly bounds: Bounds;
}

/** All that a character can stand on or walk into, tile by tile. */
export class Solids {
  readonly ground: Ground;
  readonly all: Solid[] = [];
  readonly bounds: Bounds;
  /** The keys of the props that a character pushes out of its way. */
  readonly #pushed: ReadonlySet<string>;
  #tiles: Map<string, { solids: Solid[]; triangles: number[] }> | undefined;

  constructor(ground: Ground, props: readonly BuiltProp[], scenes: readonly Scene[]) {
    this.ground = ground;
    this.#pushed = new Set(props.filter(isPushed).map(({ key }) => key));
    const world = new RAPIER.World({ x: 0, y: 0, z: 0 });
    const meshes = new Map<string, { mesh: TriangleMesh; corners: Vec3[] }>();
    for (const { key, archetype, scale, yaw, position: origin } of props) {
      const turn = rotationOfYaw(yaw);
      for (const { geometry, ...pose } of archetype.solid ? layOut(archetype.form, scenes, scale) : []) {
        const known = getOrCreate(meshes, geometry.key, () => {
          const mesh = colliderMesh(geometry, world);
          return { mesh, corners: cornersOf(boundsOf(mesh.positions)) };
        });
        const position = vec.add(origin, vec.rotate(pose.position, turn));
        const axes = axesAfter(pose.rotation, turn);
        const bounds = enclose(known.corners.map((corner) => vec.add(position, along(axes, corner))));
        this.all.push({ key, geometry, mesh: known.mesh, position, axes, bounds });
      }
    }
    world.free();
    const own = ground instanceof Terrain ? ground.measure() : ground instanceof SceneGround ? ground.bounds : null;
    this.bounds = enclose(
      [own ?? [], this.all.map(({ bounds }) => bounds)].flat().flatMap(({ min, max }) => [min, max]),
    );
  }

  solidsIn(tile: TileAt): readonly Solid[] {
    return this.#sorted().get(tileKey(tile))?.solids ?? [];
  }

  /** A tile's triangles, with nine numbers each. Deep water counts as a floor at the height of a swimmer's feet. */
  trianglesIn(tile: TileAt): Float32Array {
    const { ground } = this;
    const corners: number[] = [];
    if (ground instanceof Terrain) {
      const { positions, indices } = meshFaces(terrainFaces(ground, tile));
      for (const index of indices) corners.push(...pointAt(positions, index));
    }
    this.#addWalls(corners, [tile], this.solidsIn(tile));
    return new Float32Array(corners);
  }

  /** The triangles of a glTF map and of the other props near a box. Terrain has no wall thin enough to reach through. */
  wallsAround(box: Bounds, except: string): Float32Array {
    const tiles = [...tilesOver(box, 0)];
    const meets = ({ min, max }: Bounds) =>
      ([0, 1, 2] as const).every((axis) => min[axis] <= box.max[axis] && max[axis] >= box.min[axis]);
    const near = tiles
      .flatMap((tile) => this.solidsIn(tile))
      .filter(({ key, bounds }) => key !== except && meets(bounds));
    const corners: number[] = [];
    this.#addWalls(corners, tiles, new Set(near));
    return new Float32Array(corners);
  }

  #addWalls(corners: number[], tiles: readonly TileAt[], solids: Iterable<Solid>): void {
    if (this.ground instanceof SceneGround) {
      const { positions, indices } = this.ground.mesh;
      for (const first of tiles.flatMap((tile) => this.#sorted().get(tileKey(tile))?.triangles ?? [])) {
        for (const index of indices.subarray(first, first + 3)) corners.push(...pointAt(positions, index));
      }
    }
    for (const solid of solids)
      if (!this.#pushed.has(solid.key)) for (const corner of triangleCorners(solid)) corners.push(...corner);
  }

  /** Sorts the geometry into tiles. It is lazy, so that the caller can first refuse `bounds` that are too large. */
  #sorted(): Map<string, { solids: Solid[]; triangles: number[] }> {
    if (this.#tiles) return this.#tiles;
    const tiles = new Map<string, { solids: Solid[]; triangles: number[] }>();
    const over = (bounds: Bounds) =>
      Array.from(tilesOver(bounds, TILE_MARGIN), (at) =>
        getOrCreate(tiles, tileKey(at), () => ({ solids: [], triangles: [] })),
      );
    for (const solid of this.all) for (const { solids } of over(solid.bounds)) solids.push(solid);
    if (this.ground instanceof SceneGround) {
      const { positions, indices } = this.ground.mesh;
      for (let first = 0; first < indices.length; first += 3) {
        const corners = [0, 1, 2].map((corner) => pointAt(positions, indices[first + corner] as number));
        for (const { triangles } of over(enclose(corners))) triangles.push(first);
      }
    }
    this.#tiles = tiles;
    return tiles;
  }
}

/** True of a light body, such as a door. One that is low enough to step on still counts, since it may be a floor. */
function isPushed({ archetype, bounds, scale }: BuiltProp): boolean {
  const isLight = archetype.body === "dynamic" && (archetype.mass ?? DEFAULT_MASS) <= CHARACTER.mass;
  return isLight && Math.abs((bounds.max[1] - bounds.min[1]) * scale[1]) > CHARACTER.stepHeight;
}

function terrainFaces(terrain: Terrain, tile: TileAt): Face[] {
  const area = cellsUnder(terrain, tile, TILE_MARGIN);
  if (!area) return [];
  const sunk = (point: Vec3) => vec.sub(point, [0, SWIM_DEPTH, 0]);
  // In the shallows this floor lies just under the ground, where nobody has room to stand.
  const swimFloors = waterFaces(terrain, area)
    .filter(({ normal }) => normal[1] > 0)
    .map((face) => ({ ...face, min: sunk(face.min), max: sunk(face.max) }));
  return [...groundFaces(terrain, area), ...swimFloors];
}

export function axesAfter(first: Quat, second: Quat): Axes {
  const turned = (axis: Vec3) => vec.rotate(vec.rotate(axis, first), second);
  return [turned([1, 0, 0]), turned([0, 1, 0]), turned([0, 0, 1])];
}

/** The corners of a solid's triangles, in the world. */
export function triangleCorners({ mesh, position, axes }: Solid): Vec3[] {
  return Array.from(mesh.indices, (index) => vec.add(position, along(axes, pointAt(mesh.positions, index))));
}
