import type { HostedMod } from "../../../sandbox/hosted-mod.ts";
import type { Navmesh } from "../mesh/navmesh.ts";
import type { Tile } from "../mesh/polygon.ts";
import { wholeWork, workFor } from "../mesh/tile.ts";

/** In estimated microseconds: the new tiles that one call may build. That is about half of the default `call_ms`. */
const MOST_WORK = { call: 120_000, start: 480_000 } as const;

/** The tiles that the `findPath` queries of one call take. They count for nothing unless that call is committed. */
export class CallTiles {
  readonly mod: HostedMod;
  readonly mesh: Navmesh;
  readonly tick: number;
  /** With their sizes. */
  readonly taken = new Map<Tile, number>();
  #workLeft: number;
  /** The tiles that it has paid for, by column, row and size. */
  readonly #built = new Set<string>();

  constructor(mod: HostedMod, mesh: Navmesh) {
    this.mod = mod;
    this.mesh = mesh;
    this.tick = mod.world.tick;
    this.#workLeft = mod.isStarting ? MOST_WORK.start : MOST_WORK.call;
  }

  /** Null if the tile would have to be built, and the call has built all that it may. */
  take(column: number, row: number, size: number): Tile | null {
    const { mod, mesh } = this;
    mod.queryQuota.checkTime();
    const key = mesh.isReady(column, row, size) ? null : `${column} ${row} ${size}`;
    const isNew = key !== null && !this.#built.has(key);
    if (isNew && this.#workLeft <= 0) return null;
    const began = performance.now();
    const tile = mesh.tile(column, row, size);
    const work = workFor(tile, mod.index);
    const othersShare = 1 - work / wholeWork(tile);
    if (othersShare > 0) mod.host.nestedCalls.excuse((performance.now() - began) * othersShare);
    if (isNew) {
      this.#built.add(key);
      this.#workLeft -= work;
    }
    this.taken.set(tile, size);
    return tile;
  }
}
