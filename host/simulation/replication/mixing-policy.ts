import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import { grown } from "../../physics/grown.ts";
import { HOST } from "../../world/entity-table.ts";
import type { World } from "../../world/world.ts";
import { type Cell, MIXED } from "./cell.ts";

/** A mod with more movers than this keeps them in cells of its own. */
const MOST_MIXED = 256;
/** A mover is mixed once its look has been unchanged for `join` ticks. Two changes within `stay` take it out again. */
const STEADY_TICKS = { join: 10 * TICKS_PER_SECOND, stay: TICKS_PER_SECOND } as const;

/**
 * Decides which movers share cells with other mods' movers. A moving cell costs about 9 bytes and some time in each send,
 * which is too much when a hundred mods have one or two movers each. Mixed cells are held back together, so they take
 * only cheap entities: a few movers of each mod, with no label, no changed parts and a look that seldom changes.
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
  countMovers(cells: readonly Cell[]): void {
    const apart = this.#apart.fill(0);
    for (const { payer, movers } of cells)
      if (payer !== MIXED && payer !== HOST) apart[payer] = (apart[payer] as number) + movers;
  }

  /** Counts an entity of the payer into a mixed cell, or out of one with -1. */
  count(payer: number, change: 1 | -1): void {
    this.#mixed[payer] = (this.#mixed[payer] as number) + change;
  }

  /** Whether the payer has few enough movers to mix them. */
  hasRoomFor(payer: number): boolean {
    if (payer === HOST) return false;
    const mixed = this.#mixed[payer] as number;
    return mixed < MOST_MIXED && mixed + (this.#apart[payer] as number) <= MOST_MIXED;
  }

  mayJoin(slot: number, payer: number): boolean {
    return this.hasRoomFor(payer) && this.#isPlain(slot, STEADY_TICKS.join);
  }

  /** Call when an entity's look, scale or parts have changed. Returns whether it may stay in a mixed cell. */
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
