import { squareKey } from "../../../physics/grid.ts";
import type { Edge, Polygon, Spot, Tile, TileSource } from "../mesh/polygon.ts";
import { cornersTo } from "./corners.ts";
import { OpenList } from "./open-list.ts";

/** The most tiles that one search may take, and the most polygons that it may expand. */
export const MOST_TILES = 256;
export const MOST_STEPS = 20_000;
/** Once a search has gone this much further than the straight way, it also asks whether the goal is shut in. */
const DETOUR = { factor: 1.1, metres: 4 } as const;
/** It then takes one step from the goal for this many from the start, and more for each tile that it enters. */
const FLOOD = { every: 16, perTile: 2 } as const;

let searches = 0;

/**
 * One A* search. It takes tiles from its source as it reaches them, so its result depends on no others. Detour's search
 * cannot do that: it goes through whichever tiles have been added, in an order that depends on when they were.
 */
export class Search {
  /** The tiles that it has used, by their squares' keys. */
  readonly tiles = new Map<number, Tile>();
  steps = 0;
  /** It stopped because its source gave no tile, or because it took too many tiles or steps. */
  isCutShort = false;
  readonly #source: TileSource;
  readonly #number = ++searches;
  readonly #open = new OpenList<Polygon>();
  /** The edges into tiles that it has not taken yet, by the shortest way over them. Null if it takes those at once. */
  readonly #seams: OpenList<readonly [Polygon, Edge]> | null;
  /** The polygons that are reached from the goal. Null once they are known to be connected to the start. */
  #flood: OpenList<Polygon> | null = new OpenList();
  #toX = 0.5;
  #toZ = 0.5;

  /**
   * `source` is asked once for each tile. With `takesNeighbours` it also takes the
   * tiles beside its way, which a walker may be pushed into.
   */
  constructor(source: TileSource, { takesNeighbours }: { readonly takesNeighbours: boolean }) {
    this.#seams = takesNeighbours ? null : new OpenList();
    this.#source = source;
  }

  /** Its source, noting what is taken. Use it to find the ends too. */
  readonly take: TileSource = (column, row) => {
    const key = squareKey(column, row);
    const known = this.tiles.get(key);
    if (known || this.isCutShort) return known ?? null;
    const tile = this.#source(column, row);
    if (tile) this.tiles.set(key, tile);
    this.isCutShort = !tile || this.tiles.size >= MOST_TILES;
    return tile;
  };

  /**
   * The corners of a way to one of the goals, with both ends, or null if there is none. If the search is cut short, they
   * lead to the nearest place that it reached. `towards` is the goal, or the middle of the goals.
   */
  run(start: Spot, goals: readonly Spot[], towards: { readonly x: number; readonly z: number }): Spot[] | null {
    this.#toX = towards.x;
    this.#toZ = towards.z;
    const straight = this.#distanceLeft(start.x, start.z);
    this.#reach(start.polygon, null, null, start.x, start.z, 0);
    for (const { polygon } of goals) {
      this.#addToFlood(polygon, start);
      for (let on: Polygon | null = polygon; on; on = on.wayOut) {
        on.wanted = this.#number;
        for (const { passage } of on.entrances) if (passage) passage.search = this.#number;
      }
    }
    let nearest = start.polygon;
    let flooded = 0;
    for (let polygon = this.#next(); polygon; polygon = this.#next()) {
      if (polygon.isClosed) continue;
      polygon.isClosed = true;
      const goal = polygon.wanted === this.#number && goals.find((each) => each.polygon === polygon);
      if (goal) return this.#corners(start, goal);
      if (polygon.estimate - polygon.cost < nearest.estimate - nearest.cost) nearest = polygon;
      this.#expand(polygon);
      if (this.#flood && polygon.estimate > straight * DETOUR.factor + DETOUR.metres) {
        // On the flat map, which has no end, a search for a goal that is shut in would never run out of polygons.
        for (; flooded < this.steps / FLOOD.every + this.tiles.size * FLOOD.perTile && this.#flood; flooded++) {
          if (this.#spreadFlood(start) || this.isCutShort) continue;
          if (!this.#hasFloodPassed(start.polygon)) return null;
          this.#flood = null;
        }
      }
      this.isCutShort ||= ++this.steps >= MOST_STEPS;
      if (!this.isCutShort) continue;
      const { enterX: x, enterZ: z } = nearest;
      return this.#corners(start, { polygon: nearest, x, y: nearest.heightAt(x, z), z });
    }
    return null;
  }

  #corners(start: Spot, end: Spot): Spot[] {
    return cornersTo((column, row) => this.tiles.get(squareKey(column, row)) ?? null, start, end);
  }

  #next(): Polygon | undefined {
    while (this.#seams && this.#seams.lowestKey < this.#open.lowestKey)
      this.#crossSeam(...(this.#seams.pop() as readonly [Polygon, Edge]));
    return this.#open.pop();
  }

  #expand(polygon: Polygon): void {
    const { tile, enterX, enterZ, cost } = polygon;
    for (const edge of polygon.exits) {
      if (edge.to) this.#cross(polygon, edge);
      else if (!this.#seams || this.tiles.has(squareKey((tile.column + edge.nx) | 0, (tile.row + edge.nz) | 0)))
        this.#crossSeam(polygon, edge);
      else {
        const share = this.#bestShare(polygon, edge);
        const [x, z] = [edge.ax + (edge.bx - edge.ax) * share, edge.az + (edge.bz - edge.az) * share];
        this.#seams.push([polygon, edge], cost + Math.hypot(x - enterX, z - enterZ) + this.#distanceLeft(x, z));
      }
    }
  }

  #crossSeam(from: Polygon, edge: Edge): void {
    for (const portal of from.portalsOf(edge, this.take) ?? []) this.#cross(from, portal);
  }

