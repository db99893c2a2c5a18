import { SCALE, TRANSFORM_SIZE } from "../../../sdk/abi.ts";
import { vec } from "../../../sdk/vectors.ts";
import { Mask, Op } from "../../wire/packet.ts";
import { Change, ChangeList, grown, LOOK_CHANGES, TRANSFORM_CHANGES } from "../../world/changes.ts";
import { Flag } from "../../world/entity-table.ts";
import { COST } from "../../world/workload.ts";
import type { World } from "../../world/world.ts";
import { CELL_METRES, type Cell, EVERYWHERE, gridIndex, gridKey } from "./cell.ts";
import type { CellEncoder } from "./cell-encoder.ts";
import type { CellGrid } from "./cell-grid.ts";
import type { Viewer } from "./viewer.ts";

/** Keeps each entity in its cell, and turns its changes into that cell's ops, as its replication class has it. */
export class Placement {
  /** The cells that have ops. */
  readonly changedCells = new Set<Cell>();

  readonly #world: World;
  readonly #grid: CellGrid;
  readonly #encoder: CellEncoder;
  /** Since the last send. */
  readonly #pending = new ChangeList();
  readonly #everySend = new Set<number>();
  readonly #cells: (Cell | undefined)[] = [];
  #indices = new Int32Array(256);
  /** By archetype. */
  readonly #radii: readonly number[];
  readonly #static: readonly boolean[];

  constructor(world: World, grid: CellGrid, encoder: CellEncoder) {
    this.#world = world;
    this.#grid = grid;
    this.#encoder = encoder;
    this.#radii = world.bounds.map(({ min, max }) => Math.max(vec.length(min), vec.length(max)));
    this.#static = world.archetypes.map(({ replication }) => replication === "static");
  }

  /** Takes in this tick's changes. */
  note(): void {
    const { table } = this.#world;
    for (const slot of table.changes.slots) {
      const changes = table.changes.of(slot);
      if (changes & Change.despawned) {
        this.#leave(slot, true);
        this.#everySend.delete(slot);
        this.#encoder.changedParts.delete(slot);
        continue;
      }
      this.#pending.mark(slot, changes);
      if (changes & Change.spawned) {
        if (table.archetype(slot).replication === "high-frequency") this.#everySend.add(slot);
      } else if (
        this.#static[table.archetypes[slot] as number] &&
        changes & TRANSFORM_CHANGES &&
        !(changes & Change.placed)
      ) {
        this.#warnOfStaticMove(slot);
      }
    }
    for (const [slot, nodes] of table.changedParts) {
      if (table.isAlive(slot))
        this.#encoder.changedParts.set(slot, new Set([...(this.#encoder.changedParts.get(slot) ?? []), ...nodes]));
    }
  }

  /** Queues the ops of a send. */
  flush(viewers: ReadonlyMap<unknown, Viewer>): void {
    const { table } = this.#world;
    const pending = this.#pending;
    for (const slot of this.#everySend) {
      pending.mark(slot, Change.position);
      this.#world.workload.add(table.owner(slot), COST.change);
    }
    for (const slot of pending.slots) {
      if (!table.isAlive(slot)) continue;
      const changes = pending.of(slot);
      const cell = this.#cells[slot];
      const home = this.#homeOf(slot, cell, changes, viewers);
      const isStatic = this.#static[table.archetypes[slot] as number];
      const replaced = isStatic && changes & Change.placed && changes & TRANSFORM_CHANGES;
      if (home !== cell || replaced) {
        this.#leave(slot, false);
        this.#enter(slot, home, !cell ? Mask.spawned : replaced ? 0 : Mask.pinned);
      } else if (cell.viewers.size > 0) this.#update(slot, cell, isStatic ? changes & ~TRANSFORM_CHANGES : changes);
    }
    pending.clear();
  }

  #homeOf(slot: number, cell: Cell | undefined, changes: number, viewers: ReadonlyMap<unknown, Viewer>): Cell {
    const { table } = this.#world;
    const at = slot * TRANSFORM_SIZE;
    if (!cell || changes & (Change.audience | Change.scale)) {
      const audience = table.has(slot, Flag.covered) ? [] : table.read(slot).audience;
      if (audience) return this.#grid.privateTo(audience, viewers.values());
      const scale = Math.max(...table.transforms.subarray(at + SCALE, at + SCALE + 3).map(Math.abs));
      // Something this large can be in plain sight while its origin is beyond the view distance.
      if ((this.#radii[table.archetypes[slot] as number] as number) * scale > CELL_METRES)
        return this.#grid.at(EVERYWHERE);
    } else if (cell.key < 0) return cell;
    const key = gridKey(gridIndex(table.transforms[at] as number), gridIndex(table.transforms[at + 2] as number));
    return cell?.key === key ? cell : this.#grid.at(key);
  }

  #update(slot: number, cell: Cell, changes: number): void {
    const moves = changes & Change.position && (this.#encoder.hasShifted(slot) || this.#everySend.has(slot));
    const mask =
      (moves ? Mask.position : 0) |
      (changes & Change.rotation ? Mask.rotation : 0) |
      (changes & Change.scale ? Mask.scale : 0) |
      (changes & Change.parts ? Mask.parts : 0) |
      (((changes & LOOK_CHANGES) / Change.look) * Mask.look);
    if (mask !== 0)
      this.#queue(cell, this.#indices[slot] as number, mask === Mask.position ? Op.shift : Op.update, mask);
  }

  #enter(slot: number, cell: Cell, flags: number): void {
    if (slot >= this.#indices.length) this.#indices = grown(this.#indices, slot + 1);
    const index = cell.add(slot);
    this.#cells[slot] = cell;
    this.#indices[slot] = index;
    if (cell.viewers.size > 0) this.#queue(cell, index, Op.enter, flags);
  }

  #leave(slot: number, despawned: boolean): void {
    const cell = this.#cells[slot];
    if (!cell) return;
    const index = this.#indices[slot] as number;
    this.#cells[slot] = undefined;
    cell.remove(index);
    this.#queue(cell, index, Op.leave, despawned ? 1 : 0);
  }

  #queue(cell: Cell, index: number, op: number, detail: number): void {
    if (cell.changed.length === 0) this.changedCells.add(cell);
    cell.queue(index, op, detail);
  }

  #warnOfStaticMove(slot: number): void {
    const { table, listener } = this.#world;
    const { name } = table.archetype(slot);
    listener.warn(
      table.owner(slot),
      `static ${name}`,
      `an instance of ${name} was moved, but its replication is "static", so players who already see it will not see it move; set replication = "dynamic" in its mod.toml`,
    );
  }
}
