import { CHARACTER } from "../../../physics/character-size.ts";
import type { Floors } from "../../maps/readiness/floors.ts";
import type { Polygon as MeshedPolygon } from "../../maps/readiness/mesh-tile.ts";
import { TILE_VOXELS, tileStart, VOXEL } from "../../maps/readiness/tiling.ts";

/** In metres. Two tiles round their heights differently. */
const STEP = CHARACTER.stepHeight + 0.05;

/** One square of the mesh for one size of walker. It never changes: a new tile takes its place. */
export interface Tile {
  readonly column: number;
  readonly row: number;
  readonly floors: Floors | null;
  readonly polygons: Polygon[];
  /** The least x and z, and the greatest, of each polygon. They are read far faster from one array. */
  readonly bounds: Float64Array;
  /** The edges on the tile's sides. */
  readonly seams: (readonly [Polygon, Edge])[];
  /** An estimate of the microseconds that it takes to build, apart from the solids. */
  readonly work: number;
  /** The same for each mod's solids in it. */
  readonly solidsWork: ReadonlyMap<number, number>;
  /** The mods that have more solids here than a tile takes. */
  readonly crowded: readonly number[];
  /** Recast could not mesh it, so it has no polygons. */
  readonly hasFailed: boolean;
  isDropped: boolean;
}

/** Gives the tile in a column and a row, or null if it may not be used. */
export type TileSource = (column: number, row: number) => Tile | null;

/** A place to stand. */
export interface Spot {
  readonly polygon: Polygon;
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

/** An end of a portal, at which a way can turn. One that is not at a wall is only where polygons meet. */
export interface Corner extends Spot {
  readonly isAtWall: boolean;
}

/** A run of polygons with no choice of way in it. */
export interface Passage {
  /** From its entrance to its exit. */
  readonly portals: readonly Edge[];
  readonly length: number;
  /** The number of the last search that had a goal in it, and so could not skip it. */
  search: number;
}

/** A stretch of a polygon's outline. It is a portal if it leads on. */
export class Edge {
  readonly ax: number;
  readonly az: number;
  readonly bx: number;
  readonly bz: number;
  /** The outward normal. */
  readonly nx: number;
  readonly nz: number;
  /** The polygon beyond it. Null for a wall, and for a whole edge on the tile's side. */
  to: Polygon | null = null;
  /** For an edge on the tile's side: the tile that was last beyond it, and the stretches that lead into that. */
  seam: { tile: Tile | null; portals: Edge[] } | null = null;
  /** The passage that begins here. */
  passage: Passage | null = null;
  #cornerA: Corner | null = null;
  #cornerB: Corner | null = null;

  constructor(ax: number, az: number, bx: number, bz: number) {
    const length = Math.sqrt((bx - ax) ** 2 + (bz - az) ** 2) || 1;
    this.ax = ax;
    this.az = az;
    this.bx = bx;
    this.bz = bz;
    this.nx = (az - bz) / length;
    this.nz = (bx - ax) / length;
  }

  /** One end of an edge that leads on, as a place in the polygon beyond. */
  corner(isA: boolean): Corner {
    const known = isA ? this.#cornerA : this.#cornerB;
    if (known) return known;
    const [polygon, x, z] = [this.to as Polygon, isA ? this.ax : this.bx, isA ? this.az : this.bz];
    const isWallThere = ({ to, seam, ax, az, bx, bz }: Edge) =>
      !to && !seam && ((ax === x && az === z) || (bx === x && bz === z));
    const isAtWall = [polygon, ...polygon.edges.map(({ to }) => to)].some((near) => near?.edges.some(isWallThere));
    const corner = { polygon, x, y: polygon.heightAt(x, z), z, isAtWall };
    if (isA) this.#cornerA = corner;
    else this.#cornerB = corner;
    return corner;
  }

  /** How far beyond the edge's line a point is. Negative on the polygon's side. */
  beyond(x: number, z: number): number {
    return (x - this.ax) * this.nx + (z - this.az) * this.nz;
  }

  /** How far along the edge a point is, as a share of its length. */
  shareAt(x: number, z: number): number {
    const dx = this.bx - this.ax;
    const dz = this.bz - this.az;
    return ((x - this.ax) * dx + (z - this.az) * dz) / (dx * dx + dz * dz);
  }
}

/** A convex piece of the mesh, in the world's coordinates. */
export class Polygon {
  readonly tile: Tile;
  readonly edges: readonly Edge[];
  /** Those of its edges that are not walls. */
  readonly exits: Edge[] = [];
  readonly region: number;
  /** The mean of its corners. */
  readonly x: number;
  readonly y: number;
  readonly z: number;
  /** If it lies in a dead end: the next polygon on the only way out. */
  wayOut: Polygon | null = null;
  /** If it lies in a passage: the edges by which that is entered. */
  readonly entrances: Edge[] = [];

