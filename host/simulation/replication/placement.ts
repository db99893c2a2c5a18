import { SCALE, TRANSFORM_SIZE } from "../../../sdk/abi.ts";
import { vec } from "../../../sdk/vectors.ts";
import { squareKey } from "../../physics/grid.ts";
import { grown } from "../../physics/grown.ts";
import { Mask, Op } from "../../wire/packet.ts";
import { Change, ChangeList, LOOK_CHANGES, MOVES, TRANSFORM_CHANGES } from "../../world/changes.ts";
import { Flag } from "../../world/entity-table.ts";
import { COST } from "../../world/workload.ts";
import type { World } from "../../world/world.ts";
import {
  AREA_METRES,
  type Area,
  type Cell,
  type CellViewer,
  EVERYWHERE,
  gridIndex,
  MIXED,
  STRAY_METRES,
  WEIGHT,
} from "./cell.ts";
import type { CellEncoder } from "./cell-encoder.ts";
import type { CellGrid } from "./cell-grid.ts";
import { Latest, type LatestMoves, Unsent } from "./latest-moves.ts";
import { MixingPolicy } from "./mixing-policy.ts";

/** Assigns each entity to a cell, and turns its changes into that cell's ops and moves, by its replication class. */
export class Placement {
  /** The cells that have ops or unsent moves. */
  readonly busyCells = new Set<Cell>();
  /** By slot. */
  readonly cells: (Cell | undefined)[] = [];
  indices = new Int32Array(256);

  readonly #world: World;
  readonly #grid: CellGrid;
  readonly #encoder: CellEncoder;
  readonly #latest: LatestMoves;
  readonly #mixing: MixingPolicy;
  /** The changes since the last send. */
  readonly pending = new ChangeList();
  readonly #everySend = new Set<number>();
  /** A copy of `#everySend` that is quicker to walk, or null when it is out of date. */
  #everySendList: Int32Array | null = null;
  #hasMovedStatics = false;
  /** By archetype. */
  readonly #radii: readonly number[];
  readonly #static: readonly boolean[];

  constructor(world: World, grid: CellGrid, encoder: CellEncoder, latest: LatestMoves, mods: number) {
    this.#latest = latest;
    this.#mixing = new MixingPolicy(world, mods);
    this.#world = world;
    this.#grid = grid;
    this.#encoder = encoder;
    this.#radii = world.bounds.map(({ min, max }) => Math.max(vec.length(min), vec.length(max)));
    this.#static = world.archetypes.map(({ replication }) => replication === "static");
    for (const slot of world.table.slots()) {
      if (!world.table.isAlive(slot)) continue;
      this.pending.mark(slot, Change.spawned);
      if (world.table.archetype(slot).replication === "high-frequency") this.#everySend.add(slot);
    }
  }

