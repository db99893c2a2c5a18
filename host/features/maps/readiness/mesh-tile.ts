import type * as Recast from "recast-navigation";
import { type Vec3, vec } from "../../../../sdk/vectors.ts";
import { type Bounds, boundsOf } from "../../../formats/vectors.ts";
import { CHARACTER, SKIN } from "../../../physics/character-size.ts";
import { type Floors, readFloors } from "./floors.ts";
import { pointAt, TILE_VOXELS, type TileAt, tileStart, VOXEL } from "./tiling.ts";

/** In voxels: the clearance on each side of the voxel that holds a character's centre. */
const CLEARANCE = Math.round((CHARACTER.radius + SKIN - VOXEL / 2) / VOXEL);
const FINEST_RISE = 0.01;
/** Recast keeps a height in 13 bits, so a very tall tile is measured more coarsely. */
const MOST_RISES = 8000;
/** In voxels. Under 1, so that a passage one voxel wide keeps its polygons. */
const OUTLINE_ERROR = 0.9;
const LONGEST_EDGE = 12;
const MOST_CORNERS = 6;

/** The recast-navigation package, once its `init` has finished. */
export type RecastLibrary = typeof Recast;

interface MeshOptions {
  /** In voxels: the room on each side of a walker's centre. A character's, unless given. */
  readonly clearance?: number;
  /** In voxels: longer edges along walls are split. 0 splits none. */
  readonly longestEdge?: number;
  /** Floors within these boxes cannot be walked on. */
  readonly closed?: readonly Bounds[];
  /** Whatever lies outside these heights is left out. */
  readonly heights?: readonly [low: number, high: number];
}

export interface MeshedTile {
  readonly floors: Floors;
  readonly polygons: readonly Polygon[];
}

/** A convex piece of the navmesh. Its heights are exact only at its corners; `Floors` has the rest. */
export interface Polygon {
  readonly corners: readonly Vec3[];
  /** Bit n is set when nothing walkable adjoins the edge from corner n to the next. */
  readonly borderEdges: number;
  /** For each edge, the index of the polygon beyond it. It is past the tile's last polygon if there is none. */
  readonly beyond: readonly number[];
  /** The polygon's area, as in `Floors`. Undefined if Recast made the polygon from several regions. */
  readonly area: number | undefined;
  /** Its region, as in `Floors`; 0 if it has several. */
  readonly region: number;
}

/** Builds one tile's navmesh with Recast, from triangles of nine numbers each. */
export function meshTile(
  recast: RecastLibrary,
  triangles: Float32Array,
  [across, down]: TileAt,
  { clearance = CLEARANCE, longestEdge = LONGEST_EDGE, closed = [], heights = [-Infinity, Infinity] }: MeshOptions = {},
): MeshedTile {
  const { min, max } = boundsOf(triangles);
  const [bottom, top] = [Math.max(min[1], heights[0]), Math.min(max[1], heights[1])];
  const rise = Math.max(FINEST_RISE, (top - bottom) / MOST_RISES);
  const border = clearance + 3;
  const [height, climb] = [Math.ceil(CHARACTER.height / rise), Math.floor(CHARACTER.stepHeight / rise + 1e-6)];
  const side = TILE_VOXELS + 2 * border;
  const [x, z] = [tileStart(across) - border * VOXEL, tileStart(down) - border * VOXEL];
  const low: [number, number, number] = [x, bottom - rise / 2, z];
  const high: [number, number, number] = [x + side * VOXEL, top + rise, z + side * VOXEL];

  const context = new recast.RecastBuildContext(false);
  const [field, compact] = [recast.allocHeightfield(), recast.allocCompactHeightfield()];
  const [outlines, mesh] = [recast.allocContourSet(), recast.allocPolyMesh()];
  const [vertices, indices, kinds] = [new recast.FloatArray(), new recast.IntArray(), new recast.UnsignedCharArray()];
  const check = (isDone: boolean): void => {
    if (!isDone) throw new Error(`Recast could not mesh the map near [${x}, ${z}]; simplify it there.`);
  };
  try {
    const count = triangles.length / 9;
    vertices.copy(triangles);
    indices.copy(new Int32Array(count * 3).map((_, at) => at));
    kinds.copy(new Uint8Array(count).map((_, at) => (isWalkable(triangles, at) ? recast.Recast.RC_WALKABLE_AREA : 0)));
    check(recast.createHeightfield(context, field, side, side, low, high, VOXEL, rise));
    check(recast.rasterizeTriangles(context, vertices, count * 3, indices, kinds, count, field, climb));
    recast.filterLowHangingWalkableObstacles(context, climb, field);
    recast.filterWalkableLowHeightSpans(context, height, field);
    check(recast.buildCompactHeightfield(context, height, climb, field, compact));
    for (const box of closed) recast.markBoxArea(context, [...box.min], [...box.max], 0, compact);
    check(recast.erodeWalkableArea(context, clearance, compact));
    check(recast.buildRegionsMonotone(context, compact, border, 0, 0));
    const flags = recast.Recast.RC_CONTOUR_TESS_WALL_EDGES;
    check(recast.buildContours(context, compact, OUTLINE_ERROR, longestEdge, outlines, flags));
    check(recast.buildPolyMesh(context, outlines, MOST_CORNERS, mesh));
    const { floors, areaOf } = readFloors(recast, compact, low[1], rise);
    return { floors, polygons: readPolygons(recast, mesh, areaOf) };
  } finally {
    for (const each of [vertices, indices, kinds, context]) each.destroy();
    recast.freePolyMesh(mesh);
    recast.freeContourSet(outlines);
    recast.freeCompactHeightfield(compact);
    recast.freeHeightfield(field);
  }
}

/** Whether a triangle is flat enough to walk on. As in physics, its winding does not matter. */
function isWalkable(triangles: Float32Array, at: number): boolean {
  const first = pointAt(triangles, at * 3);
  const sideTo = (corner: number) => vec.sub(pointAt(triangles, at * 3 + corner), first);
  const normal = vec.cross(sideTo(1), sideTo(2));
  return Math.abs(normal[1]) > vec.length(normal) * Math.cos(CHARACTER.maxSlope);
}

function readPolygons(
  recast: RecastLibrary,
  mesh: Recast.RecastPolyMesh,
  areaOf: ReadonlyMap<number, number>,
): Polygon[] {
  const [{ x, y, z }, rise, none] = [mesh.bmin(), mesh.ch(), recast.Recast.RC_MESH_NULL_IDX];
  const vertices = Array.from(
    { length: mesh.nverts() },
    (_, at): Vec3 => [
      x + mesh.verts(at * 3) * VOXEL,
      y + mesh.verts(at * 3 + 1) * rise,
      z + mesh.verts(at * 3 + 2) * VOXEL,
    ],
  );
  return Array.from({ length: mesh.npolys() }, (_, at) => {
    const first = at * 2 * MOST_CORNERS;
    const corners: Vec3[] = [];
    const beyond: number[] = [];
    let borderEdges = 0;
    for (let corner = 0; corner < MOST_CORNERS; corner++) {
      const vertex = mesh.polys(first + corner);
      if (vertex === none) break;
      corners.push(vertices[vertex] as Vec3);
      beyond.push(mesh.polys(first + MOST_CORNERS + corner));
      if (beyond[corner] === none) borderEdges |= 1 << corner;
    }
    return { corners, borderEdges, beyond, area: areaOf.get(mesh.regs(at)), region: mesh.regs(at) };
  });
}
