import { ROTATION, TRANSFORM_SIZE } from "../../../sdk/abi.ts";
import { grown } from "../../physics/grown.ts";
import { advanceBaseline, deltasBy, expected } from "../../wire/baseline.ts";
import { BitWriter, zigzag } from "../../wire/bits.ts";
import { angleOf, Turn, turnComponent, turnOf } from "../../wire/turn.ts";
import type { World } from "../../world/world.ts";
import { MoverRow, Unsent } from "./mover-rows.ts";
import { ResidualCoder } from "./residual-coder.ts";
import type { Tally } from "./tally.ts";

/** More than any entry can take. */
const MOST_BITS = 320;
/** An entry with large residuals is four numbers: its row's offset, and a residual for each axis. */
const LARGE_SIZE = 4;

interface Block {
  readonly rows: Int32Array;
  /** The slot of each row. */
  readonly slots: readonly number[];
  /** The rows to write, ascending. Null is all of them, and then the block has no indices. */
  readonly indices: Int32Array | null;
  readonly maxShift: number;
}

/** Writes blocks of moves in the layout that wire/packet.ts describes. */
export class MoveWriter {
  readonly #world: World;
  readonly #tally: Tally;
  readonly #out = new BitWriter();
  readonly #codes = new ResidualCoder();
  #large = new Int32Array(256 * LARGE_SIZE);

  constructor(world: World, tally: Tally) {
    this.#tally = tally;
    this.#world = world;
  }

  /** Advances the baselines, and tallies each entry. The bytes are valid until the next block. */
  write(block: Block): Uint8Array {
    const out = this.#out;
    const count = (block.indices ?? block.slots).length;
    if (count * LARGE_SIZE > this.#large.length) this.#large = grown(this.#large, count * LARGE_SIZE);
    out.begin((count + 1) * MOST_BITS);
    if (block.indices) out.code(count, 4);
    const { largeCount, turns } = this.#writeSmall(block, count);
    if (largeCount > 0) this.#writeLarge(block, count, largeCount);
    if (turns) this.#writeTurns(block, count);
    out.code(Turn.none, 0);
    return out.end();
  }

  /** Writes each entry's first part, which is all of it if its residuals are small. Collects the others in `#large`. */
  #writeSmall({ rows, indices }: Block, count: number): { largeCount: number; turns: boolean } {
    const out = this.#out;
    const large = this.#large;
    const { tick } = this.#world;
    let end = 0;
    let unsent = 0;
    // Most blocks have one payer, so its bits are tallied together.
    let payer = 0;
    let paidBits = 0;
    for (let place = 0, last = -1; place < count; place++) {
      const index = indices === null ? place : (indices[place] as number);
      const at = index * MoverRow.size;
      const deltas = deltasBy(rows, at, tick);
      const x = rows[at + MoverRow.now] as number;
      const y = rows[at + MoverRow.now + 1] as number;
      const z = rows[at + MoverRow.now + 2] as number;
      const residualX = x - expected(rows, at, 0, deltas);
      const residualY = y - expected(rows, at, 1, deltas);
      const residualZ = z - expected(rows, at, 2, deltas);
      unsent |= rows[at + MoverRow.unsent] as number;
      // When no index is skipped, the code is a single 1 bit, which is written together with the next bits.
      const lead = indices !== null && index === last + 1 ? 1 : 0;
      if (indices !== null && lead === 0) out.code(index - last - 1, 0);
      last = index;
      if (residualX * residualX > 1 || residualY * residualY > 1 || residualZ * residualZ > 1) {
        out.bits((lead << 1) | 1, lead + 1);
        large[end++] = at;
        large[end++] = residualX;
        large[end++] = residualY;
        large[end++] = residualZ;
        continue;
      }
      const widthZ = 1 + (residualZ & 1);
      const widthYZ = 1 + (residualY & 1) + widthZ;
      const width = 2 + (residualX & 1) + widthYZ;
      out.bits(
        (lead << width) | (smallCode(residualX) << widthYZ) | (smallCode(residualY) << widthZ) | smallCode(residualZ),
        lead + width,
      );
      advanceBaseline(rows, at, tick, x, y, z);
      if (rows[at + MoverRow.payer] !== payer) {
        if (paidBits > 0) this.#tally.add(payer, paidBits);
        payer = rows[at + MoverRow.payer] as number;
        paidBits = 0;
      }
      paidBits += lead + width;
    }
    if (paidBits > 0) this.#tally.add(payer, paidBits);
    return { largeCount: end / LARGE_SIZE, turns: (unsent & Unsent.turn) !== 0 };
  }

  #writeLarge({ rows, maxShift }: Block, count: number, largeCount: number): void {
    const out = this.#out;
    const large = this.#large;
    const codes = this.#codes;
    const end = largeCount * LARGE_SIZE;
    for (let at = 0; at < end; at += LARGE_SIZE) codes.count(large, at + 1);
    codes.choose(out.bitLength, count, maxShift);
    const { orders, shifts } = codes;
    for (let axis = 0; axis < 3; axis++) out.bits(((orders[axis] as number) << 3) | (shifts[axis] as number), 7);
    for (let at = 0; at < end; at += LARGE_SIZE) {
      const before = out.bitLength;
      const row = large[at] as number;
      const x = (rows[row + MoverRow.now] as number) + this.#writeResidual(large[at + 1] as number, 0);
      const y = (rows[row + MoverRow.now + 1] as number) + this.#writeResidual(large[at + 2] as number, 1);
      const z = (rows[row + MoverRow.now + 2] as number) + this.#writeResidual(large[at + 3] as number, 2);
      advanceBaseline(rows, row, this.#world.tick, x, y, z);
      this.#tally.add(rows[row + MoverRow.payer] as number, out.bitLength - before + 1);
    }
  }

  /** Returns the error that the peer will have in this axis. */
  #writeResidual(residual: number, axis: number): number {
    const shift = this.#codes.shifts[axis] as number;
    const units = (residual + ((1 << shift) >> 1)) >> shift;
    this.#out.code(zigzag(units), this.#codes.orders[axis] as number);
    return (units << shift) - residual;
  }

  #writeTurns({ rows, slots, indices }: Block, count: number): void {
    const out = this.#out;
    const { transforms } = this.#world.table;
    for (let place = 0, last = -1; place < count; place++) {
      const index = indices === null ? place : (indices[place] as number);
      if (!((rows[index * MoverRow.size + MoverRow.unsent] as number) & Unsent.turn)) continue;
      const before = out.bitLength;
      const at = (slots[index] as number) * TRANSFORM_SIZE + ROTATION;
      const turn = turnOf(transforms, at);
      out.code(turn, 0);
      out.code(place - last - 1, 0);
      last = place;
      if (turn === Turn.upright) out.bits(angleOf(transforms, at), 16);
      if (turn === Turn.free) for (let part = 0; part < 4; part++) out.bits(turnComponent(transforms, at + part), 16);
      this.#tally.add(rows[index * MoverRow.size + MoverRow.payer] as number, out.bitLength - before);
    }
  }
}

/** 0 is "0", 1 is "10", and -1 is "11". */
function smallCode(residual: number): number {
  return ((residual & 1) << 1) | (residual >>> 31);
}
