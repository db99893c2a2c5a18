import { squareKey } from "../../physics/grid.ts";
import { grown } from "../../physics/grown.ts";
import { BASELINE_SIZE } from "../../wire/baseline.ts";
import type { ByteWriter } from "../../wire/bytes.ts";
import { MoveCode } from "../../wire/move-codes.ts";
import { Section, STEPS_PER_METRE } from "../../wire/packet.ts";
import { Change } from "../../world/changes.ts";
import { type Cell, type CellViewer, gridIndex, STRAY_METRES } from "./cell.ts";
import type { SendContext } from "./context.ts";
import { writeMove, writeTurn } from "./exact-moves.ts";
import { Latest, Unsent } from "./latest-moves.ts";

/** Horizontal distances. Movers and players this near to a peer are in every send, whatever their cell's pace. */
const NEAR_METRES = { mover: 20, player: 48 } as const;
/** A peer's predicted position is ahead of the host's by about this much. */
const MARGIN_METRES = 0.5;

const { size: SIZE, near: NEAR } = Latest;
/** A listed mover has a row with its own baseline, and then its payer. */
const PAYER = BASELINE_SIZE;
const ROW_SIZE = PAYER + 1;
const TURN = Unsent.turn;

/** The movers near one peer whose cells skip this send. They are encoded for that peer alone. */
export class NearList {
  readonly #viewer: CellViewer;
  readonly #context: SendContext;
  readonly #slots: number[] = [];
  /** A row for each place in `#slots`. */
  #rows = new Int32Array(0);

  constructor(viewer: CellViewer, context: SendContext) {
    this.#viewer = viewer;
    this.#context = context;
  }

  forget(): void {
    this.#slots.length = 0;
  }

  /** The cells that the peer follows that can have a mover near the player. */
  cellsAround(): Cell[] {
    const { viewpoint } = this.#viewer.player;
    const x = viewpoint[0];
    const z = viewpoint[2];
    const reach = NEAR_METRES.mover + MARGIN_METRES + STRAY_METRES;
    // Asking a cell for its viewers is a cache miss, and a peer that waits for no cell follows all that is in view.
    const followsAll =
      this.#viewer.inSync && this.#viewer.waiting.size === 0 && this.#context.info.viewDistance >= reach;
    const cells: Cell[] = [];
    for (let column = gridIndex(x - reach); column <= gridIndex(x + reach); column++) {
      for (let row = gridIndex(z - reach); row <= gridIndex(z + reach); row++) {
        const area = this.#context.grid.find(squareKey(column, row));
        if (!area || area.distanceTo(x, z) > reach) continue;
        for (const cell of area.movingCells) if (followsAll || cell.viewers.has(this.#viewer)) cells.push(cell);
      }
    }
    return cells;
  }

  /** Call after the peer's cells have been written. */
  write(out: ByteWriter): void {
    const { placement, latest } = this.#context;
    if (placement.busyCells.size + this.#slots.length === 0) return;
    const round = latest.nextRound();
    const count = this.#find(round);
    if (count + this.#slots.length === 0) return;
    out.u8(Section.near);
    this.#writeListed(out, round);
    this.#writeNew(out, round, count);
    out.u8(0);
  }

  /** Finds the near movers, marks their rows with the round, and returns their count. */
  #find(round: number): number {
    const { world, placement, latest, nearSearch } = this.#context;
    const { rows } = latest;
    const { viewpoint } = this.#viewer.player;
    const x = viewpoint[0] * STEPS_PER_METRE;
    const z = viewpoint[2] * STEPS_PER_METRE;
    const reach = (NEAR_METRES.mover + MARGIN_METRES) * STEPS_PER_METRE;
    let count = 0;
    for (const cell of this.cellsAround()) count = nearSearch.collect(nearSearch.moversOf(cell), x, z, reach, count);
    const bodies = nearSearch.bodiesOf(world.players.present);
    const end = nearSearch.collect(bodies, x, z, NEAR_METRES.player * STEPS_PER_METRE, count);
    const { found } = nearSearch;
    for (let place = 0; place < count; place++) rows[(found[place] as number) * SIZE + NEAR] = round;
    for (let place = count; place < end; place++) {
      const slot = found[place] as number;
      if (rows[slot * SIZE + NEAR] === round || !placement.cells[slot]?.viewers.has(this.#viewer)) continue;
      rows[slot * SIZE + NEAR] = round;
      found[count++] = slot;
    }
    return count;
  }

  /** Writes a move for each listed mover that is still near, and clears its mark. Removes the others. */
  #writeListed(out: ByteWriter, round: number): void {
    const { world, placement, encoder } = this.#context;
    const { tick } = world;
    const { pending } = placement;
    const { tally } = encoder;
    const { rows: latest, unsent } = this.#context.latest;
    const hasSpawns = (pending.kinds & Change.spawned) !== 0;
    const slots = this.#slots;
    const rows = this.#rows;
    for (let place = 0; place < slots.length; ) {
      const slot = slots[place] as number;
      const from = slot * SIZE;
      const payer = rows[place * ROW_SIZE + PAYER] as number;
      const before = out.length;
      // A spawned entity is a different one, in a slot that has been reused.
      if (latest[from + NEAR] !== round || (hasSpawns && pending.of(slot) & Change.spawned)) {
        out.u8(MoveCode.leave);
        const last = slots.pop() as number;
        if (place < slots.length) slots[place] = last;
        copy(rows, slots.length * ROW_SIZE, rows, place * ROW_SIZE, ROW_SIZE);
      } else {
        latest[from + NEAR] = 0;
        if ((unsent[slot] as number) & TURN && pending.of(slot) & Change.rotation)
          writeTurn(out, world.table.transforms, slot);
        writeMove(out, tick, rows, place++ * ROW_SIZE, latest, from);
      }
      tally.add(payer, 8 * (out.length - before));
    }
  }

  /** Adds the found movers that are still marked. Each starts from the baseline that its cell has. */
  #writeNew(out: ByteWriter, round: number, count: number): void {
    const { world, latest, placement, encoder, nearSearch } = this.#context;
    if (this.#rows.length < count * ROW_SIZE) this.#rows = grown(this.#rows, count * ROW_SIZE);
    for (let place = 0; place < count && this.#slots.length < count; place++) {
      const slot = nearSearch.found[place] as number;
      if (latest.rows[slot * SIZE + NEAR] !== round) continue;
      const payer = (placement.cells[slot] as Cell).payerOf(placement.indices[slot] as number);
      const there = this.#slots.push(slot) - 1;
      const before = out.length;
      copy(latest.baselines, slot * BASELINE_SIZE, this.#rows, there * ROW_SIZE, BASELINE_SIZE);
      this.#rows[there * ROW_SIZE + PAYER] = payer;
      out.varint(world.table.uid(slot));
      if ((latest.unsent[slot] as number) & TURN) writeTurn(out, world.table.transforms, slot);
      writeMove(out, world.tick, this.#rows, there * ROW_SIZE, latest.rows, slot * SIZE);
      encoder.tally.add(payer, 8 * (out.length - before));
    }
  }
}

// A plain loop: for so few numbers it is quicker than `set` or `copyWithin`.
function copy(source: Int32Array, from: number, target: Int32Array, to: number, count: number): void {
  for (let part = 0; part < count; part++) target[to + part] = source[from + part] as number;
}
