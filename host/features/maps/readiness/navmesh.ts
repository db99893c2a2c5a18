import * as recast from "recast-navigation";
import { type Vec3, vec } from "../../../../sdk/vectors.ts";
import { addTo } from "../../../formats/multimap.ts";
import type { Bounds } from "../../../formats/vectors.ts";
import { CHARACTER } from "../../../physics/character-size.ts";
import { BodyProbe } from "./body-probe.ts";
import { type MeshedTile, meshTile, type Polygon } from "./mesh-tile.ts";
import type { Solids } from "./solids.ts";
import { TILE_VOXELS, type TileAt, tileKey, tileStart, tilesOver, VOXEL } from "./tiling.ts";

const STEP = CHARACTER.stepHeight + 0.01;
/** In metres: how far past the navmesh's border a character must walk to be clear of a ledge. */
const LEDGE_CLEARANCE = 0.85;
/** In metres: how often a border edge is tested for a drop. One edge can run along a wall and then a ledge. */
const SAMPLE_SPACING = 0.25;

interface Tile extends MeshedTile {
  readonly at: TileAt;
  readonly areas: WalkableArea[];
  isStitched: boolean;
  hasDrops: boolean;
}

/** A part of one tile that is connected by walking. */
export interface WalkableArea {
  readonly tile: Tile;
  readonly neighbours: Set<WalkableArea>;
  readonly drops: Set<WalkableArea>;
}

/** A place to stand. */
interface StandingSpot {
  readonly area: WalkableArea;
  readonly position: Vec3;
}

/** A map's navmesh. Each tile is meshed when it is first needed, so a question costs only the ground that it covers. */
export class Navmesh {
  readonly #solids: Solids;
  readonly #onTile: () => void;
  readonly #tiles = new Map<string, Tile | null>();

  constructor(solids: Solids, onTile: () => void) {
    this.#solids = solids;
    this.#onTile = onTile;
  }

  /** Returns a tile, and meshes it the first time. Null if it has no geometry. */
  tile(at: TileAt): Tile | null {
    const known = this.#tiles.get(tileKey(at));
    if (known !== undefined) return known;
    this.#onTile();
    const triangles = this.#solids.trianglesIn(at);
    const tile: Tile | null =
      triangles.length === 0
        ? null
        : { ...meshTile(recast, triangles, at), at, areas: [], isStitched: false, hasDrops: false };
    while (tile && tile.areas.length < tile.floors.areas)
      tile.areas.push({ tile, neighbours: new Set(), drops: new Set() });
    this.#tiles.set(tileKey(at), tile);
    return tile;
  }

  /** Visits each place to stand within a box. If `visit` returns true, the rest of that flat run is skipped. */
  visit({ min, max }: Bounds, visit: (spot: StandingSpot) => unknown): void {
    const { bounds } = this.#solids;
    const overlap: Bounds = {
      min: [Math.max(min[0], bounds.min[0] - VOXEL), 0, Math.max(min[2], bounds.min[2] - VOXEL)],
      max: [Math.min(max[0], bounds.max[0] + VOXEL), 0, Math.min(max[2], bounds.max[2] + VOXEL)],
    };
    for (const at of tilesOver(overlap)) {
      const tile = this.tile(at);
      if (!tile) continue;
      const { runs, rows, base, rise } = tile.floors;
      const [left, top] = [tileStart(at[0]) + VOXEL / 2, tileStart(at[1]) + VOXEL / 2];
      const [first, last] = [Math.ceil((min[0] - left) / VOXEL), Math.floor((max[0] - left) / VOXEL)];
      const lastRow = Math.min(TILE_VOXELS - 1, Math.floor((max[2] - top) / VOXEL));
      for (let row = Math.max(0, Math.ceil((min[2] - top) / VOXEL)); row <= lastRow; row++) {
        for (let run = rows[row] as number; run < (rows[row + 1] as number); run += 4) {
          const y = base + (runs[run + 3] as number) * rise;
          if (y < min[1] || y > max[1]) continue;
          const area = tile.areas[runs[run + 2] as number] as WalkableArea;
          const end = Math.min(last, runs[run + 1] as number);
          for (let column = Math.max(first, runs[run] as number); column <= end; column++) {
            if (visit({ area, position: [left + column * VOXEL, y, top + row * VOXEL] }) === true) break;
          }
        }
      }
    }
  }

