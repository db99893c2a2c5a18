import { ROTATION, TRANSFORM_SIZE } from "../../../sdk/abi.ts";
import { grown } from "../../physics/grown.ts";
import { advanceBaseline, deltasBy, expected } from "../../wire/baseline.ts";
import { BitWriter, zigzag } from "../../wire/bits.ts";
import { angleOf, Turn, turnComponent, turnOf } from "../../wire/turn.ts";
import type { World } from "../../world/world.ts";
import { MissCodes } from "./miss-codes.ts";
import { Owed, Row } from "./mover-rows.ts";
import type { Tally } from "./tally.ts";

/** More than any entry can take. */
const MOST_BITS = 320;
/** Where its row is, and its three misses. */
const SURPRISE_SIZE = 4;

interface Block {
  readonly rows: Int32Array;
  /** The slot of each row. */
  readonly slots: readonly number[];
  /** The rows to write, rising. Null is all of them, and then the block has no indices. */
  readonly indices: Int32Array | null;
  readonly coarsestGrain: number;
}

/** Writes blocks of moves in the layout that wire/packet.ts describes. */
export class MoveWriter {
  readonly #world: World;
  readonly #tally: Tally;
  readonly #out = new BitWriter();
  readonly #codes = new MissCodes();
  #surprises = new Int32Array(256 * SURPRISE_SIZE);

  constructor(world: World, tally: Tally) {
    this.#tally = tally;
    this.#world = world;
  }

  /** Advances the baselines, and tallies each entry. The bytes are good until the next block. */
  write(block: Block): Uint8Array {
    const out = this.#out;
    const count = (block.indices ?? block.slots).length;
    if (count * SURPRISE_SIZE > this.#surprises.length) this.#surprises = grown(this.#surprises, count * SURPRISE_SIZE);
    out.begin((count + 1) * MOST_BITS);
    if (block.indices) out.code(count, 4);
    const { surprised, turns } = this.#writeCalm(block, count);
    if (surprised > 0) this.#writeSurprises(block, count, surprised);
    if (turns) this.#writeTurns(block, count);
    out.code(Turn.none, 0);
    return out.end();
  }

  /** Writes each entry's first part, which is all of a calm one, and sets the others aside. */
  #writeCalm({ rows, indices }: Block, count: number): { surprised: number; turns: boolean } {
    const out = this.#out;
    const surprises = this.#surprises;
    const { tick } = this.#world;
    let end = 0;
    let owed = 0;
    // Most blocks have one payer, so its bits are tallied together.
    let payer = 0;
    let paidBits = 0;
    for (let place = 0, last = -1; place < count; place++) {
      const index = indices === null ? place : (indices[place] as number);
      const at = index * Row.size;
      const deltas = deltasBy(rows, at, tick);
      const x = rows[at + Row.now] as number;
      const y = rows[at + Row.now + 1] as number;
      const z = rows[at + Row.now + 2] as number;
      const missX = x - expected(rows, at, 0, deltas);
      const missY = y - expected(rows, at, 1, deltas);
      const missZ = z - expected(rows, at, 2, deltas);
      owed |= rows[at + Row.owed] as number;
      // No index skipped is a single 1, which goes out with what follows.
      const lead = indices !== null && index === last + 1 ? 1 : 0;
      if (indices !== null && lead === 0) out.code(index - last - 1, 0);
      last = index;
      if (missX * missX > 1 || missY * missY > 1 || missZ * missZ > 1) {
        out.bits((lead << 1) | 1, lead + 1);
        surprises[end++] = at;
        surprises[end++] = missX;
        surprises[end++] = missY;
        surprises[end++] = missZ;
        continue;
      }
      const widthZ = 1 + (missZ & 1);
      const widthYZ = 1 + (missY & 1) + widthZ;
      const width = 2 + (missX & 1) + widthYZ;
      out.bits((lead << width) | (calm(missX) << widthYZ) | (calm(missY) << widthZ) | calm(missZ), lead + width);
      advanceBaseline(rows, at, tick, x, y, z);
      if (rows[at + Row.payer] !== payer) {
        if (paidBits > 0) this.#tally.add(payer, paidBits);
        payer = rows[at + Row.payer] as number;
        paidBits = 0;
      }
      paidBits += lead + width;
    }
    if (paidBits > 0) this.#tally.add(payer, paidBits);
    return { surprised: end / SURPRISE_SIZE, turns: (owed & Owed.turn) !== 0 };
  }

  #writeSurprises({ rows, coarsestGrain }: Block, count: number, surprised: number): void {
    const out = this.#out;
    const surprises = this.#surprises;
    const codes = this.#codes;
    const end = surprised * SURPRISE_SIZE;
    for (let at = 0; at < end; at += SURPRISE_SIZE) codes.count(surprises, at + 1);
    codes.choose(out.bitLength, count, coarsestGrain);
    const { orders, grains } = codes;
    for (let axis = 0; axis < 3; axis++) out.bits(((orders[axis] as number) << 3) | (grains[axis] as number), 7);
    for (let at = 0; at < end; at += SURPRISE_SIZE) {
      const before = out.bitLength;
      const row = surprises[at] as number;
      const x = (rows[row + Row.now] as number) + this.#writeMiss(surprises[at + 1] as number, 0);
      const y = (rows[row + Row.now + 1] as number) + this.#writeMiss(surprises[at + 2] as number, 1);
      const z = (rows[row + Row.now + 2] as number) + this.#writeMiss(surprises[at + 3] as number, 2);
      advanceBaseline(rows, row, this.#world.tick, x, y, z);
      this.#tally.add(rows[row + Row.payer] as number, out.bitLength - before + 1);
    }
  }

  /** Returns how far off the peer will have it. */
  #writeMiss(miss: number, axis: number): number {
    const grain = this.#codes.grains[axis] as number;
    const units = (miss + ((1 << grain) >> 1)) >> grain;
    this.#out.code(zigzag(units), this.#codes.orders[axis] as number);
    return (units << grain) - miss;
  }

  #writeTurns({ rows, slots, indices }: Block, count: number): void {
    const out = this.#out;
    const { transforms } = this.#world.table;
    for (let place = 0, last = -1; place < count; place++) {
      const index = indices === null ? place : (indices[place] as number);
      if (!((rows[index * Row.size + Row.owed] as number) & Owed.turn)) continue;
      const before = out.bitLength;
      const at = (slots[index] as number) * TRANSFORM_SIZE + ROTATION;
      const turn = turnOf(transforms, at);
      out.code(turn, 0);
      out.code(place - last - 1, 0);
      last = place;
      if (turn === Turn.upright) out.bits(angleOf(transforms, at), 16);
      if (turn === Turn.free) for (let part = 0; part < 4; part++) out.bits(turnComponent(transforms, at + part), 16);
      this.#tally.add(rows[index * Row.size + Row.payer] as number, out.bitLength - before);
    }
  }
}

/** 0 is "0", 1 is "10", and -1 is "11". */
function calm(miss: number): number {
  return ((miss & 1) << 1) | (miss >>> 31);
}
