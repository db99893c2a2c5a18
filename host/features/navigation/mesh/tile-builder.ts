import { createRequire } from "node:module";
import RAPIER from "@dimforge/rapier3d-compat";
import { ROTATION, SCALE } from "../../../../sdk/abi.ts";
import { ONE, readQuat, readVec3, UNTURNED, type Vec3, vec, ZERO } from "../../../../sdk/vectors.ts";
import type { Archetype } from "../../../content/content.ts";
import { SceneGround } from "../../../content/ground/scene-ground.ts";
import type { Terrain } from "../../../content/ground/terrain.ts";
import { groundFaces, meshFaces, waterFaces } from "../../../content/ground/terrain-faces.ts";
import { around } from "../../../content/ground/world-layout.ts";
import type { TriangleMesh } from "../../../formats/gltf/scene.ts";
import { getOrCreate } from "../../../formats/multimap.ts";
import type { Bounds } from "../../../formats/vectors.ts";
import { axesOf, type Geometry } from "../../../physics/layout.ts";
import { distFile } from "../../../runtime/package-paths.ts";
import type { World } from "../../../world/world.ts";
import { colliderMesh } from "../../maps/readiness/collider-mesh.ts";
import { type MeshedTile, meshTile, type RecastLibrary } from "../../maps/readiness/mesh-tile.ts";
import { axesAfter } from "../../maps/readiness/solids.ts";
import { cellsUnder, TILE_METRES } from "../../maps/readiness/tiling.ts";
import type { Solid } from "./obstacles.ts";
import type { Tile } from "./polygon.ts";
import { CLEARANCES, MARGIN } from "./sizes.ts";
import { createTile } from "./tile.ts";
import { addTriangles, type Choice, REACH } from "./triangles.ts";

/** Estimates in microseconds. An open tile has only the flat map in it, or nothing. */
const BUILD_COST = { tile: 3000, openTile: 25, polygon: 10 } as const;
/** The solid that takes a mod past this much work in a tile is left out, and so are its newer ones. */
const MOST_WORK_OF_A_MOD = 20_000;
/** In metres beyond the map's lowest and highest points. A taller tile would have too coarse heights for steps. */
const HEADROOM = { below: 50, above: 250 } as const;
const KEPT_MESHES = 256;
const UNTURNED_AXES = axesOf(UNTURNED, ONE);
const FLAT_GROUND = new Float32Array([-1, 0, -1, -1, 0, 4, 4, 0, -1].map((part) => part * TILE_METRES));

/** All that a square's tiles are made from, besides the map's fixed parts. */
export interface Layout {
  readonly solids: readonly Solid[];
  readonly terrains: readonly Terrain[];
}

let recast: RecastLibrary | undefined;

/** V8 compiles WebAssembly as it is first run, so this also meshes a sample. Together that takes over 100 ms. */
export function loadRecast(): RecastLibrary {
  if (recast) return recast;
  recast = createRequire(import.meta.url)(distFile("recast.cjs")) as RecastLibrary;
  const sample = new Float32Array([...FLAT_GROUND, ...[4, 1, 4, 4, 1, 9, 9, 1, 4]]);
  meshTile(recast, sample, [0, 0], {
    clearance: CLEARANCES[0] as number,
    longestEdge: 0,
    closed: [],
    heights: [-9, 9],
  });
  return recast;
}

/** Makes tiles. The same layout always gives the same tile. */
export class TileBuilder {
  readonly #world: World;
  readonly #meshes = new Map<string, TriangleMesh>();
  /** By size. */
  readonly #flatTiles = new Map<number, MeshedTile | null>();

  constructor(world: World) {
    this.#world = world;
  }

  terrainsIn(column: number, row: number): readonly Terrain[] {
    return this.#world.physics.map.terrainsAround(middleOf(column, row), REACH);
  }

