import { addTo, getOrCreate } from "../../../formats/multimap.ts";
import { CHARACTER } from "../../../physics/character-size.ts";
import type { World } from "../../../world/world.ts";
import { Body } from "../mesh/body.ts";
import { keysOf, squaresNear } from "../mesh/squares.ts";
import { isInWay, LOOK_AHEAD } from "./steering.ts";
import type { Walker } from "./walker.ts";

/** A walker looks at no more than this many others in a cell, which bounds the cost of a pile. */
const MOST_IN_CELL = 16;
/** Each walker's list of neighbours is made once in this many ticks. `LOOK_AHEAD` is the room for their moves in between. */
const LIST_TICKS = 3;
const NONE: readonly Body[] = [];

/** Where the walkers, the players and the walkers' targets are in this tick. */
export class Neighbours {
  readonly #world: World;
  /** A hash table of the cells of a grid. Each holds its first walker, which leads to the next. */
  #cells: (Walker | null)[] = [];
  #cellMetres = 1;
  /** By uid or by player's id. Null for one that is gone. */
  readonly #targets = new Map<number | string, Body | null>();
  readonly #players = new Map<number, Body[]>();

  constructor(world: World) {
    this.#world = world;
  }

  /** Call at the start of each tick. */
  update(walkers: ReadonlyMap<number, Walker>): void {
    if (this.#world.tick % LIST_TICKS === 0) {
      this.#fillGrid(walkers);
      for (const walker of walkers.values()) this.#listNear(walker);
    }
    this.#targets.clear();
    this.#players.clear();
    for (const { id, position } of this.#world.players.present) {
      const [x, y, z] = position;
      const body = new Body().setCircle(x, y, z, CHARACTER.radius, CHARACTER.height);
      this.#targets.set(id, body);
      for (const key of keysOf(squaresNear([x, z, x, z]))) addTo(this.#players, key, body);
    }
  }

  /** The body of an entity or a player, or null if it is gone. */
  target(key: number | string): Body | null {
    return getOrCreate(this.#targets, key, () => {
      const slot = typeof key === "number" ? this.#world.table.liveSlotOf(key) : undefined;
      return slot === undefined ? null : new Body().follow(this.#world, slot, false);
    });
  }

  playersIn(square: number): readonly Body[] {
    return this.#players.get(square) ?? NONE;
  }

  #fillGrid(walkers: ReadonlyMap<number, Walker>): void {
    let widest = 0;
    for (const { body } of walkers.values()) widest = Math.max(widest, body.rim);
    this.#cellMetres = 2 * widest + LOOK_AHEAD;
    const length = 2 ** Math.ceil(Math.log2(4 * walkers.size + 64));
    if (this.#cells.length !== length) this.#cells = new Array(length);
    this.#cells.fill(null);
    for (const walker of walkers.values()) {
      const cell = this.#cellAt(
        Math.floor(walker.body.x / this.#cellMetres),
        Math.floor(walker.body.z / this.#cellMetres),
      );
      walker.nextInCell = this.#cells[cell] ?? null;
      this.#cells[cell] = walker;
    }
  }

  #listNear(walker: Walker): void {
    const { body, near } = walker;
    let count = 0;
    const across = Math.floor(body.x / this.#cellMetres);
    const down = Math.floor(body.z / this.#cellMetres);
    for (let row = down - 1; row <= down + 1; row++) {
      for (let column = across - 1; column <= across + 1; column++) {
        let other = this.#cells[this.#cellAt(column, row)];
        for (let seen = 0; other && seen < MOST_IN_CELL; seen++, other = other.nextInCell)
          if (other !== walker && isInWay(this.#world.table, body, other.body)) near[count++] = other;
      }
    }
    near.length = count;
  }

  /** No two cells that adjoin share a place in the table. */
  #cellAt(column: number, row: number): number {
    return (column + Math.imul(row, 0x9e3779b1)) & (this.#cells.length - 1);
  }
}
