import { setTimeout as sleep } from "node:timers/promises";
import { sha256 } from "../content/sha256.ts";
import { TaskQueue } from "../runtime/task-queue.ts";
import { isLoopback, subnetOf } from "../server/peers/addresses.ts";
import type { JoinTicket, Lobby } from "../wire/lobby.ts";
import { chooseNodes, type Directory, isWorld, listLobby, type RoomRecord } from "./directory.ts";
import { LobbyError, roomIsGone, unpackRefusal, worldIsBusy } from "./lobby-error.ts";
import { Membership, type NodeContext, roomAddress } from "./membership.ts";
import type { Caller } from "./rooms.ts";
import { defineSessionRoom, ROOM_TYPE, type RoomRequest, type TicketAnswer } from "./session-room.ts";

const USUAL_ROOMS_PER_ADDRESS = 4;
const WAIT_MS = { answer: 3000, start: 60_000 };
const LISTING_TRIES = 30;
const REDIS_DOWN =
  "Matchmaking is down, because this node cannot reach Redis. Running sessions go on. Try again shortly.";

type Listing = Directory["rooms"][number];

/** The lobby's operations on the fleet. Each rejects with a `LobbyError`. Colyseus allows one per process. */
export class Matchmaking {
  readonly membership: Membership;

  readonly #node: NodeContext;
  /** Rooms are placed one at a time, so that each placement and its creator's limit count the previous room. */
  readonly #placements = new TaskQueue();

  private constructor(node: NodeContext) {
    this.#node = node;
    this.membership = new Membership(node);
  }

  static async open(node: NodeContext): Promise<Matchmaking> {
    const { matchMaker } = node.colyseus;
    const opened = new Matchmaking(node);
    await matchMaker.setup(
      node.backend.presence,
      node.backend.driver,
      undefined,
      async (_, { node }: RoomRequest) => node,
    );
    matchMaker.defineRoomType(ROOM_TYPE, defineSessionRoom(node, opened.membership));
    await matchMaker.accept();
    await opened.membership.join().catch(async (error: unknown) => {
      await opened.close();
      throw error;
    });
    return opened;
  }

