import type { Notifier, StateNotice } from "../../sandbox/context.ts";
import type { ModHost } from "../../sandbox/mod-host.ts";
import type { ByteWriter } from "../../wire/bytes.ts";
import { type Notice, SEND_GROUP_PEERS, TICKS_PER_SEND, type WorldInfo } from "../../wire/packet.ts";
import { HOST } from "../../world/entity-table.ts";
import type { WorldPlayer } from "../../world/player.ts";
import type { World } from "../../world/world.ts";
import { LinkUsage } from "./link-usage.ts";
import { NoticeEncoder } from "./notice-encoder.ts";
import { SendGroup } from "./send-group.ts";
import type { Delivery, Viewer } from "./viewer.ts";

/** Sends the world to every peer. A large crowd is split into send groups on different ticks, to spread the work. */
export class Replicator implements Omit<Notifier, "disconnect"> {
  readonly #world: World;
  readonly #usage: LinkUsage;
  readonly #notices: NoticeEncoder;
  readonly #newGroup: () => SendGroup;
  /** A group sends on the ticks where `tick % TICKS_PER_SEND` is its index. */
  readonly #groups: SendGroup[];
  readonly #peers = new Map<WorldPlayer, { readonly group: SendGroup; readonly viewer: Viewer }>();
  /** The players whose join has been put into the roster. */
  readonly #listed = new Set<WorldPlayer>();

  constructor(host: ModHost, info: WorldInfo) {
    this.#world = host.world;
    this.#usage = new LinkUsage(host.mods);
    this.#notices = new NoticeEncoder(host);
    this.#newGroup = () => new SendGroup(host, info, this.#usage, this.#notices);
    this.#groups = [this.#newGroup()];
  }

  /** The bytes that have been sent on a mod's account so far, over all peers. */
  bytesOf(mod: number): number {
    return Math.round(this.#usage.bytesOf(mod));
  }

  add(peer: number, player: WorldPlayer): void {
    this.remove(player);
    const groups = this.#groups;
    let group = groups.reduce((smallest, each) => (each.size < smallest.size ? each : smallest));
    if (group.size >= SEND_GROUP_PEERS && groups.length < TICKS_PER_SEND) {
      group = this.#newGroup();
      groups.push(group);
    }
    this.#peers.set(player, { group, viewer: group.add(peer, player) });
  }

  remove(player: WorldPlayer): void {
    const entry = this.#peers.get(player);
    entry?.group.remove(entry.viewer);
    this.#peers.delete(player);
    this.#listed.delete(player);
  }

  setDelivery(player: WorldPlayer, delivery: Delivery): void {
    const entry = this.#peers.get(player);
    entry?.group.setDelivery(entry.viewer, delivery);
  }

  /** Until this is called, the player's link has room for everything. */
  setBudget(player: WorldPlayer, bytesPerSend: number): void {
    const entry = this.#peers.get(player);
    if (entry) entry.viewer.shares.budget = bytesPerSend;
  }

  notify(player: WorldPlayer, notice: Notice): void {
    const viewer = this.#peers.get(player)?.viewer;
    const isKept = viewer?.delivery === "paused" && (notice.type === "chat" || notice.type === "say");
    if (viewer?.delivery === "live" || isKept) viewer.outbox.add(this.#notices.queued(notice), isKept);
  }

  stateChanged(player: WorldPlayer, payer: number, notice: StateNotice): void {
    this.#peers.get(player)?.viewer.outbox.show(payer, notice);
  }

  uiChanged(player: WorldPlayer, mod: number, id: string): void {
    const viewer = this.#peers.get(player)?.viewer;
    if (viewer?.inSync) viewer.outbox.viewChanged(mod, id, player.ui.get(mod)?.has(id) === true);
  }

  /** Call at the end of every tick. */
  collectChanges(): void {
    for (const group of this.#groups) group.collectChanges();
  }

  /**
   * Call after every tick. Appends `varint peer, sized packet` for each peer whose turn it is and who has updates. With
   * `complete`, all peers are sent to, no move waits for its cell's turn, and a peer with no budget gets its whole view.
   */
  send(output: ByteWriter, complete: boolean): void {
    const { tick, players } = this.#world;
    for (const [player, by] of players.rosterChanges) this.#noteRosterChange(player, by);
    if (players.rosterChanges.size > 0) players.rosterChanges.clear();
    if (complete) for (const group of this.#groups) group.send(output, true);
    else this.#groups[tick % TICKS_PER_SEND]?.send(output, false);
  }

  /** The host pays for joins and leaves. A later change of colour, body or seat is charged to the mod that made it. */
  #noteRosterChange(player: WorldPlayer, by: number): void {
    const payer = this.#listed.has(player) ? by : HOST;
    if (player.character) this.#listed.add(player);
    for (const { rosterChanges } of this.#groups)
      if (rosterChanges.get(player) !== HOST) rosterChanges.set(player, payer);
  }
}
