// What a search may skip within one tile. In a maze or a house, most polygons offer no choice of way.
import type { Edge, Polygon } from "./polygon.ts";

/** In metres. Between narrower portals than this, the line through their middles is nearly the shortest. */
const NARROW = 1.5;

/** Finds the tile's dead ends, and joins the polygons that only lead from one narrow portal to another into passages. */
export function findPassages(polygons: readonly Polygon[]): void {
  const waysOut = ({ edges }: Polygon): Edge[] => edges.filter(({ to, seam }) => seam || (to && !to.wayOut));
  const leaves = [...polygons];
  for (const leaf of leaves) {
    const [only, other] = waysOut(leaf);
    if (leaf.wayOut || other || !only?.to) continue;
    leaf.wayOut = only.to;
    leaves.push(only.to);
  }

  const isNarrow = ({ ax, az, bx, bz, to }: Edge): boolean => to !== null && Math.hypot(bx - ax, bz - az) <= NARROW;
  const links = new Map(polygons.map((polygon) => [polygon, waysOut(polygon)]));
  const isPassage = (polygon: Polygon): boolean => {
    const edges = links.get(polygon) as Edge[];
    return !polygon.wayOut && edges.length === 2 && edges.every(isNarrow) && edges[0]?.to !== edges[1]?.to;
  };
  for (const [junction, entrances] of links) {
    for (const entrance of junction.wayOut || isPassage(junction) ? [] : entrances) {
      const portals = [entrance];
      let [from, length] = [junction, 0];
      for (let portal = entrance; portal.to && isPassage(portal.to); ) {
        const polygon: Polygon = portal.to;
        const next = links.get(polygon)?.find(({ to }) => to !== from) as Edge;
        length += Math.hypot(next.ax + next.bx - portal.ax - portal.bx, next.az + next.bz - portal.az - portal.bz) / 2;
        polygon.entrances.push(entrance);
        portals.push(next);
        [from, portal] = [polygon, next];
      }
      if (portals.length > 1) entrance.passage = { portals, length, search: 0 };
    }
  }
}
