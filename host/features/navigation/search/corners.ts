import type { Polygon, TileSource } from "../mesh/tile.ts";
import { Probe, type Spot } from "./surface.ts";

const probe = new Probe();

/** The corners of the way that a search has just found to `end`, with both ends. */
export function cornersTo(tiles: TileSource, start: Spot, end: Spot): Spot[] {
  const corridor: Polygon[] = [];
  for (let polygon: Polygon | null = end.polygon; polygon?.portal; polygon = polygon.parent) corridor.push(polygon);
  const taut = pullTaut(corridor.reverse(), start, end);
  // The corridor may bend where nothing is in the way, such as at a corner of a tile.
  const corners = [start];
  for (let at = 1; at < taut.length - 1; at++) {
    if (!probe.from(corners.at(-1) as Spot).reaches(tiles, taut[at + 1] as Spot)) corners.push(taut[at] as Spot);
  }
  return [...corners, end];
}

/** The funnel algorithm: the shortest line through the portals by which these polygons were entered. */
function pullTaut(corridor: readonly Polygon[], start: Spot, end: Spot): Spot[] {
  const corners = [start];
  const last = { ax: end.x, az: end.z, bx: end.x, bz: end.z };
  let { x, z } = start;
  // The funnel's two sides, from its apex at x and z, and the portals that they end at.
  let [ax, az, bx, bz, atA, atB] = [0, 0, 0, 0, 0, 0];
  for (let at = 0; at <= corridor.length; at++) {
    const portal = corridor[at]?.portal ?? last;
    const nextAx = portal.ax - x;
    const nextAz = portal.az - z;
    const nextBx = portal.bx - x;
    const nextBz = portal.bz - z;
    // A portal that the apex lies on does not narrow the funnel.
    if (
      portal !== last &&
      Math.abs(cross(nextAx, nextAz, nextBx, nextBz)) < 1e-5 &&
      nextAx * nextBx + nextAz * nextBz <= 0
    ) {
      ax = az = bx = bz = 0;
      continue;
    }
    const turnsAtA = cross(ax, az, nextBx, nextBz) > 0 && cross(bx, bz, nextBx, nextBz) >= 0;
    const turnsAtB = cross(bx, bz, nextAx, nextAz) < 0 && cross(ax, az, nextAx, nextAz) <= 0;
    if (turnsAtA || turnsAtB) {
      at = turnsAtA ? atA : atB;
      const polygon = corridor[at] as Polygon;
      const edge = polygon.portal ?? last;
      x = turnsAtA ? edge.ax : edge.bx;
      z = turnsAtA ? edge.az : edge.bz;
      corners.push({ polygon, x, y: polygon.heightAt(x, z), z });
      ax = az = bx = bz = 0;
      continue;
    }
    if (cross(bx, bz, nextBx, nextBz) >= 0) {
      bx = nextBx;
      bz = nextBz;
      atB = at;
    }
    if (cross(ax, az, nextAx, nextAz) <= 0) {
      ax = nextAx;
      az = nextAz;
      atA = at;
    }
  }
  return [...corners, end];
}

function cross(ax: number, az: number, bx: number, bz: number): number {
  return ax * bz - az * bx;
}
