import { ByteWriter } from "../../wire/bytes.ts";
import { Section } from "../../wire/packet.ts";
import { HOST } from "../../world/entity-table.ts";
import { type Area, type Cell, type Crossing, MIXED, type Snapshot } from "./cell.ts";
import type { SendContext } from "./context.ts";
import { type Selection, select } from "./selection.ts";
import { SnapshotCache } from "./snapshot-cache.ts";
import type { Viewer } from "./viewer.ts";

/** Builds the packets for the peers of one send group. */
export class PacketWriter {
  /** The cells that were encoded, or lost a viewer or a waiter, since the last send. A cell may be in it twice. */
  readonly used: Cell[] = [];

  readonly #context: SendContext;
  readonly #snapshots: SnapshotCache;
  readonly #packet = new ByteWriter();

  constructor(context: SendContext) {
    this.#context = context;
    this.#snapshots = new SnapshotCache(context.encoder);
  }

  /** Appends `varint peer, sized packet`, unless there is nothing to send. Returns the bytes of its snapshots. */
  write(output: ByteWriter, viewer: Viewer, roster: Uint8Array | null, snapshotBytes: number): number {
    const { world, usage, notices } = this.#context;
    const packet = this.#packet;
    packet.length = 0;
    packet.varint(world.tick);
    const empty = packet.length;

    if (!viewer.inSync) this.#reset(viewer);
    const changedCells = this.#moveView(viewer)
      ? viewer.changedCells.filter((cell) => cell.viewers.has(viewer))
      : viewer.changedCells;
    const selection = select(this.#context, this.#snapshots, viewer, changedCells, snapshotBytes);
    this.#writeCells(viewer, selection);
    viewer.changedCells.length = 0;
    this.#writeNear(viewer);
    const players = viewer.inSync ? roster : notices.roster(world.players.present);
    viewer.inSync = true;
    if (players) packet.raw(players);
    viewer.writeOwnState(packet, world);
    for (const { bytes, payer } of selection.sections) {
      packet.raw(bytes);
      usage.count(payer, bytes.length);
    }
    if (viewer.firstView?.size === 0) {
      viewer.firstView = null;
      packet.u8(Section.arrived);
    }

    if (packet.length > empty) {
      output.varint(viewer.peer);
      output.sized(packet.subarray());
    }
    return selection.snapshots.reduce((sum, [, snapshot]) => sum + (snapshot?.bytes.length ?? 0), 0);
  }

  endSend(): void {
    for (const cell of this.used) {
      if (cell.copies > 0) this.#context.usage.countBill(cell.bill, cell.copies);
      cell.endSend();
      this.#context.grid.discardIfUnused(cell);
    }
    this.used.length = 0;
    this.#snapshots.endSend(this.#context.world.tick);
    this.#context.notices.endSend();
  }

  /** Drops all that the viewer has been sent, so that its next packet begins with a reset. */
  forget(viewer: Viewer): void {
    for (const area of viewer.areas) this.#loseSight(viewer, area);
    viewer.forget();
  }

  #reset(viewer: Viewer): void {
    this.#packet.u8(Section.reset);
    this.#packet.json(this.#context.info);
    for (const [mod, views] of viewer.player.ui)
      for (const id of views.keys()) viewer.outbox.viewChanged(mod, id, true);
    viewer.firstView = new Set();
    for (const area of this.#context.grid.placeless(viewer.player.id)) viewer.see(area);
  }

  /** Updates the viewer's areas after its view has moved. False when they are the same as before. */
  #moveView(viewer: Viewer): boolean {
    const { viewDistance } = this.#context.info;
    const keys = viewer.movedView(viewDistance);
    if (!keys) return false;
    for (const area of viewer.areas) {
      if (area.key < 0 || keys.delete(area.key) || !viewer.hasLeft(area, viewDistance)) continue;
      for (const cell of area.cells)
        if (cell.viewers.has(viewer) || viewer.waiting.of(cell)?.isHeld) this.#writeDropOrHold(Section.drop, cell);
      this.#loseSight(viewer, area);
    }
    for (const key of keys) viewer.see(this.#context.grid.at(key));
    return true;
  }

  #loseSight(viewer: Viewer, area: Area): void {
    viewer.loseSightOf(area);
    for (const cell of area.cells) if (cell.size === 0) this.used.push(cell);
    this.#context.grid.discardAreaIfUnused(area);
  }

  /** Holds come first, so that a member that has left a held cell is not found in two. */
  #writeCells(viewer: Viewer, { changed, held, snapshots }: Selection): void {
    for (const cell of held) {
      viewer.waitFor(cell, true);
      this.#writeDropOrHold(Section.hold, cell);
    }
    this.#writeChanges(changed);
    for (const cell of changed) for (const crossing of cell.crossings) this.#writeCrossing(viewer, crossing);
    for (const [{ cell, payer, isHeld }, snapshot] of snapshots) {
      if (isHeld) this.#writeDropOrHold(Section.drop, cell);
      if (!snapshot) this.used.push(cell);
      else if (payer === cell.payer) this.#writeSnapshot(snapshot);
      else {
        this.#packet.raw(snapshot.bytes);
        this.#context.usage.count(payer, snapshot.bytes.length);
      }
      viewer.follow(cell);
    }
  }

  /** Changes that lie side by side in the shared buffer are copied together. */
  #writeChanges(cells: readonly Cell[]): void {
    const { out } = this.#context.encoder;
    let start = 0;
    let end = 0;
    for (const cell of cells) {
      if (!cell.delta) continue;
      if (cell.delta[0] !== end) {
        if (end > start) this.#packet.raw(out.subarray(start, end));
        start = cell.delta[0];
      }
      end = cell.delta[1];
      cell.copies++;
    }
    if (end > start) this.#packet.raw(out.subarray(start, end));
  }

  /** A handover needs both cells. A peer with only one holds or drops the target, or gets a snapshot of the newcomers. */
  #writeCrossing(viewer: Viewer, crossing: Crossing): void {
    const { from, to, indices } = crossing;
    if (!to.viewers.has(viewer)) {
      const wait = viewer.waiting.of(to);
      if (wait) wait.isHeld = true;
      this.#writeDropOrHold(wait ? Section.hold : Section.drop, to);
    } else if (!from.viewers.has(viewer)) {
      crossing.snapshot ??= this.#context.encoder.encodeSnapshot(to, Int32Array.from(indices).sort());
      this.#writeSnapshot(crossing.snapshot);
      viewer.shares.charge(to.payer, crossing.snapshot.bytes.length);
    }
  }

  #writeSnapshot({ bytes, bill }: Snapshot): void {
    this.#packet.raw(bytes);
    this.#context.usage.countBill(bill);
  }

  #writeNear(viewer: Viewer): void {
    const before = this.#packet.length;
    viewer.near.write(this.#packet);
    if (this.#packet.length === before) return;
    const bill = this.#context.encoder.tally.divide(this.#packet.length - before);
    this.#context.usage.countBill(bill);
    for (let at = 0; at < bill.length; at += 2) viewer.shares.charge(bill[at] as number, bill[at + 1] as number);
  }

  #writeDropOrHold(section: typeof Section.drop | typeof Section.hold, cell: Cell): void {
    const before = this.#packet.length;
    this.#packet.u8(section);
    this.#packet.varint(cell.id);
    this.#context.usage.count(cell.payer === MIXED ? HOST : cell.payer, this.#packet.length - before);
  }
}
