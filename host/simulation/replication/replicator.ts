import type { Screens } from "../../sandbox/context.ts";
import type { Registry } from "../../sandbox/registry.ts";
import { ByteWriter } from "../../wire/bytes.ts";
import { type Notice, Op, type RosterEntry, Section, type WorldInfo, writeNotice } from "../../wire/packet.ts";
import type { Player } from "../../world/player.ts";
import type { World } from "../../world/world.ts";
import type { Cell } from "./cell.ts";
import { CellEncoder } from "./cell-encoder.ts";
import { CellGrid } from "./cell-grid.ts";
import { Placement } from "./placement.ts";
import { Viewer } from "./viewer.ts";

/** Makes each peer's packets out of cells that are encoded once. */
export class Replicator implements Screens {
  readonly #world: World;
  readonly #info: WorldInfo;
  readonly #modIds: readonly string[];
  readonly #viewers = new Map<Player, Viewer>();
  readonly #grid = new CellGrid();
  readonly #encoder: CellEncoder;
  readonly #placement: Placement;
  readonly #packet = new ByteWriter();
  /** Those that were encoded, or lost a viewer, since the last send. */
  readonly #used = new Set<Cell>();

  constructor(world: World, registry: Registry, modIds: readonly string[], info: WorldInfo) {
    this.#world = world;
    this.#info = info;
    this.#modIds = modIds;
    this.#encoder = new CellEncoder(world.table, registry, modIds.length);
    this.#placement = new Placement(world, this.#grid, this.#encoder);
  }

  /** The bytes that a mod's entities have cost so far, over all peers. */
  bytesOf(mod: number): number {
    return this.#encoder.bytesByMod[mod + 1] ?? 0;
  }

  add(peer: number, player: Player): void {
    this.remove(player);
    this.#viewers.set(player, new Viewer(peer, player));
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

  /** Call at the end of every tick. */
  note(): void {
    this.#placement.note();
  }

  /** Appends `varint peer, sized packet` for each peer that has news. */
  send(output: ByteWriter): void {
    const { players } = this.#world;
    const { changedCells } = this.#placement;
    // With nobody to send to, changes wait, and each entity costs one look when someone comes.
    if (this.#viewers.size > 0) this.#placement.flush(this.#viewers);
    this.#encoder.out.length = 0;
    for (const cell of changedCells) {
      if (cell.viewers.size > 0) this.#encoder.encodeDelta(cell);
      for (const index of cell.changed) if (((cell.ops[index] as number) & 3) === Op.leave) cell.recycle(index);
      cell.changed.length = 0;
      this.#used.add(cell);
    }
    const roster = players.rosterChanges.size > 0 ? this.#rosterOf(players.rosterChanges) : null;
    for (const viewer of this.#viewers.values()) if (!viewer.paused) this.#sendTo(viewer, roster, output);

    for (const cell of this.#used) {
      cell.delta = null;
      cell.whole = null;
      this.#grid.discardIfUnused(cell);
    }
    for (const done of [this.#used, changedCells, players.rosterChanges, this.#encoder.changedParts])
      if (done.size > 0) done.clear();
  }

  #sendTo(viewer: Viewer, roster: Notice | null, output: ByteWriter): void {
    const world = this.#world;
    const packet = this.#packet;
    packet.length = 0;
    packet.varint(world.tick);
    const empty = packet.length;

    const arriving = viewer.inSync ? [] : this.#reset(viewer);
    const keys = viewer.movedView(this.#info.viewDistance);
    for (const cell of keys || this.#placement.changedCells.size > 0 ? viewer.cells : []) {
      if (keys && cell.key >= 0 && !keys.delete(cell.key)) this.#drop(viewer, cell);
      else if (cell.delta) packet.raw(this.#encoder.out.view(...cell.delta));
    }
    for (const key of keys ?? []) arriving.push(this.#grid.at(key));
    for (const cell of arriving) {
      viewer.subscribe(cell);
      if (cell.size === 0) continue;
      cell.whole ??= this.#encoder.encodeWhole(cell);
      this.#encoder.chargeWhole(cell.whole);
      this.#used.add(cell);
      packet.raw(this.#encoder.out.view(...cell.whole));
    }
    const news = viewer.inSync ? roster : this.#rosterOf(world.players.present);
    viewer.inSync = true;
    if (news) writeNotice(packet, news);
    viewer.writeOwnState(packet, world);
    viewer.writeNotices(packet, this.#modIds);

    if (packet.length === empty) return;
    output.varint(viewer.peer);
    output.sized(packet.view());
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
    if (cell.size === 0 && !cell.delta) return;
    this.#packet.u8(Section.drop);
    this.#packet.varint(cell.id);
  }

  #rosterOf(changed: ReadonlySet<Player>): Notice {
    const players: RosterEntry[] = [];
    const left: string[] = [];
    for (const player of changed) {
      const { id, name, entity, character } = player;
      if (character) players.push({ id, name, color: player.setting("color"), entity: this.#world.table.uid(entity) });
      else left.push(id);
    }
    return { type: "roster", players, left };
  }
}
