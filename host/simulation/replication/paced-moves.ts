import { ROTATION, TRANSFORM_SIZE } from "../../../sdk/abi.ts";
import { grown } from "../../physics/grown.ts";
import { advanceBaseline, BASELINE_SIZE, deltasBy, expectedWay } from "../../wire/baseline.ts";
import { BEND_BITS, bendBetween, bentX, bentZ } from "../../wire/bend.ts";
import { BitWriter, zigzag } from "../../wire/bits.ts";
import { angleOf, Turn, turnComponent, turnOf } from "../../wire/turn.ts";
import type { World } from "../../world/world.ts";
import type { Cell } from "./cell.ts";
import { Latest, type LatestMoves, Unsent } from "./latest-moves.ts";
import { ResidualCoder } from "./residual-coder.ts";
import type { Tally } from "./tally.ts";

/** More than any entry can take. */
const MOST_BITS = 320;
/** An entry is four numbers: a residual for each axis, and its bend or -1. */
const ENTRY_SIZE = 4;
/** A bend is worth its bits when it divides the product of the two level residuals by this. */
const BEND_GAIN = 5;

/** Writes blocks of paced moves in the layout that wire/packet.ts describes. */
export class PacedMoveWriter {
  readonly #world: World;
  readonly #latest: LatestMoves;
  readonly #tally: Tally;
  readonly #out = new BitWriter();
  readonly #codes = new ResidualCoder();
  #entries = new Int32Array(256 * ENTRY_SIZE);

  constructor(world: World, latest: LatestMoves, tally: Tally) {
    this.#latest = latest;
    this.#tally = tally;
    this.#world = world;
  }

  /** Advances the baselines, and tallies each entry. The bytes are valid until the next block. */
  write(cell: Cell, indices: Int32Array): Uint8Array {
    const out = this.#out;
    const codes = this.#codes;
    const count = indices.length;
    if (count * ENTRY_SIZE > this.#entries.length) this.#entries = grown(this.#entries, count * ENTRY_SIZE);
    // The slower the pace, the less precision matters.
    const maxShift = 33 - Math.clz32(cell.pace);
    let bends = 0;
    for (let place = 0; place < count; place++) {
      if (this.#predict(cell.members[indices[place] as number] as number, place * ENTRY_SIZE, 1 << (maxShift - 1)))
        bends++;
      codes.count(this.#entries, place * ENTRY_SIZE);
    }
    codes.choose(2 * count + BEND_BITS * bends, maxShift);

    out.begin((count + 1) * MOST_BITS);
    out.code(count, 4);
    for (let axis = 0; axis < 3; axis++)
      out.bits(((codes.orders[axis] as number) << 3) | (codes.shifts[axis] as number), 7);
    this.#writeEntries(cell, indices);
    this.#writeTurns(cell, indices);
    out.code(Turn.none, 0);
    return out.end();
  }

  /** Fills in the entry at `to`, and returns whether it has a bend. Residuals below `grain` cost about the same. */
  #predict(slot: number, to: number, grain: number): boolean {
    const { rows, baselines } = this.#latest;
    const entries = this.#entries;
    const at = slot * BASELINE_SIZE;
    const from = slot * Latest.size;
    const deltas = deltasBy(baselines, at, this.#world.tick);
    const wayX = expectedWay(baselines, at, 0, deltas);
    const wayZ = expectedWay(baselines, at, 2, deltas);
    const x = (rows[from] as number) - (baselines[at] as number);
    const y = (rows[from + 1] as number) - (baselines[at + 1] as number);
    const z = (rows[from + 2] as number) - (baselines[at + 2] as number);
    const bend = bendBetween(wayX, wayZ, x, z);
    const offX = x - bentX(wayX, wayZ, bend);
    const offZ = z - bentZ(wayX, wayZ, bend);
    const bentCost = BEND_GAIN * (Math.abs(offX) + grain) * (Math.abs(offZ) + grain);
    const isBent = bentCost < (Math.abs(x - wayX) + grain) * (Math.abs(z - wayZ) + grain);
    entries[to] = isBent ? offX : x - wayX;
    entries[to + 1] = y - expectedWay(baselines, at, 1, deltas);
    entries[to + 2] = isBent ? offZ : z - wayZ;
    entries[to + 3] = isBent ? bend : -1;
    return isBent;
  }

  #writeEntries(cell: Cell, indices: Int32Array): void {
    const out = this.#out;
    const entries = this.#entries;
    const { rows, baselines } = this.#latest;
    for (let place = 0, last = -1; place < indices.length; place++) {
      const index = indices[place] as number;
      const slot = cell.members[index] as number;
      const at = place * ENTRY_SIZE;
      const from = slot * Latest.size;
      const bend = entries[at + 3] as number;
      const before = out.bitLength;
      out.code(index - last - 1, 0);
      last = index;
      if (bend < 0) out.bits(0, 1);
      else out.bits((1 << BEND_BITS) | bend, 1 + BEND_BITS);
      const x = (rows[from] as number) + this.#writeResidual(entries[at] as number, 0);
      const y = (rows[from + 1] as number) + this.#writeResidual(entries[at + 1] as number, 1);
      const z = (rows[from + 2] as number) + this.#writeResidual(entries[at + 2] as number, 2);
      advanceBaseline(baselines, slot * BASELINE_SIZE, this.#world.tick, x, y, z);
      this.#tally.add(cell.payerOf(index), out.bitLength - before);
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
