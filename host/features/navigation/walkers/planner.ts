import { getOrCreate } from "../../../formats/multimap.ts";
import { CHARACTER } from "../../../physics/character-size.ts";
import type { World } from "../../../world/world.ts";
import type { Body } from "../mesh/body.ts";
import type { Navmesh } from "../mesh/navmesh.ts";
import type { Spot, TileSource } from "../mesh/polygon.ts";
import { radiusOf } from "../mesh/sizes.ts";
import { workFor } from "../mesh/tile.ts";
import { WorkBudget } from "../mesh/work-budget.ts";
import { spotAt } from "../search/find-path.ts";
import { Search } from "../search/search.ts";
import { spotsNear } from "../search/surface.ts";
import { canEnter } from "./entry.ts";
import type { Walker } from "./walker.ts";

/** In estimated microseconds: the searches and the new tiles of one mod's walkers in a tick. The rest wait their turn. */
const WORK_PER_TICK = 2000;
const SEARCH_COST = { base: 10, step: 0.3, entry: 30 } as const;
/** A walker that has waited this long for tiles starts along the part of its way that is known. */
const PATIENCE_TICKS = 30;
/** It gives up after this many parts of a way that bring it no nearer. */
const MOST_SETBACKS = 3;

/** Finds the walkers' ways, in turn and within each mod's budget. */
export class Planner {
  readonly #world: World;
  readonly #mesh: Navmesh;
  readonly #budget: WorkBudget;
  readonly #giveUp: (walker: Walker) => void;
  /** By mod, oldest first. */
  readonly #queues = new Map<number, Set<Walker>>();

  constructor(world: World, mesh: Navmesh, giveUp: (walker: Walker) => void) {
    this.#world = world;
    this.#mesh = mesh;
    this.#budget = new WorkBudget(world, WORK_PER_TICK);
    this.#giveUp = giveUp;
  }

  request(walker: Walker): void {
    if (walker.waitsSince !== null) return;
    walker.waitsSince = this.#world.tick;
    getOrCreate(this.#queues, walker.mod, () => new Set()).add(walker);
  }

  cancel(walker: Walker): void {
    walker.waitsSince = null;
    this.#queues.get(walker.mod)?.delete(walker);
  }

  tick(): void {
    for (const [mod, queue] of this.#queues) {
      if (this.#world.heldBack.has(mod)) continue;
      let left = queue.size;
      for (const walker of queue) {
        if (left-- === 0 || !this.#budget.allows(mod)) break;
        queue.delete(walker);
        if (this.#plan(walker)) walker.waitsSince = null;
        else queue.add(walker);
      }
      if (queue.size === 0) this.#queues.delete(mod);
    }
  }

  /** Returns false if the walker must try again later. */
  #plan(walker: Walker): boolean {
    const [world, mesh, budget] = [this.#world, this.#mesh, this.#budget];
    const { mod, size, body, goal } = walker;
    if (world.physics.map.isPending([body.x, 0, body.z])) return false;
    let isOutOfWork = false;
    const search = new Search(
      (column, row) => {
        const kept = mesh.keptTile(column, row, size);
        isOutOfWork = !kept && !budget.allows(mod);
        if (kept || isOutOfWork) return kept;
        const tile = mesh.keep(column, row, size, mod);
        if (tile) budget.charge(mod, workFor(tile, mod));
        return tile;
      },
      { takesNeighbours: true },
    );
    const start = this.#startOf(walker, search.take);
    const goals = this.#goalsOf(walker, search.take);
    const [only] = goals.length === 1 ? goals : [];
    const canRun = start && goals.length > 0 && !search.isCutShort;
    const corners = canRun ? search.run(start, goals, only ?? { x: goal[0], z: goal[2] }) : null;
    budget.charge(mod, SEARCH_COST.base + search.steps * SEARCH_COST.step);

    const waited = world.tick - (walker.waitsSince as number);
    const end = corners?.at(-1);
    const isComplete = end !== undefined && goals.includes(end);
    const isOffMesh = start !== null && !walker.polygon && (start.x !== body.x || start.z !== body.z);
    // The mesh lags a little. It may not know yet of a door that has opened, or that this walker is no longer a wall.
    const mayLag = () => waited < 2 || [...search.tiles.keys()].some((key) => mesh.squares.get(key)?.isStale);
    if ((!corners || isOffMesh) && waited < PATIENCE_TICKS && mayLag()) return false;
    const hasWay = walker.polygon !== null && walker.next < walker.corners.length;
    if (!isComplete && isOutOfWork && (!corners || hasWay || waited < PATIENCE_TICKS)) return false;
    if (!start || !corners || !end || (!isComplete && !isOutOfWork && !this.#getsNearer(walker, end))) {
      this.#giveUp(walker);
      return true;
    }
    Object.assign(walker, { polygon: start.polygon, x: start.x, z: start.z, corners, next: 1, isComplete });
    walker.plannedFor = goal;
    walker.plannedAt = world.tick;
    walker.tiles = [...search.tiles.values()];
    walker.meshVersion = mesh.version;
    return isComplete || !isOutOfWork;
  }

  /** Judges a part of a way, once the walker has come to the end of the last. */
  #getsNearer(walker: Walker, end: Spot): boolean {
    if (walker.next < walker.corners.length) return true;
    const [x, , z] = walker.goal;
    const distance = Math.hypot(end.x - x, end.z - z);
    walker.setbacks = distance < walker.nearest - 1 ? 0 : walker.setbacks + 1;
    walker.nearest = Math.min(walker.nearest, distance);
    return walker.setbacks < MOST_SETBACKS;
  }

  #startOf({ polygon, x, z, body, size, mod }: Walker, tiles: TileSource): Spot | null {
    if (!polygon || polygon.tile.isDropped) {
      return spotAt(this.#world, tiles, [body.x, body.feet, body.z], size, (spot) => {
        this.#budget.charge(mod, SEARCH_COST.entry);
        return canEnter(this.#world, this.#mesh.obstacles, body, spot);
      });
    }
    tiles(polygon.tile.column, polygon.tile.row);
    return { polygon, x, y: body.feet, z };
  }

  #goalsOf({ target, goal, size }: Walker, tiles: TileSource): Spot[] {
    if (target && this.#mesh.obstacles.isInMesh(target.slot)) return spotsBeside(target, radiusOf(size), tiles);
    const spot = spotAt(this.#world, tiles, goal, size);
    return spot ? [spot] : [];
  }
}

/** A solid is a hole in the mesh, and any side of it will do. */
function spotsBeside(solid: Body, radius: number, tiles: TileSource): Spot[] {
  const reach = radius + 0.5;
  return spotsNear(tiles, solid.x, solid.z, solid.reach + reach).filter(
    ({ x, y, z }) =>
      solid.gapTo(x, z) <= reach && y > solid.feet - CHARACTER.height && y < solid.top + CHARACTER.stepHeight,
  );
}
