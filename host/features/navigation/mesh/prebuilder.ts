import { TICKS_PER_SECOND } from "../../../../sdk/abi.ts";
import type { Vec3 } from "../../../../sdk/vectors.ts";
import { getOrCreate } from "../../../formats/multimap.ts";
import { squareKey } from "../../../physics/grid.ts";
import { HOST } from "../../../world/entity-table.ts";
import type { World } from "../../../world/world.ts";
import { tileOf } from "../../maps/readiness/tiling.ts";
import type { Navmesh } from "./navmesh.ts";
import { wholeWork, workFor } from "./tile.ts";
import { WorkBudget } from "./work-budget.ts";

/** In tiles: how far from a player the mesh is built ahead. */
const REACH = 3;
const MOST_TILES = 512;
/** In estimated microseconds, for all mods together, because they share the tiles. */
const WORK = { perTick: 2000, atStart: 300_000 } as const;

const SPAN = Array.from({ length: 2 * REACH + 1 }, (_, at) => at - REACH);
/** From a player's tile to those round it, nearest first. */
const OFFSETS = SPAN.flatMap((x) => SPAN.map((z) => [x, z] as const)).sort(
  (a, b) => Math.hypot(...a) - Math.hypot(...b),
);

type Wanted = readonly [column: number, row: number, size: number, mod: number];

/** `findPath` answers at once, so it cannot spread its tiles over ticks. This builds those round the players before it asks. */
export class Prebuilder {
  readonly #world: World;
  readonly #mesh: Navmesh;
  readonly #budget: WorkBudget;
  /** By mod: the sizes that it searches for. */
  readonly #sizes = new Map<number, Set<number>>();
  #queue: Iterator<Wanted> | undefined;

  constructor(world: World, mesh: Navmesh) {
    this.#world = world;
    this.#mesh = mesh;
    this.#budget = new WorkBudget(world, WORK.perTick);
  }

  get isIdle(): boolean {
    return this.#sizes.size === 0;
  }

  add(mod: number, size: number): void {
    getOrCreate(this.#sizes, mod, () => new Set()).add(size);
  }

  remove(mod: number): void {
    if (this.#sizes.delete(mod)) this.#queue = undefined;
  }

  /** Call before the first tick, when nobody waits for one. */
  start(): void {
    let work = 0;
    for (const [column, row, size] of this.#wanted()) {
      const tile = this.#mesh.prebuild(column, row, size);
      if (tile) work += wholeWork(tile);
      if (work >= WORK.atStart) return;
    }
  }

  tick(): void {
    const { tick, workload } = this.#world;
    if (tick % TICKS_PER_SECOND === 0 && !this.isIdle) this.#queue = this.#wanted();
    while (this.#budget.allows(HOST)) {
      const next = this.#queue?.next();
      if (!next || next.done) return;
      const [column, row, size, mod] = next.value;
      const tile = this.#mesh.prebuild(column, row, size);
      if (!tile) continue;
      this.#budget.use(HOST, wholeWork(tile));
      workload.add(mod, workFor(tile, mod));
      this.#mesh.chargeSolids(tile, mod);
    }
  }

  *#wanted(): Generator<Wanted> {
    const { players, map } = this.#world;
    const places: Vec3[] = [...players.present, ...map.spawns.slice(0, 1)].map(({ position }) => position);
    const payers = new Map([...this.#sizes].flatMap(([mod, sizes]) => [...sizes].map((size) => [size, mod] as const)));
    const seen = new Set<number>();
    for (const [across, down] of OFFSETS) {
      for (const [x, , z] of places) {
        const [column, row] = [tileOf(x) + across, tileOf(z) + down];
        if (seen.has(squareKey(column, row))) continue;
        if (seen.add(squareKey(column, row)).size * payers.size > MOST_TILES) return;
        for (const [size, mod] of payers) yield [column, row, size, mod];
      }
    }
  }
}