  build(column: number, row: number, size: number, { solids, terrains }: Layout): Tile {
    const { physics, archetypes, map } = this.#world;
    const { ground } = physics.map;
    const isFlat = map.ground.kind === "flat";
    if (isFlat && solids.length === 0) {
      const meshed = getOrCreate(this.#flatTiles, size, () => this.#mesh(FLAT_GROUND, size, []));
      return createTile(column, row, meshed, {
        work: BUILD_COST.openTile,
        solidsWork: new Map(),
        crowded: [],
        hasFailed: !meshed,
      });
    }
    const origin: Vec3 = [column * TILE_METRES, 0, row * TILE_METRES];
    const corners: number[] = isFlat ? [...FLAT_GROUND] : [];
    const water: Bounds[] = [];
    const add = (mesh: TriangleMesh, choice: Choice = {}, position = ZERO, axes = UNTURNED_AXES): number =>
      addTriangles(corners, mesh, vec.sub(position, origin), axes, choice);
    let work = 0;
    for (const terrain of terrains) {
      const cells = cellsUnder(terrain, [column, row], MARGIN);
      if (!cells) continue;
      work += add(meshFaces(groundFaces(terrain, cells)));
      for (const { min, max, normal } of waterFaces(terrain, cells)) {
        if (normal[1] > 0)
          water.push({ min: vec.sub([min[0], terrain.bottom, min[2]], origin), max: vec.sub(max, origin) });
      }
    }
    if (ground instanceof SceneGround) {
      const [x, , z] = middleOf(column, row);
      work += add(ground.mesh, { only: ground.trianglesIn(around(x, z, REACH)) });
    }
    const spent = new Map<number, number>();
    const crowded: number[] = [];
    for (const { archetype, transform, parts, payer } of solids) {
      if (crowded.includes(payer)) continue;
      let own = spent.get(payer) ?? 0;
      const before = corners.length;
      const turn = readQuat(transform, ROTATION);
      for (const piece of physics.layOut(archetypes[archetype] as Archetype, readVec3(transform, SCALE), parts)) {
        const position = vec.add(readVec3(transform, 0), vec.rotate(piece.position, turn));
        const most = MOST_WORK_OF_A_MOD - own;
        own += add(this.#meshOf(piece.geometry), { most }, position, axesAfter(piece.rotation, turn));
        if (own <= MOST_WORK_OF_A_MOD) continue;
        corners.length = before;
        crowded.push(payer);
        break;
      }
      spent.set(payer, own);
    }
    const meshed = corners.length > 0 ? this.#mesh(new Float32Array(corners), size, water) : null;
    // Nothing says whose triangles a polygon comes from, so the polygons' work is shared out as the triangles' is.
    const allTriangles = [...spent.values()].reduce((sum, own) => sum + own, work);
    const factor = 1 + ((meshed?.polygons.length ?? 0) * BUILD_COST.polygon) / (allTriangles || 1);
    const solidsWork = new Map([...spent].map(([payer, own]) => [payer, own * factor]));
    work = work * factor + (corners.length > 0 ? BUILD_COST.tile : BUILD_COST.openTile);
    return createTile(column, row, meshed, { work, solidsWork, crowded, hasFailed: corners.length > 0 && !meshed });
  }

  /** Null if the triangles are too intricate for Recast. Nobody can walk in that tile then, and the session goes on. */
  #mesh(triangles: Float32Array, size: number, closed: readonly Bounds[]): MeshedTile | null {
    const library = loadRecast();
    const { min = ZERO, max = ZERO } = this.#world.physics.map.bounds ?? {};
    const heights = [min[1] - HEADROOM.below, max[1] + HEADROOM.above] as const;
    try {
      return meshTile(library, triangles, [0, 0], {
        clearance: CLEARANCES[size] as number,
        longestEdge: 0,
        closed,
        heights,
      });
    } catch {
      return null;
    }
  }

  #meshOf(geometry: Geometry): TriangleMesh {
    if (this.#meshes.size > KEPT_MESHES) this.#meshes.clear();
    return getOrCreate(this.#meshes, geometry.key, () => {
      // Not the session's world: a collider made there would change the handles, and so the order, of later ones.
      const scratch = new RAPIER.World({ x: 0, y: 0, z: 0 });
      const mesh = colliderMesh(geometry, scratch);
      scratch.free();
      return mesh;
    });
  }
}

function middleOf(column: number, row: number): Vec3 {
  return [(column + 0.5) * TILE_METRES, 0, (row + 0.5) * TILE_METRES];
}
