import type { Registry } from "../../sandbox/registry.ts";
import { ByteWriter } from "../../wire/bytes.ts";
import {
  type Notice,
  type RosterEntry,
  Section,
  TICKS_PER_SEND,
  type WorldInfo,
  writeNotice,
} from "../../wire/packet.ts";
import type { Player } from "../../world/player.ts";
import type { World } from "../../world/world.ts";
import type { Cell, Crossing } from "./cell.ts";
import { CellEncoder } from "./cell-encoder.ts";
import { CellGrid } from "./cell-grid.ts";
import { CellUpdates } from "./cell-updates.ts";
import { Marks } from "./marks.ts";
import type { NearContext } from "./near-list.ts";
import { setPaces } from "./pacing.ts";
import { Placement } from "./placement.ts";
import { Viewer } from "./viewer.ts";

/** The peers that are sent to in the same tick. Their packets are made out of cells that are encoded once. */
export class Cohort {
  /** Those whose entry in the roster has changed since the last send. */
  readonly rosterChanges = new Set<Player>();

  readonly #world: World;
  readonly #info: WorldInfo;
  readonly #modIds: readonly string[];
  readonly #viewers = new Map<Player, Viewer>();
  readonly #grid = new CellGrid();
  readonly #encoder: CellEncoder;
  readonly #placement: Placement;
  readonly #updates: CellUpdates;
  readonly #near: NearContext;
  readonly #movesPerSend: number;
  readonly #packet = new ByteWriter();
  /** Those that were encoded, or lost a viewer, since the last send. */
  readonly #used = new Set<Cell>();