  /** The nearest place to stand that is within `reach` across, and at most `below` under the point or `above` over it. */
  nearest(point: Vec3, reach: number, below: number, above: number): StandingSpot | undefined {
    let [best, least]: [StandingSpot | undefined, number] = [undefined, Infinity];
    this.visit({ min: vec.sub(point, [reach, below, reach]), max: vec.add(point, [reach, above, reach]) }, (spot) => {
      const [x, y, z] = vec.sub(spot.position, point);
      const distance = x * x + y * y + z * z;
      if (x * x + z * z <= reach * reach && distance < least) [best, least] = [spot, distance];
    });
    return best;
  }

  /** The adjoining areas in other tiles. A character can walk there and back. */
  neighboursOf({ tile, neighbours }: WalkableArea): ReadonlySet<WalkableArea> {
    if (tile.isStitched) return neighbours;
    tile.isStitched = true;
    const [across, down] = tile.at;
    const min: Vec3 = [tileStart(across), -Infinity, tileStart(down)];
    const max: Vec3 = [tileStart(across + 1), Infinity, tileStart(down + 1)];
    for (const axis of [0, 2] as const) {
      for (const seam of [min[axis], max[axis]]) {
        const strip = (from: number): Bounds => ({
          min: withPart(min, axis, from),
          max: withPart(max, axis, from + VOXEL),
        });
        const [inner, outer] = seam === min[axis] ? [seam, seam - VOXEL] : [seam - VOXEL, seam];
        const own = new Map<number | undefined, StandingSpot[]>();
        this.visit(strip(inner), (spot) => addTo(own, spot.position[2 - axis], spot));
        if (own.size === 0) continue;
        this.visit(strip(outer), ({ area, position }) => {
          for (const spot of own.get(position[2 - axis]) ?? []) {
            if (Math.abs(spot.position[1] - position[1]) <= STEP) spot.area.neighbours.add(area);
          }
        });
      }
    }
    return neighbours;
  }

  /** The areas that a character lands in by walking off this area's ledges. There may be no way back. */
  dropsOf({ tile, drops }: WalkableArea): ReadonlySet<WalkableArea> {
    if (tile.hasDrops) return drops;
    tile.hasDrops = true;
    this.#onTile();
    let probe: BodyProbe | undefined;
    for (const polygon of tile.polygons) {
      for (const { point, outward } of borderPointsOf(polygon)) {
        const from = this.nearest(point, 2 * VOXEL, CHARACTER.height, CHARACTER.height);
        if (from?.area.tile !== tile) continue;
        const over = vec.add(from.position, vec.scale(outward, LEDGE_CLEARANCE));
        const to = this.nearest(over, CHARACTER.radius, Infinity, STEP);
        if (!to || to.position[1] > over[1] - STEP || to.area === from.area || from.area.drops.has(to.area)) continue;
        probe ??= new BodyProbe(this.#solids.trianglesIn(tile.at), "surface");
        if (probe.passes(from.position, over) && probe.passes(over, to.position)) from.area.drops.add(to.area);
      }
    }
    probe?.free();
    return drops;
  }

  areaOf(tile: Tile, { area, corners }: Polygon): WalkableArea | undefined {
    return area === undefined ? this.nearest(middleOf(corners), 2 * VOXEL, Infinity, Infinity)?.area : tile.areas[area];
  }
}

function* borderPointsOf({ corners, borderEdges }: Polygon): Generator<{ point: Vec3; outward: Vec3 }> {
  for (const [at, start] of corners.entries()) {
    if (!(borderEdges & (1 << at))) continue;
    const end = corners[(at + 1) % corners.length] as Vec3;
    const normal: Vec3 = [start[2] - end[2], 0, end[0] - start[0]];
    const count = Math.ceil(vec.length(normal) / SAMPLE_SPACING);
    const outward = vec.normalize(normal);
    for (let part = 0.5; part < count; part++) yield { point: vec.lerp(start, end, part / count), outward };
  }
}

function middleOf(corners: readonly Vec3[]): Vec3 {
  return vec.scale(
    corners.reduce((sum, corner) => vec.add(sum, corner)),
    1 / corners.length,
  );
}

function withPart([x, y, z]: Vec3, axis: 0 | 2, value: number): Vec3 {
  return axis === 0 ? [value, y, z] : [x, y, value];
}
