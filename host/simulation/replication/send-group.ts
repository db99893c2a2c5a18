import type { ModHost } from "../../sandbox/mod-host.ts";
import type { ByteWriter } from "../../wire/bytes.ts";
import { TICKS_PER_SEND, type WorldInfo } from "../../wire/packet.ts";
import { HOST } from "../../world/entity-table.ts";
import type { WorldPlayer } from "../../world/player.ts";
import type { Cell } from "./cell.ts";
import { CellEncoder } from "./cell-encoder.ts";
import { CellGrid } from "./cell-grid.ts";
import { cellUpdater } from "./cell-updates.ts";
import type { SendContext } from "./context.ts";
import { LatestMoves } from "./latest-moves.ts";
import type { LinkUsage } from "./link-usage.ts";
import { NearSearch } from "./near-search.ts";
import type { NoticeEncoder } from "./notice-encoder.ts";
import { setPaces } from "./pacing.ts";
import { PacketWriter } from "./packet-writer.ts";
import { Placement } from "./placement.ts";
import { type Delivery, Viewer } from "./viewer.ts";

/**
 * The snapshot bytes for all of a group's peers in one send. It bounds the time and the memory that many joins at once
 * take, however fast their links are.
 */
export const SNAPSHOT_BYTES_PER_SEND = 2 ** 20;

/** The peers that are sent to in the same tick. Their packets are made out of cells that are encoded once. */
export class SendGroup {
  /** The players whose roster entry has changed since the last send, each with the payer of the change. */
  readonly rosterChanges = new Map<WorldPlayer, number>();

  readonly #context: SendContext;
  readonly #viewers = new Set<Viewer>();
  readonly #encodeUpdates: (cells: readonly Cell[], send: number) => void;
  readonly #movesPerSend: number;
  readonly #writer: PacketWriter;

  constructor({ world, registry, mods, context }: ModHost, info: WorldInfo, usage: LinkUsage, notices: NoticeEncoder) {
    const grid = new CellGrid();
    const latest = new LatestMoves();
    const encoder = new CellEncoder(world, registry, latest, mods.length);
    const placement = new Placement(world, grid, encoder, latest, mods.length);
    this.#context = {
      world,
      info,
      usage,
      notices,
      grid,
      encoder,
      placement,
      latest,
      nearSearch: new NearSearch(latest),
    };
    this.#movesPerSend = context.rules.session.movesPerSend;
    this.#encodeUpdates = cellUpdater(this.#context);
    this.#writer = new PacketWriter(this.#context);
  }

  get size(): number {
    return this.#viewers.size;
  }

  add(peer: number, player: WorldPlayer): Viewer {
    const viewer = new Viewer(peer, player, this.#context);
    this.#viewers.add(viewer);
    return viewer;
  }

  remove(viewer: Viewer): void {
    this.#writer.forget(viewer);
    this.#viewers.delete(viewer);
  }

  setDelivery(viewer: Viewer, delivery: Delivery): void {
    this.#writer.forget(viewer);
    viewer.delivery = delivery;
  }

  collectChanges(): void {
    this.#context.placement.collectChanges();
  }

  send(output: ByteWriter, complete: boolean): void {
    const { busyCells, pending } = this.#context.placement;
    const viewers = [...this.#viewers].filter(({ delivery }) => delivery === "live");
    // With no viewers, changes stay pending, and each entity is handled once when a viewer comes.
    if (viewers.length > 0) this.#context.placement.flush(this.#viewers);
    // V8 walks an array several times faster than a set, in code that runs as seldom as this.
    const cells = [...busyCells];
    if (viewers.length > 0) this.#context.placement.markForMixing(cells);
    const send = Math.floor(this.#context.world.tick / TICKS_PER_SEND);
    setPaces(cells, viewers, complete ? Infinity : this.#movesPerSend, send);
    this.#encodeUpdates(cells, send);
    for (const cell of [...busyCells]) this.#offer(cell);
    this.#writePackets(viewers, output, complete);
    this.#writer.endSend();
    this.#context.nearSearch.endSend();
    if (viewers.length > 0) pending.clear();
    for (const done of [this.rosterChanges, this.#context.encoder.changedParts]) if (done.size > 0) done.clear();
  }

  /** Tells a busy cell's viewers of its changes. */
  #offer(cell: Cell): void {
    if (cell.delta || cell.crossings.length > 0) for (const viewer of cell.viewers) viewer.changedCells.push(cell);
    if (cell.movers === 0) this.#context.placement.busyCells.delete(cell);
    this.#writer.used.push(cell);
  }

  #writePackets(viewers: readonly Viewer[], output: ByteWriter, complete: boolean): void {
    const roster = this.#takeRosterChanges(viewers);
    let snapshotBytes = SNAPSHOT_BYTES_PER_SEND;
    let waiters = viewers.filter(isWaiting).length;
    for (const viewer of viewers) {
      const part = snapshotBytes / Math.max(1, isWaiting(viewer) ? waiters-- : waiters + 1);
      const isPaced = !complete || viewer.shares.budget < Infinity;
      snapshotBytes -= this.#writer.write(output, viewer, roster, isPaced ? part : Infinity);
    }
  }

  /** Returns the section with the host's roster changes, and queues the mods' changes in their shares. */
  #takeRosterChanges(viewers: readonly Viewer[]): Uint8Array | null {
    const changed: WorldPlayer[] = [];
    for (const [player, payer] of this.rosterChanges) {
      if (payer === HOST) changed.push(player);
      else for (const viewer of viewers) if (viewer.inSync) viewer.outbox.show(payer, player);
    }
    return changed.length > 0 ? this.#context.notices.roster(changed) : null;
  }
}

function isWaiting({ inSync, waiting }: Viewer): boolean {
  return !inSync || waiting.size > 0;
}