  async list(): Promise<Lobby> {
    return listLobby(await this.#read());
  }

  /** Gets a ticket for a room. A saved world is opened if necessary. */
  async enter(id: string, caller: Caller): Promise<JoinTicket> {
    const { rooms, address } = this.#node;
    await this.#letWorldClose(id);
    // A room on this node can be entered even without Redis.
    if (rooms.byId.has(id))
      return { room: id, url: roomAddress(address, id), ticket: await rooms.ticketFor(id, caller) };
    const directory = await this.#read();
    const listing = directory.rooms.find(({ record }) => record.id === id);
    if (listing) return this.#ask(listing, caller);
    if (isWorld(directory, id)) return this.create(id, caller);
    throw roomIsGone();
  }

  /** Opens a room and gets a ticket for it. A saved world only ever has one room. */
  async create(kind: string, caller: Caller): Promise<JoinTicket> {
    await this.#letWorldClose(kind);
    return this.#ask(await this.#placements.run(() => this.#place(kind, caller)), caller);
  }

  /** Starts a saved world on this node, without taking a ticket. */
  async openWorld(id: string, caller: Caller): Promise<void> {
    const { rooms } = this.#node;
    await this.#letWorldClose(id);
    const listing = rooms.byId.has(id) ? undefined : await this.#placements.run(() => this.#place(id, caller));
    const room = rooms.byId.get(id);
    if (room) return room.ready();
    if (rooms.worlds.held.has(id)) throw worldIsBusy();
    throw new LobbyError(410, `That world is on another node. Join it at ${listing?.record.url}`);
  }

  /** The address of an open room or an available saved world. Null when it is on this node. */
  async locate(id: string): Promise<string | null> {
    const directory = await this.#read();
    let url = directory.rooms.find(({ record }) => record.id === id)?.record.url;
    if (url === undefined) {
      const nodes = isWorld(directory, id) ? chooseNodes(directory, id) : roomIsGone();
      if (nodes instanceof LobbyError) throw nodes;
      url = roomAddress(nodes[0]?.address ?? "", id);
    }
    return url === roomAddress(this.#node.address, id) ? null : url;
  }

  /** Call once this node's rooms have closed. */
  async close(): Promise<void> {
    await this.membership.leave();
    // Without Redis, Colyseus cannot clean up; the other nodes' health checks will.
    const tidied = this.#node.colyseus.matchMaker.gracefullyShutdown().catch(() => {});
    // Colyseus waits forever for a room that closed while it was being listed.
    await Promise.race([tidied, sleep(WAIT_MS.answer, undefined, { ref: false })]);
  }

  /** A world that is being written can be opened again once that is done. */
  async #letWorldClose(id: string): Promise<void> {
    const room = this.#node.rooms.byId.get(id);
    if (room?.isClosing && room.kind.description.saved) await room.closed;
  }

  async #place(kind: string, caller: Caller): Promise<Listing> {
    const directory = await this.#read();
    const isSaved = isWorld(directory, kind);
    const findWorld = ({ rooms }: Directory) => rooms.find(({ record }) => isSaved && record.id === kind);
    const open = findWorld(directory);
    if (open) return open;
    const nodes = chooseNodes(directory, kind);
    if (nodes instanceof LobbyError) throw nodes;
    const creator = isSaved ? "" : this.#checkCreator(directory, caller);

    let refusal: LobbyError | undefined;
    let isBusy = false;
    for (const { id: node, publicKey } of nodes) {
      try {
        const order: RoomRequest = { node, kind, caller: this.#node.key.seal(publicKey, caller), creator };
        const { roomId, metadata } = await this.#node.colyseus.matchMaker.createRoom(ROOM_TYPE, order);
        return { roomId, record: metadata as RoomRecord };
      } catch (error) {
        refusal = unpackRefusal(error) ?? this.#noAnswer();
        if (refusal.status !== 503) throw refusal;
        isBusy ||= refusal.message === worldIsBusy().message;
      }
    }
    // Someone has opened it through another node in the same moment, and it is about to be listed.
    for (let tries = 0; isBusy && tries < LISTING_TRIES; tries++) {
      const opened = findWorld(await this.#read());
      if (opened) return opened;
      await sleep(WAIT_MS.answer / LISTING_TRIES);
    }
    throw refusal;
  }

  #checkCreator({ rooms }: Directory, { address }: Caller): string {
    const creator = sha256(subnetOf(address)).slice(0, 16);
    const most =
      this.#node.config.fleet.maxRoomsPerAddress ?? (isLoopback(address) ? Infinity : USUAL_ROOMS_PER_ADDRESS);
    if (rooms.filter(({ record }) => record.creator === creator).length < most) return creator;
    const remedy = "Join one, or wait until one has emptied and closed.";
    throw new LobbyError(
      429,
      `Your address has opened its share of sessions (max_rooms_per_address is ${most}). ${remedy}`,
    );
  }

  /** Asks a room for a ticket. It polls with short calls, to tell a slow start from a node that has died. */
  async #ask({ roomId, record }: Listing, caller: Caller): Promise<JoinTicket> {
    const { matchMaker } = this.#node.colyseus;
    const { key } = this.#node;
    const sealed = key.seal(record.publicKey, caller);
    const deadline = performance.now() + WAIT_MS.start;
    let silences = 0;
    while (performance.now() < deadline) {
      const answer: TicketAnswer | undefined = await matchMaker
        .remoteRoomCall<{ ticketFor: unknown }>(roomId, "ticketFor", [sealed], WAIT_MS.answer)
        .catch(() => undefined);
      if (answer === "starting") continue;
      if (answer && "reason" in answer) throw new LobbyError(answer.status, answer.reason);
      if (answer) return { room: record.id, url: record.url, ticket: key.open(answer.ticket) };
      // Colyseus lists a room a moment before the room listens, so one call may be lost.
      if (!(await this.#read()).rooms.some((room) => room.roomId === roomId))
        throw record.saved ? worldIsBusy() : roomIsGone();
      if (++silences > 1) throw this.#noAnswer();
    }
    throw new LobbyError(503, "That session is taking long to start. Look for it in the lobby in a minute.");
  }

  async #read(): Promise<Directory> {
    const directory = this.#node.backend.isUp() && (await this.membership.read().catch(() => undefined));
    if (!directory) throw new LobbyError(503, REDIS_DOWN);
    return directory;
  }

  #noAnswer(): LobbyError {
    return new LobbyError(
      503,
      this.#node.backend.isUp() ? "That session's node does not answer. Try again shortly." : REDIS_DOWN,
    );
  }
}
