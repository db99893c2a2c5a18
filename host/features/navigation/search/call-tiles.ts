import type { HostedMod } from "../../../sandbox/hosted-mod.ts";
import type { Navmesh } from "../mesh/navmesh.ts";
import type { Tile } from "../mesh/polygon.ts";
import { wholeWork, workFor } from "../mesh/tile.ts";

/**
 * The new tiles that one call may build: in estimated microseconds, and as a share of `call_ms`. The rest of that is for a slow
 * machine, on which the call must not be cut off. A start may build more.
 */
const MOST_WORK = { micros: 80_000, share: 1 / 3, timesAtStart: 8 } as const;

/** The tiles that the `findPath` queries of one call take. They count for nothing unless that call is committed. */
export class CallTiles {
  readonly mod: HostedMod;
  readonly mesh: Navmesh;
  readonly tick: number;
  /** The tiles that it has taken, with their sizes. */
  readonly taken = new Map<Tile, number>();
  #workLeft: number;
  /** The column, row and size of each tile that was not ready. */
  readonly #paidFor = new Set<string>();

  constructor(mod: HostedMod, mesh: Navmesh) {
    this.mod = mod;
    this.mesh = mesh;
    this.tick = mod.world.tick;
    const work = Math.min(MOST_WORK.micros, MOST_WORK.share * mod.limits.callMs * 1000);
    this.#workLeft = work * (mod.isStarting ? MOST_WORK.timesAtStart : 1);
  }

  /** Null if the tile would have to be built, and the call has built all that it may. */
  take(column: number, row: number, size: number): Tile | null {
    const { mod, mesh } = this;
    mod.queryQuota.checkTime();
    const key = mesh.isReady(column, row, size) ? null : `${column} ${row} ${size}`;
    const isNew = key !== null && !this.#paidFor.has(key);
    if (isNew && this.#workLeft <= 0) return null;
    const began = performance.now();
    const tile = mesh.tile(column, row, size);
    const work = workFor(tile, mod.index);
    const othersShare = 1 - work / wholeWork(tile);
    if (othersShare > 0) mod.host.nestedCalls.excuse((performance.now() - began) * othersShare);
    if (isNew) {
      this.#paidFor.add(key);
      this.#workLeft -= work;
    }
    this.taken.set(tile, size);
    return tile;
  }
}