  constructor(world: World, registry: Registry, modIds: readonly string[], info: WorldInfo, movesPerSend: number) {
    this.#movesPerSend = movesPerSend;
    this.#world = world;
    this.#info = info;
    this.#modIds = modIds;
    this.#encoder = new CellEncoder(world, registry, modIds.length);
    this.#placement = new Placement(world, this.#grid, this.#encoder);
    this.#updates = new CellUpdates(world.table, this.#placement, this.#encoder);
    this.#near = {
      world,
      grid: this.#grid,
      placement: this.#placement,
      moves: this.#encoder.moves,
      marks: new Marks(),
    };
  }

  get size(): number {
    return this.#viewers.size;
  }

  bytesOf(mod: number): number {
    return this.#encoder.bytesByMod[mod + 1] ?? 0;
  }

  add(peer: number, player: Player): void {
    this.#viewers.set(player, new Viewer(peer, player, this.#near));
  }

  remove(player: Player): void {
    this.setPaused(player, true);
    this.#viewers.delete(player);
  }

  setPaused(player: Player, paused: boolean): void {
    const viewer = this.#viewers.get(player);
    if (!viewer) return;
    for (const cell of viewer.cells) this.#used.add(cell);
    viewer.forget();
    viewer.paused = paused;
  }

  notify(player: Player, notice: Notice): void {
    const viewer = this.#viewers.get(player);
    if (viewer && !viewer.paused) viewer.notices.push(notice);
  }

  viewChanged(player: Player, mod: number, id: string): void {
    const viewer = this.#viewers.get(player);
    if (viewer?.inSync) viewer.changedViews.add(`${mod} ${id}`);
  }

  note(): void {
    this.#placement.note();
  }

  send(output: ByteWriter, complete: boolean): void {
    const { tick } = this.#world;
    const { busyCells, pending } = this.#placement;
    const viewers = [...this.#viewers.values()].filter(({ paused }) => !paused);
    // With nobody to send to, changes wait, and each entity costs one look when someone comes.
    if (viewers.length > 0) this.#placement.flush(this.#viewers);
    setPaces(busyCells, viewers, complete ? Infinity : this.#movesPerSend);
    this.#updates.encode(Math.floor(tick / TICKS_PER_SEND));
    for (const cell of busyCells) {
      if (cell.delta || cell.crossings.length > 0) for (const viewer of cell.viewers) viewer.news.push(cell);
      if (cell.moving.length === 0) busyCells.delete(cell);
      this.#used.add(cell);
    }
    const roster = this.rosterChanges.size > 0 ? this.#rosterOf(this.rosterChanges) : null;
    for (const viewer of viewers) this.#sendTo(viewer, roster, output);

    for (const cell of this.#used) {
      cell.endSend();
      this.#grid.discardIfUnused(cell);
    }
    if (viewers.length > 0) pending.clear();
    for (const done of [this.#used, this.rosterChanges, this.#encoder.changedParts]) if (done.size > 0) done.clear();
  }

  #sendTo(viewer: Viewer, roster: Notice | null, output: ByteWriter): void {
    const world = this.#world;
    const packet = this.#packet;
    packet.length = 0;
    packet.varint(world.tick);
    const empty = packet.length;

    const arriving = viewer.inSync ? [] : this.#reset(viewer);
    const keys = viewer.movedView(this.#info.viewDistance);
    for (const cell of keys ? viewer.cells : []) {
      if (cell.key >= 0 && !keys?.delete(cell.key) && viewer.hasLeft(cell, this.#info.viewDistance))
        this.#drop(viewer, cell);
    }
    this.#writeNews(viewer, keys ? viewer.news.filter((cell) => viewer.cells.has(cell)) : viewer.news);
    viewer.news.length = 0;
    for (const key of keys ?? []) arriving.push(this.#grid.at(key));
    for (const cell of arriving) {
      if (cell.size > 0) {
        cell.whole ??= this.#encoder.encodeEntering(cell, cell.members.keys());
        this.#used.add(cell);
        packet.raw(this.#encoder.takeEntering(cell.whole));
      }
      viewer.subscribe(cell);
    }
    viewer.near.write(packet);
    const news = viewer.inSync ? roster : this.#rosterOf(world.players.present);
    viewer.inSync = true;
    if (news) writeNotice(packet, news);
    viewer.writeOwnState(packet, world);
    viewer.writeNotices(packet, this.#modIds);

    if (packet.length === empty) return;
    output.varint(viewer.peer);
    output.sized(packet.view());
  }

  /** A handover needs both its cells. With only one, she is told to drop the other, or given the newcomers whole. */
  #writeNews(viewer: Viewer, cells: readonly Cell[]): void {
    for (const { delta } of cells) if (delta) this.#packet.raw(this.#encoder.out.view(...delta));
    for (const cell of cells) {
      for (const crossing of cell.crossings) {
        if (!viewer.cells.has(crossing.to)) this.#writeDrop(crossing.to);
        else if (!viewer.cells.has(crossing.from)) this.#writeEntering(crossing);
      }
    }
  }

  #writeEntering(crossing: Crossing): void {
    crossing.entering ??= this.#encoder.encodeEntering(crossing.to, Int32Array.from(crossing.indices).sort());
    this.#packet.raw(this.#encoder.takeEntering(crossing.entering));
  }

  /** Returns the cells that she needs wherever she is. */
  #reset(viewer: Viewer): Cell[] {
    this.#packet.u8(Section.reset);
    this.#packet.json(this.#info);
    viewer.changedViews.clear();
    for (const [mod, views] of viewer.player.views)
      for (const id of views.keys()) viewer.changedViews.add(`${mod} ${id}`);
    return this.#grid.placeless(viewer.player.id);
  }

  #drop(viewer: Viewer, cell: Cell): void {
    viewer.unsubscribe(cell);
    this.#used.add(cell);
    if (cell.size > 0 || cell.delta) this.#writeDrop(cell);
  }

  #writeDrop(cell: Cell): void {
    this.#packet.u8(Section.drop);
    this.#packet.varint(cell.id);
  }

  #rosterOf(changed: ReadonlySet<Player>): Notice {
    const players: RosterEntry[] = [];
    const left: string[] = [];
    for (const player of changed) {
      const { id, number, name, entity, character } = player;
      if (character)
        players.push({ id, number, name, color: player.setting("color"), entity: this.#world.table.uid(entity) });
      else left.push(id);
    }
    return { type: "roster", players, left };
  }
}
