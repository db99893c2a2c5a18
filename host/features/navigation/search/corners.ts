import { type Corner, Edge, type Polygon, type Spot, type TileSource } from "../mesh/polygon.ts";
import { Probe } from "./surface.ts";

const probe = new Probe();

/** The corners of the way that a search has just found to `end`, with both ends. */
export function cornersTo(tiles: TileSource, start: Spot, end: Spot): Spot[] {
  const portals = [new Edge(end.x, end.z, end.x, end.z)];
  for (let polygon: Polygon | null = end.polygon; polygon?.portal; polygon = polygon.parent) {
    const skipped = polygon.isPastPassage ? polygon.portal.passage?.portals : undefined;
    for (let at = (skipped?.length ?? 0) - 1; at > 0; at--) portals.push(skipped?.[at] as Edge);
    portals.push(polygon.portal);
  }
  const taut = pullTaut(start, portals.reverse());
  // The polygons may bend a way where nothing is in it, such as at a corner of a tile.
  const corners = [start];
  let wasSkipped = false;
  for (let at = 0; at < taut.length; at++) {
    const corner = taut[at] as Corner;
    const isInDoubt: boolean = wasSkipped || !corner.isAtWall;
    const [last, next] = [corners[corners.length - 1] as Spot, taut[at + 1] ?? end];
    wasSkipped = isInDoubt && probe.from(last).reaches(tiles, next);
    if (!wasSkipped) corners.push(corner.isAtWall ? corner : furthestInSight(tiles, last, corner, next));
  }
  corners.push(end);
  return corners;
}

/** Slides a corner that is at no wall towards the next one, about as far as a straight walk from `last` still reaches it. */
function furthestInSight(tiles: TileSource, last: Spot, corner: Spot, next: Spot): Spot {
  let [seen, hiddenX, hiddenZ] = [corner, next.x, next.z];
  for (let halving = 0; halving < 4; halving++) {
    const [x, z] = [(seen.x + hiddenX) / 2, (seen.z + hiddenZ) / 2];
    if (!probe.from(seen).go(tiles, x, z)) break;
    const middle = { polygon: probe.polygon, x, y: probe.polygon.heightAt(x, z), z };
    if (probe.from(last).reaches(tiles, middle)) seen = middle;
    else [hiddenX, hiddenZ] = [x, z];
  }
  return seen;
}

/** The funnel algorithm: where the shortest line through the portals turns. The last portal is a point, the line's end. */
function pullTaut(start: Spot, portals: readonly Edge[]): Corner[] {
  const corners: Corner[] = [];
  let { x, z } = start;
  // The funnel's two sides, from its apex at x and z, and the portals that they end at.
  let [ax, az, bx, bz, atA, atB] = [0, 0, 0, 0, 0, 0];
  for (let at = 0; at < portals.length; at++) {
    const portal = portals[at] as Edge;
    const nextAx = portal.ax - x;
    const nextAz = portal.az - z;
    const nextBx = portal.bx - x;
    const nextBz = portal.bz - z;
    // A portal that the apex lies on does not narrow the funnel.
    if (nextAx * nextBx + nextAz * nextBz <= 0 && Math.abs(cross(nextAx, nextAz, nextBx, nextBz)) < 1e-5) {
      ax = az = bx = bz = 0;
      continue;
    }
    const narrowsA = cross(ax, az, nextAx, nextAz) <= 0;
    const narrowsB = cross(bx, bz, nextBx, nextBz) >= 0;
    const turnsAtA = narrowsB && cross(ax, az, nextBx, nextBz) > 0;
    if (turnsAtA || (narrowsA && cross(bx, bz, nextAx, nextAz) < 0)) {
      at = turnsAtA ? atA : atB;
      const corner = (portals[at] as Edge).corner(turnsAtA);
      corners.push(corner);
      ({ x, z } = corner);
      ax = az = bx = bz = 0;
      continue;
    }
    if (narrowsB) {
      bx = nextBx;
      bz = nextBz;
      atB = at;
    }
    if (narrowsA) {
      ax = nextAx;
      az = nextAz;
      atA = at;
    }
  }
  return corners;
}

function cross(ax: number, az: number, bx: number, bz: number): number {
  return ax * bz - az * bx;
}
