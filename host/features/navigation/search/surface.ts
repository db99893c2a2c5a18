// Places on the mesh, and straight lines across it.
import { CHARACTER } from "../../../physics/character-size.ts";
import { tileOf } from "../../maps/readiness/tiling.ts";
import type { Edge, Polygon, Spot, TileSource } from "../mesh/polygon.ts";

/** In metres. A line along a wall, or through a corner, is not stopped by it. */
const GRAZE = 1e-6;
const MOST_CROSSINGS = 512;

/** For each polygon within `reach` across, its nearest spot to the point. */
export function spotsNear(tiles: TileSource, x: number, z: number, reach: number): Spot[] {
  const spots: Spot[] = [];
  for (let row = tileOf(z - reach); row <= tileOf(z + reach); row++) {
    for (let column = tileOf(x - reach); column <= tileOf(x + reach); column++) {
      const tile = tiles(column, row);
      if (!tile) continue;
      const { bounds, polygons } = tile;
      for (let at = 0; at < bounds.length; at += 4) {
        if (x + reach < (bounds[at] as number) || z + reach < (bounds[at + 1] as number)) continue;
        if (x - reach > (bounds[at + 2] as number) || z - reach > (bounds[at + 3] as number)) continue;
        const spot = nearestIn(polygons[at / 4] as Polygon, x, z, reach);
        if (spot) spots.push(spot);
      }
    }
  }
  return spots;
}

/**
 * Where feet at this point stand: on the nearest floor below or beside it, or failing that on one above. `accepts` is asked
 * about any spot but the one that they are already on.
 */
export function locate(
  tiles: TileSource,
  x: number,
  y: number,
  z: number,
  reach: number,
  accepts?: (spot: Spot) => boolean,
): Spot | null {
  const [under] = spotsNear(tiles, x, z, 0).filter((spot) => Math.abs(spot.y - y) <= CHARACTER.stepHeight);
  if (under) return under;
  let best: Spot | null = null;
  let least = Infinity;
  for (const spot of spotsNear(tiles, x, z, reach)) {
    const rise = spot.y - y;
    const height = rise > CHARACTER.stepHeight ? reach + rise : Math.abs(rise) / 2;
    const distance = Math.hypot(spot.x - x, spot.z - z) + height;
    if (distance >= least || accepts?.(spot) === false) continue;
    least = distance;
    best = spot;
  }
  return best;
}

function nearestIn(polygon: Polygon, x: number, z: number, reach: number): Spot | null {
  let [nearX, nearZ] = [x, z];
  let least = Infinity;
  for (const edge of polygon.edges) {
    const beyond = edge.beyond(x, z);
    if (beyond > reach + GRAZE) return null;
    if (beyond <= GRAZE) continue;
    const share = Math.max(0, Math.min(1, edge.shareAt(x, z)));
    const onX = edge.ax + (edge.bx - edge.ax) * share;
    const onZ = edge.az + (edge.bz - edge.az) * share;
    const distance = (onX - x) ** 2 + (onZ - z) ** 2;
    if (distance >= least) continue;
    least = distance;
    nearX = onX;
    nearZ = onZ;
  }
  if (least !== Infinity && least > reach * reach) return null;
  return { polygon, x: nearX, y: polygon.heightAt(nearX, nearZ), z: nearZ };
}

/** A point that moves over the mesh in straight lines. Walkers use one in every tick, so it allocates nothing. */
export class Probe {
  polygon!: Polygon;
  x = 0.5;
  z = 0.5;
  /** What stopped the last move. */
  #wall: Edge | null = null;

  from(spot: Pick<Spot, "polygon" | "x" | "z">): this {
    this.polygon = spot.polygon;
    this.x = spot.x;
    this.z = spot.z;
    return this;
  }

  /** Goes towards the point until a wall stops it. Returns whether it got there. */
  go(tiles: TileSource, x: number, z: number): boolean {
    let previous: Polygon | null = null;
    let hasTurnedBack = false;
    this.#wall = null;
    for (let crossings = 0; crossings < MOST_CROSSINGS; crossings++) {
      let first = Infinity;
      let exit: Edge | null = null;
      for (const edge of this.polygon.edges) {
        const beyond = edge.beyond(x, z);
        if (beyond <= GRAZE) continue;
        const inside = Math.max(0, -edge.beyond(this.x, this.z));
        const share = inside / (inside + beyond);
        if (share >= first) continue;
        first = share;
        exit = edge;
      }
      this.x = exit ? this.x + (x - this.x) * first : x;
      this.z = exit ? this.z + (z - this.z) * first : z;
      if (!exit) return true;
      // At a corner, the polygon that the line goes on in may be either way round it.
      let next: Polygon | null =
        this.#across(tiles, x, z, previous, true) ?? this.#across(tiles, x, z, previous, false);
      if (!next && !hasTurnedBack) {
        next = this.#across(tiles, x, z, null, false);
        hasTurnedBack = true;
      }
      if (!next) {
        this.#wall = exit;
        return false;
      }
      previous = this.polygon;
      this.polygon = next;
    }
    return false;
  }

  /** As `go`, and then along the walls that it meets. */
  slide(tiles: TileSource, x: number, z: number): void {
    let toX = x;
    let toZ = z;
    for (let walls = 0; walls < 3 && !this.go(tiles, toX, toZ) && this.#wall; walls++) {
      const beyond = this.#wall.beyond(toX, toZ);
      toX -= beyond * this.#wall.nx;
      toZ -= beyond * this.#wall.nz;
    }
  }

  /** Whether a straight walk leads to the spot, and not to a floor over or under it. */
  reaches(tiles: TileSource, { polygon, x, y, z }: Spot): boolean {
    return this.go(tiles, x, z) && (this.polygon === polygon || Math.abs(this.polygon.heightAt(x, z) - y) < 1);
  }

  /** The polygon that it enters from the outline, where it is now. With `isTowards`, only one that lies towards the point. */
  #across(tiles: TileSource, x: number, z: number, except: Polygon | null, isTowards: boolean): Polygon | null {
    for (const edge of this.polygon.exits) {
      if ((isTowards && edge.beyond(x, z) <= GRAZE) || edge.beyond(this.x, this.z) < -GRAZE || !this.#isOn(edge))
        continue;
      if (edge.to && edge.to !== except) return edge.to;
      if (!edge.seam) continue;
      for (const portal of this.polygon.portalsOf(edge, tiles) ?? [])
        if (portal.to !== except && this.#isOn(portal)) return portal.to;
    }
    return null;
  }

  #isOn(edge: Edge): boolean {
    return Math.abs(edge.shareAt(this.x, this.z) - 0.5) <= 0.5 + 1e-5;
  }
}
