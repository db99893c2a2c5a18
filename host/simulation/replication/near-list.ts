import { squareKey } from "../../physics/grid.ts";
import { grown } from "../../physics/grown.ts";
import type { ByteWriter } from "../../wire/bytes.ts";
import { Section, STEPS_PER_METRE } from "../../wire/packet.ts";
import { Change } from "../../world/changes.ts";
import { type Cell, type CellViewer, gridIndex } from "./cell.ts";
import type { SendContext } from "./context.ts";
import { copyRow, MoverRow, Unsent } from "./mover-rows.ts";
import { STRAY_METRES } from "./placement.ts";

/** Horizontal distances. Movers and players this near to a peer are in every send, whatever their cell's pace. */
const NEAR_METRES = { mover: 20, player: 48 } as const;
/** A peer's predicted position is ahead of the host's by about this much. */
const MARGIN_METRES = 0.5;

/** The movers near one peer whose cells skip this send. They are encoded for that peer alone. */
export class NearList {
  readonly #viewer: CellViewer;
  readonly #context: SendContext;
  readonly #slots: number[] = [];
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
    const [x, , z] = this.#viewer.player.viewpoint;
    const reach = NEAR_METRES.mover + MARGIN_METRES + STRAY_METRES;
    const cells: Cell[] = [];
    for (let column = gridIndex(x - reach); column <= gridIndex(x + reach); column++) {
      for (let row = gridIndex(z - reach); row <= gridIndex(z + reach); row++) {
        const area = this.#context.grid.find(squareKey(column, row));
        if (!area || area.distanceTo(x, z) > reach) continue;
        for (const cell of area.cells) if (cell.moving.length > 0 && cell.viewers.has(this.#viewer)) cells.push(cell);
      }
    }
    return cells;
  }

  /** Call after the peer's cells have been written. */
  write(out: ByteWriter): void {
    const slots = this.#slots;
    if (this.#context.placement.busyCells.size + slots.length === 0) return;
    const found = this.#find();
    if (found.length + slots.length === 0) return;
    out.u8(Section.near);
    this.#removeGone(out);
    this.#appendNew(out, found);
    out.sized(this.#context.encoder.moves.write({ rows: this.#rows, slots, indices: null, maxShift: 0 }));
  }

  #find(): number[] {
    const { world, placement, nearSlots } = this.#context;
    const [x, , z] = this.#viewer.player.viewpoint;
    const found: number[] = [];
    nearSlots.clear(world.table.uids.length);
    for (const cell of this.cellsAround()) collectNear(cell, x * STEPS_PER_METRE, z * STEPS_PER_METRE, found);
    for (const slot of found) nearSlots.add(slot);
    for (const { entity: slot, position } of world.players.present) {
      if ((position[0] - x) ** 2 + (position[2] - z) ** 2 > NEAR_METRES.player ** 2 || nearSlots.has(slot)) continue;
      const cell = placement.cells[slot];
      if (!cell?.viewers.has(this.#viewer) || cell.unsentOf(placement.indices[slot] as number) === 0) continue;
      nearSlots.add(slot);
      found.push(slot);
    }
    return found;
  }

  /** Removes the movers that are no longer near, and updates the positions of the others. */
  #removeGone(out: ByteWriter): void {
    const { nearSlots, placement, encoder } = this.#context;
    const { cells, indices, pending } = placement;
    const slots = this.#slots;
    const rows = this.#rows;
    let kept = 0;
    for (let place = 0, last = -1; place < slots.length; place++) {
      const slot = slots[place] as number;
      const changes = pending.of(slot);
      // A spawned entity is a different one, in a slot that has been reused.
      if (!nearSlots.has(slot) || changes & Change.spawned) {
        out.varint(place - last);
        encoder.tally.add(rows[place * MoverRow.size + MoverRow.payer] as number, 8);
        last = place;
        continue;
      }
      nearSlots.delete(slot);
      if (kept < place) {
        slots[kept] = slot;
        copyRow(rows, place, rows, kept);
      }
      const from = (indices[slot] as number) * MoverRow.size + MoverRow.now;
      const theirs = (cells[slot] as Cell).rows;
      for (let axis = 0; axis < 3; axis++)
        rows[kept * MoverRow.size + MoverRow.now + axis] = theirs[from + axis] as number;
      rows[kept * MoverRow.size + MoverRow.unsent] = changes & Change.rotation ? Unsent.turn : 0;
      kept++;
    }
    slots.length = kept;
    out.u8(0);
  }

  /** Adds the new movers. Each starts from the baseline and the unsent bits that its cell has. */
  #appendNew(out: ByteWriter, found: readonly number[]): void {
    const { world, nearSlots, placement, encoder } = this.#context;
    if (this.#rows.length < found.length * MoverRow.size) this.#rows = grown(this.#rows, found.length * MoverRow.size);
    for (const slot of found) {
      if (!nearSlots.has(slot)) continue;
      const cell = placement.cells[slot] as Cell;
      const before = out.length;
      copyRow(cell.rows, placement.indices[slot] as number, this.#rows, this.#slots.length);
      this.#slots.push(slot);
      out.varint(world.table.uid(slot));
      encoder.tally.add(cell.payerOf(placement.indices[slot] as number), 8 * (out.length - before));
    }
    out.u8(0);
  }
}

/** `x` and `z` are in steps. */
function collectNear({ moving, rows, members }: Cell, x: number, z: number, slots: number[]): void {
  const most = ((NEAR_METRES.mover + MARGIN_METRES) * STEPS_PER_METRE) ** 2;
  for (let place = 0; place < moving.length; place++) {
    const index = moving[place] as number;
    const across = (rows[index * MoverRow.size + MoverRow.now] as number) - x;
    const ahead = (rows[index * MoverRow.size + MoverRow.now + 2] as number) - z;
    if (across * across + ahead * ahead <= most) slots.push(members[index] as number);
  }
}
