import { ROTATION, TRANSFORM_SIZE } from "../../../sdk/abi.ts";
import { grown } from "../../physics/grown.ts";
import { advanceBaseline, BASELINE_SIZE, deltasBy, expected } from "../../wire/baseline.ts";
import { BitWriter, zigzag } from "../../wire/bits.ts";
import { angleOf, Turn, turnComponent, turnOf } from "../../wire/turn.ts";
import type { World } from "../../world/world.ts";
import type { Cell } from "./cell.ts";
import { Latest, type LatestMoves, Unsent } from "./latest-moves.ts";
import { ResidualCoder } from "./residual-coder.ts";
import type { Tally } from "./tally.ts";

/** More than any entry can take. */
const MOST_BITS = 320;
/** An entry with large residuals is four numbers: its index, and a residual for each axis. */
const LARGE_SIZE = 4;

/** Writes blocks of paced moves in the layout that wire/packet.ts describes. */
export class PacedMoveWriter {
  readonly #world: World;
  readonly #latest: LatestMoves;
  readonly #tally: Tally;
  readonly #out = new BitWriter();
  readonly #codes = new ResidualCoder();
  #large = new Int32Array(256 * LARGE_SIZE);

  constructor(world: World, latest: LatestMoves, tally: Tally) {
    this.#latest = latest;
    this.#tally = tally;
    this.#world = world;
  }

  /** Advances the baselines, and tallies each entry. The bytes are valid until the next block. */
  write(cell: Cell, indices: Int32Array): Uint8Array {
    const out = this.#out;
    const count = indices.length;
    if (count * LARGE_SIZE > this.#large.length) this.#large = grown(this.#large, count * LARGE_SIZE);
    out.begin((count + 1) * MOST_BITS);
    out.code(count, 4);
    const { largeCount, turns } = this.#writeSmall(cell, indices);
    if (largeCount > 0) this.#writeLarge(cell, count, largeCount);
    if (turns) this.#writeTurns(cell, indices);
    out.code(Turn.none, 0);
    return out.end();
  }

  /** Writes each entry's first part, which is all of it if its residuals are small. Collects the others in `#large`. */
  #writeSmall(cell: Cell, indices: Int32Array): { largeCount: number; turns: boolean } {
    const out = this.#out;
    const large = this.#large;
    const { members } = cell;
    const { rows: latest, baselines: rows } = this.#latest;
    const { tick } = this.#world;
    let end = 0;
    let unsent = 0;
    // Most blocks have one payer, so its bits are tallied together.
    let payer = 0;
    let paidBits = 0;
    for (let place = 0, last = -1; place < indices.length; place++) {
      const index = indices[place] as number;
      const at = (members[index] as number) * BASELINE_SIZE;
      const now = (members[index] as number) * Latest.size;
      const deltas = deltasBy(rows, at, tick);
      const x = latest[now] as number;
      const y = latest[now + 1] as number;
      const z = latest[now + 2] as number;
      const residualX = x - expected(rows, at, 0, deltas);
      const residualY = y - expected(rows, at, 1, deltas);
      const residualZ = z - expected(rows, at, 2, deltas);
      unsent |= this.#latest.unsent[members[index] as number] as number;
      // When no index is skipped, the code is a single 1 bit, which is written together with the next bits.
      const lead = index === last + 1 ? 1 : 0;
      if (lead === 0) out.code(index - last - 1, 0);
      last = index;
      if (residualX * residualX > 1 || residualY * residualY > 1 || residualZ * residualZ > 1) {
        out.bits((lead << 1) | 1, lead + 1);
        large[end++] = index;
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
      if (cell.payerOf(index) !== payer) {
        if (paidBits > 0) this.#tally.add(payer, paidBits);
        payer = cell.payerOf(index);
        paidBits = 0;
      }
      paidBits += lead + width;
    }
    if (paidBits > 0) this.#tally.add(payer, paidBits);
    return { largeCount: end / LARGE_SIZE, turns: (unsent & Unsent.turn) !== 0 };
  }

  #writeLarge(cell: Cell, count: number, largeCount: number): void {
    const out = this.#out;
    const large = this.#large;
    const { members } = cell;
    const { rows: latest, baselines: rows } = this.#latest;
    const codes = this.#codes;
    const end = largeCount * LARGE_SIZE;
    for (let at = 0; at < end; at += LARGE_SIZE) codes.count(large, at + 1);
    // The slower the pace, the less precision matters.
    codes.choose(out.bitLength, count, 33 - Math.clz32(cell.pace));
    const { orders, shifts } = codes;
    for (let axis = 0; axis < 3; axis++) out.bits(((orders[axis] as number) << 3) | (shifts[axis] as number), 7);
    for (let at = 0; at < end; at += LARGE_SIZE) {
      const before = out.bitLength;
      const row = (members[large[at] as number] as number) * BASELINE_SIZE;
      const now = (members[large[at] as number] as number) * Latest.size;
      const x = (latest[now] as number) + this.#writeResidual(large[at + 1] as number, 0);
      const y = (latest[now + 1] as number) + this.#writeResidual(large[at + 2] as number, 1);
      const z = (latest[now + 2] as number) + this.#writeResidual(large[at + 3] as number, 2);
      advanceBaseline(rows, row, this.#world.tick, x, y, z);
      this.#tally.add(cell.payerOf(large[at] as number), out.bitLength - before + 1);
    }
  }

  /** Returns the error that the peer will have in this axis. */
  #writeResidual(residual: number, axis: number): number {
    const shift = this.#codes.shifts[axis] as number;
    const units = (residual + ((1 << shift) >> 1)) >> shift;
    this.#out.code(zigzag(units), this.#codes.orders[axis] as number);
    return (units << shift) - residual;
  }

  #writeTurns(cell: Cell, indices: Int32Array): void {
    const out = this.#out;
    const { transforms } = this.#world.table;
    for (let place = 0, last = -1; place < indices.length; place++) {
      const index = indices[place] as number;
      if (!((this.#latest.unsent[cell.members[index] as number] as number) & Unsent.turn)) continue;
      const before = out.bitLength;
      const at = (cell.members[index] as number) * TRANSFORM_SIZE + ROTATION;
      const turn = turnOf(transforms, at);
      out.code(turn, 0);
      out.code(place - last - 1, 0);
      last = place;
      if (turn === Turn.upright) out.bits(angleOf(transforms, at), 16);
      if (turn === Turn.free) for (let part = 0; part < 4; part++) out.bits(turnComponent(transforms, at + part), 16);
      this.#tally.add(cell.payerOf(index), out.bitLength - before);
    }
  }
}

/** 0 is "0", 1 is "10", and -1 is "11". */
function smallCode(residual: number): number {
  return ((residual & 1) << 1) | (residual >>> 31);
}