  /** The number of the last search that reached it. The rest of these are that search's notes. */
  search = 0;
  /** The number of the last search that reached it from the goal. */
  flood = 0;
  /** The number of the last search that had a goal in it, or in a dead end behind it. */
  wanted = 0;
  isClosed = false;
  parent: Polygon | null = null;
  /** The edge by which the search left the parent, and whether it then skipped that edge's passage. */
  portal: Edge | null = null;
  isPastPassage = false;
  enterX = 0.5;
  enterZ = 0.5;
  cost = 0.5;
  estimate = 0.5;

  constructor(tile: Tile, { corners, region }: MeshedPolygon) {
    // Corners lie on the voxels' grid. Rounding to it undoes Recast's 32-bit floats, so that shared corners are equal.
    const snap = (local: number, index: number) => tileStart(index) + Math.round(local / VOXEL - 0.5) * VOXEL;
    const xs = corners.map(([x]) => snap(x, tile.column));
    const zs = corners.map(([, , z]) => snap(z, tile.row));
    const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;
    this.tile = tile;
    this.region = region;
    this.x = mean(xs);
    this.y = mean(corners.map(([, y]) => y));
    this.z = mean(zs);
    this.edges = xs.map((x, at) => {
      const next = (at + 1) % xs.length;
      return new Edge(x, zs[at] as number, xs[next] as number, zs[next] as number);
    });
  }

  /** The floor's height at a point of the polygon. Its outline is simplified, so this takes the nearest of its voxels. */
  heightAt(x: number, z: number): number {
    const { floors, column, row } = this.tile;
    const { runs, rows, regions, base, rise } = floors as Floors;
    const across = Math.floor((x - tileStart(column)) / VOXEL);
    const down = Math.floor((z - tileStart(row)) / VOXEL);
    let height = this.y;
    let least = Infinity;
    for (let turn = 0; turn < 5 && least >= Math.ceil(turn / 2); turn++) {
      const offset = turn % 2 === 0 ? turn / 2 : -(turn + 1) / 2;
      const line = down + offset;
      if (line < 0 || line >= TILE_VOXELS) continue;
      for (let run = rows[line] as number; run < (rows[line + 1] as number); run += 4) {
        if (this.region !== 0 && regions[run / 4] !== this.region) continue;
        const y = base + ((runs[run + 3] as number) - 0.5) * rise;
        const aside = Math.max(0, (runs[run] as number) - across, across - (runs[run + 1] as number));
        const distance = aside + Math.abs(offset) + (this.region === 0 ? Math.abs(y - this.y) / 4 : 0);
        if (distance >= least) continue;
        least = distance;
        height = y;
      }
    }
    return Math.round(height * 1000) / 1000 + 0;
  }

  /** The stretches of one of its edges on the tile's side that lead into the next tile. Null if `tiles` lacks that. */
  portalsOf(edge: Edge, tiles: TileSource): readonly Edge[] | null {
    const { seam, nx, nz } = edge;
    // Whole numbers that V8 stores as such make faster keys.
    const tile = tiles((this.tile.column + nx) | 0, (this.tile.row + nz) | 0);
    if (!tile || !seam) return null;
    if (seam.tile === tile) return seam.portals;
    seam.tile = tile;
    seam.portals = [];
    for (const [polygon, other] of tile.seams) {
      if (other.nx !== -nx || other.nz !== -nz) continue;
      const [ax, az] = edge.shareAt(other.bx, other.bz) > 0 ? [other.bx, other.bz] : [edge.ax, edge.az];
      const [bx, bz] = edge.shareAt(other.ax, other.az) < 1 ? [other.ax, other.az] : [edge.bx, edge.bz];
      if (edge.shareAt(ax, az) >= edge.shareAt(bx, bz)) continue;
      const [x, z] = [(ax + bx) / 2, (az + bz) / 2];
      if (Math.abs(this.heightAt(x, z) - polygon.heightAt(x, z)) > STEP) continue;
      const portal = new Edge(ax, az, bx, bz);
      portal.to = polygon;
      seam.portals.push(portal);
    }
    return seam.portals;
  }
}