  /** Takes in this tick's changes. */
  collectChanges(): void {
    const { table } = this.#world;
    const { changes } = table;
    if (!hasAllOf(this.pending, changes)) this.pending.absorb(changes);
    // A first move also marks `Change.private`, so a static entity's first move is never skipped here.
    if (changes.kinds & ~MOVES || this.#hasMovedStatics) for (const slot of changes.slots) this.#noteOne(slot);
    for (const [slot, nodes] of table.changedParts) {
      if (table.isAlive(slot))
        this.#encoder.changedParts.set(slot, new Set([...(this.#encoder.changedParts.get(slot) ?? []), ...nodes]));
    }
  }

  #noteOne(slot: number): void {
    const { table } = this.#world;
    const changes = table.changes.of(slot);
    const isStatic = this.#static[table.archetypes[slot] as number];
    if (isStatic && table.has(slot, Flag.moved)) this.#hasMovedStatics = true;
    if (changes & Change.despawned) {
      this.#leave(slot, true);
      if (this.#everySend.delete(slot)) this.#everySendList = null;
      this.#encoder.changedParts.delete(slot);
    } else if (changes & Change.spawned) {
      if (table.archetype(slot).replication !== "high-frequency") return;
      this.#everySend.add(slot);
      this.#everySendList = null;
    } else if (isStatic && changes & TRANSFORM_CHANGES && !(changes & Change.placed)) this.#warnOfStaticMove(slot);
  }

  /** Hands the changes since the last send to the cells. Clear `pending` once the send is over. */
  flush(viewers: Viewers): void {
    const { table } = this.#world;
    this.#markEverySend();
    for (const slot of this.#latest.takeMoves(this.pending, table.transforms, this.#world.tick))
      if (table.isAlive(slot)) this.#place(slot, viewers);
  }

  /** Marks the movers that should go into mixed cells. Call after `flush`, with the busy cells. */
  markForMixing(cells: readonly Cell[]): void {
    this.#mixing.countMovers(cells);
    for (const cell of cells) {
      if (cell.payer === MIXED || !this.#mixing.hasRoomFor(cell.payer) || cell.area.key < 0) continue;
      const indices = new Int32Array(cell.movers);
      cell.listMovers(indices);
      for (const index of indices)
        if (this.mixes(cell.members[index] as number, cell)) this.#latest.markUnsent(cell, index, Unsent.handover);
    }
  }

  #markEverySend(): void {
    const { table, workload } = this.#world;
    const { pending } = this;
    this.#everySendList ??= Int32Array.from(this.#everySend);
    const slots = this.#everySendList;
    const { position } = Change;
    for (let place = 0, end = slots.length; place < end; place++) {
      const slot = slots[place] as number;
      if (pending.of(slot) & position) continue;
      pending.mark(slot, position);
      workload.add(table.payer(slot), COST.change);
    }
  }

  /** Whether a mover in this cell should go into a mixed cell at its next handover. */
  mixes(slot: number, cell: Cell): boolean {
    return cell.payer === MIXED || this.#mixing.mayJoin(slot, cell.payer);
  }

  /** The square that the entity is in now. */
  homeOf(slot: number): Area {
    const { transforms } = this.#world.table;
    const at = slot * TRANSFORM_SIZE;
    return this.#grid.at(squareKey(gridIndex(transforms[at] as number), gridIndex(transforms[at + 2] as number)));
  }

  /** Puts the entity into a cell of the area, with no op. Call `vacate` for its old place afterwards. */
  adopt(slot: number, area: Area, isMixed: boolean): Cell {
    if (slot >= this.indices.length) this.indices = grown(this.indices, slot + 1);
    this.#latest.reserve(slot);
    const weight = this.#weightOf(slot);
    const payer = this.#world.table.payer(slot);
    const cell = this.#grid.cellFor(area, isMixed ? MIXED : payer, weight);
    if (isMixed) this.#mixing.count(payer, 1);
    this.cells[slot] = cell;
    this.indices[slot] = cell.add(slot, payer, weight);
    return cell;
  }

  vacate(cell: Cell, index: number): void {
    if (cell.payer === MIXED) this.#mixing.count(cell.payerOf(index), -1);
    this.#latest.unlist(cell, index);
    cell.remove(index);
  }

  #weightOf(slot: number): number {
    const { table } = this.#world;
    const { label, animation, attachment } = table.read(slot);
    return (
      (label || animation || attachment ? WEIGHT.text : WEIGHT.plain) + WEIGHT.text * (table.parts[slot]?.size ?? 0)
    );
  }

  /** Whether the entity may stay in its cell after these changes, whatever its position. */
  #fits(slot: number, cell: Cell, changes: number): boolean {
    if (!(changes & (LOOK_CHANGES | Change.scale | Change.parts))) return true;
    if (!this.#mixing.noteChange(slot) && cell.payer === MIXED) return false;
    return cell.reweigh(this.indices[slot] as number, this.#weightOf(slot));
  }

  #place(slot: number, viewers: Viewers): void {
    const cell = this.cells[slot];
    const changes = this.pending.of(slot);
    const isStatic = this.#static[this.#world.table.archetypes[slot] as number] as boolean;
    const group = this.#groupOf(slot, cell, changes, viewers);
    const fits = cell !== undefined && this.#fits(slot, cell, changes);
    // An entity leaves a square's cell that has viewers by a handover, when its move is sent.
    const staysForNow = fits && !isStatic && cell.area.key >= 0 && cell.viewers.size > 0;
    const area = group ?? (staysForNow ? cell.area : this.homeOf(slot));
    const replaced = isStatic && changes & Change.placed && changes & TRANSFORM_CHANGES;
    if (!fits || area !== cell.area || replaced) {
      this.#leave(slot, false);
      const hasCrossed = fits && !isStatic && !group && cell.area.key >= 0;
      const home = this.adopt(slot, area, hasCrossed && this.mixes(slot, cell));
      const flags = !cell ? Mask.spawned : replaced ? 0 : Mask.pinned;
      if (home.viewers.size > 0) this.#queue(home, this.indices[slot] as number, Op.enter, flags);
      return;
    }
    cell.snapshot = null;
    if (cell.viewers.size === 0) return;
    if (!isStatic) this.#markMoved(slot, cell, changes);
    const mask =
      (changes & Change.scale && !isStatic ? Mask.scale : 0) |
      (changes & Change.parts ? Mask.parts : 0) |
      (((changes & LOOK_CHANGES) / Change.look) * Mask.look);
    if (mask !== 0) this.#queue(cell, this.indices[slot] as number, Op.update, mask);
  }

  /** The entity's area if it is private or seen everywhere; undefined if it belongs in a square. */
  #groupOf(slot: number, cell: Cell | undefined, changes: number, viewers: Viewers): Area | undefined {
    if (cell && !(changes & (Change.audience | Change.scale))) return cell.area.key < 0 ? cell.area : undefined;
    const { table } = this.#world;
    const audience = table.has(slot, Flag.covered) ? [] : table.read(slot).audience;
    if (audience) return this.#grid.privateTo(audience, viewers);
    const size = (axis: number): number => Math.abs(table.transforms[slot * TRANSFORM_SIZE + SCALE + axis] as number);
    const radius = (this.#radii[table.archetypes[slot] as number] as number) * Math.max(size(0), size(1), size(2));
    // Something this large can be in plain sight while its origin is beyond the view distance.
    return radius > AREA_METRES ? this.#grid.at(EVERYWHERE) : undefined;
  }

  #markMoved(slot: number, cell: Cell, changes: number): void {
    const latest = this.#latest;
    let bits = this.#everySend.has(slot) ? Unsent.always : 0;
    if (changes & Change.rotation) bits |= Unsent.move | Unsent.turn;
    if (changes & Change.position) {
      if (latest.storePosition(slot, this.#world.table.transforms)) bits |= Unsent.move;
      const at = slot * Latest.size;
      if (!cell.area.contains(latest.rows[at] as number, latest.rows[at + 2] as number))
        bits |= Unsent.handover | (this.#hasStrayed(slot, cell) ? Unsent.now : 0);
    }
    if (bits === 0) return;
    if (cell.movers === 0) this.busyCells.add(cell);
    latest.markUnsent(cell, this.indices[slot] as number, bits);
  }

  #hasStrayed(slot: number, cell: Cell): boolean {
    const { transforms } = this.#world.table;
    const at = slot * TRANSFORM_SIZE;
    return cell.area.distanceTo(transforms[at] as number, transforms[at + 2] as number) > STRAY_METRES;
  }

  #leave(slot: number, despawned: boolean): void {
    const cell = this.cells[slot];
    if (!cell) return;
    const index = this.indices[slot] as number;
    this.cells[slot] = undefined;
    this.vacate(cell, index);
    this.#queue(cell, index, Op.leave, despawned ? 1 : 0);
  }

  #queue(cell: Cell, index: number, op: number, detail: number): void {
    if (cell.changed.length === 0) this.busyCells.add(cell);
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

/** Where most entities move, a tick often changes just what the last did. Comparing memory shows that far sooner than merging. */
function hasAllOf(pending: ChangeList, changes: ChangeList): boolean {
  const { length } = changes.slots;
  if (length < changes.bits.length / 4 || length !== pending.slots.length) return false;
  const bytesOf = ({ bits }: ChangeList): Uint8Array =>
    new Uint8Array(bits.buffer, 0, Math.min(bits.byteLength, changes.bits.byteLength));
  return Buffer.compare(bytesOf(pending), bytesOf(changes)) === 0;
}

type Viewers = ReadonlySet<CellViewer>;