  /** Where along the edge the way to the goal is shortest. Its middle would give crooked ways over large polygons. */
  #bestShare({ enterX, enterZ }: Polygon, edge: Edge): number {
    const before = Math.abs(edge.beyond(enterX, enterZ));
    const after = Math.abs(edge.beyond(this.#toX, this.#toZ));
    const own = edge.shareAt(enterX, enterZ);
    const best = own + ((edge.shareAt(this.#toX, this.#toZ) - own) * before) / (before + after || 1);
    return Math.max(0, Math.min(1, best));
  }

  #cross(from: Polygon, portal: Edge): void {
    const to = portal.to as Polygon;
    if (to === from.parent || (to.wayOut === from && to.wanted !== this.#number)) return;
    if (to.search === this.#number && to.isClosed && !portal.passage) return;
    const { enterX, enterZ } = from;
    const { passage } = portal;
    if (passage && passage.search !== this.#number) {
      const exit = passage.portals[passage.portals.length - 1] as Edge;
      const entering = Math.sqrt(
        ((portal.ax + portal.bx) / 2 - enterX) ** 2 + ((portal.az + portal.bz) / 2 - enterZ) ** 2,
      );
      const cost = from.cost + entering + passage.length;
      this.#reach(exit.to as Polygon, from, portal, (exit.ax + exit.bx) / 2, (exit.az + exit.bz) / 2, cost);
      return;
    }
    const share = this.#bestShare(from, portal);
    const x = portal.ax + (portal.bx - portal.ax) * share;
    const z = portal.az + (portal.bz - portal.az) * share;
    this.#reach(to, from, portal, x, z, from.cost + Math.sqrt((x - enterX) ** 2 + (z - enterZ) ** 2));
  }

  #reach(polygon: Polygon, parent: Polygon | null, portal: Edge | null, x: number, z: number, cost: number): void {
    if (polygon.search === this.#number && polygon.isClosed) return;
    const estimate = cost + this.#distanceLeft(x, z);
    if (polygon.search === this.#number && polygon.estimate <= estimate) return;
    if (polygon.flood === this.#number) this.#flood = null;
    polygon.search = this.#number;
    polygon.isClosed = false;
    polygon.parent = parent;
    polygon.portal = portal;
    polygon.isPastPassage = portal?.passage ? portal.passage.search !== this.#number : false;
    polygon.enterX = x;
    polygon.enterZ = z;
    polygon.cost = cost;
    polygon.estimate = estimate;
    this.#open.push(polygon, estimate);
  }

  #distanceLeft(x: number, z: number): number {
    return Math.sqrt((this.#toX - x) ** 2 + (this.#toZ - z) ** 2);
  }

  /** Returns false if nothing more can be reached from the goal. */
  #spreadFlood(start: Spot): boolean {
    const polygon = this.#flood?.pop();
    for (const edge of polygon?.exits ?? []) {
      const to = edge.passage?.portals.at(-1)?.to ?? edge.to;
      if (to && to.wayOut !== polygon) this.#addToFlood(to, start);
      if (!edge.seam) continue;
      for (const portal of polygon?.portalsOf(edge, this.take) ?? []) this.#addToFlood(portal.to as Polygon, start);
    }
    return polygon !== undefined;
  }

  /** The flood skips dead ends and passages, so it may have gone by a polygon without entering it. */
  #hasFloodPassed(polygon: Polygon): boolean {
    if (polygon.flood === this.#number) return true;
    if (polygon.wayOut) return this.#hasFloodPassed(polygon.wayOut);
    return polygon.entrances.some(({ passage }) => passage?.portals.at(-1)?.to?.flood === this.#number);
  }

  #addToFlood(polygon: Polygon, start: Spot): void {
    if (polygon.flood === this.#number) return;
    polygon.flood = this.#number;
    if (polygon.search === this.#number) this.#flood = null;
    this.#flood?.push(polygon, (polygon.x - start.x) ** 2 + (polygon.z - start.z) ** 2);
  }
}
