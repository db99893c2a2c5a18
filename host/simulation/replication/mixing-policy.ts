import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import { grown } from "../../physics/grown.ts";
import { HOST } from "../../world/entity-table.ts";
import type { World } from "../../world/world.ts";
import { type Cell, MIXED } from "./cell.ts";

/** A mod with more movers than this keeps them in cells of its own. */
const MOST_MIXED = 256;
/** A mover is mixed only once its look has lasted `join`, and is taken out when one has not lasted `stay`. */
const STEADY_TICKS = { join: 10 * TICKS_PER_SECOND, stay: TICKS_PER_SECOND } as const;

/**
 * Decides which movers share cells with those of other mods. A cell costs about 9 bytes and some time in each send that it
 * moves in, which is too much for one or two movers each of a hundred mods. Mixed cells give way together, so they take
 * only what cannot come to much: a few movers of each mod, with no label, no changed parts and a look that seldom changes.
 */
export class MixingPolicy {
  readonly #world: World;
  /** Both are by mod: its members of mixed cells, and the movers in its own cells in the latest send. */
  readonly #mixed: Int32Array;
  readonly #apart: Int32Array;
  /** By slot: the tick when its look last changed, or 0. */
  #changedAt = new Float64Array(256);

  constructor(world: World, mods: number) {
    this.#world = world;
    this.#mixed = new Int32Array(mods);
    this.#apart = new Int32Array(mods);
  }

  /** Call once a send, when the cells know what has moved. */
  countMovers(cells: Iterable<Cell>): void {
    const apart = this.#apart.fill(0);
    for (const { payer, moving } of cells)
      if (payer !== MIXED && payer !== HOST) apart[payer] = (apart[payer] as number) + moving.length;
  }

  /** One of the payer's entities has come into a mixed cell, or with -1 has left one. */
  count(payer: number, change: 1 | -1): void {
    this.#mixed[payer] = (this.#mixed[payer] as number) + change;
  }

  /** Whether its movers are few enough. */
  hasRoomFor(payer: number): boolean {
    if (payer === HOST) return false;
    const mixed = this.#mixed[payer] as number;
    return mixed < MOST_MIXED && mixed + (this.#apart[payer] as number) <= MOST_MIXED;
  }

  mayJoin(slot: number, payer: number): boolean {
    return this.hasRoomFor(payer) && this.#isPlain(slot, STEADY_TICKS.join);
  }

  /** Its look, scale or parts have changed. Gives whether it could stay in a mixed cell. */
  noteChange(slot: number): boolean {
    const mayStay = this.#isPlain(slot, STEADY_TICKS.stay);
    if (slot >= this.#changedAt.length) this.#changedAt = grown(this.#changedAt, slot + 1);
    this.#changedAt[slot] = this.#world.tick;
    return mayStay;
  }

  #isPlain(slot: number, steadyTicks: number): boolean {
    const { table, tick } = this.#world;
    const changedAt = this.#changedAt[slot];
    return (!changedAt || tick - changedAt >= steadyTicks) && !table.parts[slot] && table.read(slot).label === "";
  }
}
