import type { IRoomCache, Room } from "@colyseus/core";
import { isRecord } from "../../sdk/checks.ts";
import { tryParseJson } from "../runtime/attempt.ts";
import { LobbyRoute } from "../wire/lobby.ts";
import type { Backend, Colyseus } from "./backend.ts";
import { type Directory, isMade, type NodeRecord, RECORD_VERSION, type RoomRecord } from "./directory.ts";
import type { HostedRoom, NodeLog } from "./hosted-room.ts";
import type { NodeConfig } from "./node-config.ts";
import type { NodeKey } from "./node-key.ts";
import type { Rooms } from "./rooms.ts";

export interface NodeContext {
  readonly colyseus: Colyseus;
  readonly backend: Backend;
  readonly config: NodeConfig;
  readonly rooms: Rooms;
  readonly key: NodeKey;
  /** See `NodeRecord.address`. */
  readonly address: string;
  log(entry: NodeLog): void;
}

const NODES_KEY = "modyard:nodes";
const WORLDS_KEY = "modyard:worlds";
const HEARTBEAT_MS = 1000;

/**
 * Publishes this node's state to the fleet. Each heartbeat publishes all of it again, so it does not matter what Redis
 * has missed or forgotten. Colyseus checks the other nodes' health, and removes the rooms of dead ones.
 */
export class Membership {
  /** The addresses of the nodes that were up when Redis last answered. Empty for a lone node with no address. */
  addresses: readonly string[] = [];

  readonly #node: NodeContext;
  /** By Colyseus's id of the room. */
  readonly #listings = new Map<string, { readonly listing: Room; describe(): RoomRecord }>();
  #timer: NodeJS.Timeout | undefined;
  #hasLeft = false;

  constructor(node: NodeContext) {
    this.#node = node;
  }

  get id(): string {
    return this.#node.colyseus.matchMaker.processId;
  }

  async join(): Promise<void> {
    const { colyseus, backend, address, rooms } = this.#node;
    const { nodes, pins } = await this.read();
    for (const other of nodes.filter((node) => node.id !== this.id && node.address === address)) {
      if (!(await colyseus.matchMaker.healthCheckProcessId(other.id))) continue;
      throw new Error(`Another node of this fleet has the address ${address}. Give each its own --public-url.`);
    }
    // A world whose file was removed from this node may be held by another node, but must not be created again.
    const moved = Object.keys(pins).filter((world) => pins[world] === address && !rooms.worlds.held.has(world));
    rooms.worlds.review((world) => moved.includes(world));
    for (const world of moved) await backend.presence.hdel(WORLDS_KEY, world);
    await this.#pinWorlds();
    await this.publish();
    let isBeating = false;
    this.#timer = setInterval(async () => {
      if (isBeating || !backend.isUp()) return;
      isBeating = true;
      // The backend reports its own loss.
      await this.#heartbeat().catch(() => {});
      isBeating = false;
    }, HEARTBEAT_MS);
  }

  async leave(): Promise<void> {
    clearInterval(this.#timer);
    this.#hasLeft = true;
    await this.#unpinUnmade();
    await this.#node.backend.presence.hdel(NODES_KEY, this.id);
  }

  /** Makes a new Colyseus room the listing of our room, until our room closes. */
  list(listing: Room, room: HostedRoom, creator: string): void {
    const { address, rooms, key } = this.#node;
    const describe = (): RoomRecord => ({
      ...{ version: RECORD_VERSION, id: room.id, kind: room.kind.id, ...room.kind.description, creator },
      url: roomAddress(address, room.id),
      ...room.occupancy,
      endsIn: rooms.endsIn,
      publicKey: key.publicKey,
      listed: room.endpoint !== undefined,
    });
    this.#listings.set(listing.roomId, { listing, describe });
    room.onChange = () => void listing.setMetadata(describe());
    room.onChange();
    void this.publish();
    void room.closed.then(() => {
      room.onChange = undefined;
      this.#listings.delete(listing.roomId);
      // Deferred, since Colyseus may still be creating the listing, and cannot disconnect it until then.
      setImmediate(() => void Promise.all([listing.disconnect(), this.publish()]));
    });
  }

  /** Pins a world that no node has created to this node, unless another node was quicker. */
  async pinNewWorld(world: string): Promise<void> {
    const { backend, rooms, address } = this.#node;
    if ((await backend.claim(WORLDS_KEY, world, address)) === address) rooms.worlds.held.add(world);
  }

  async publish(): Promise<void> {
    if (!this.#hasLeft) await this.#node.backend.presence.hset(NODES_KEY, this.id, JSON.stringify(this.#describe()));
  }

  async read(): Promise<Directory> {
    const { presence, driver } = this.#node.backend;
    const [records, channels, listings, pins] = await Promise.all([
      presence.hgetall(NODES_KEY),
      // Redis drops a killed node's subscription at once, long before a health check would time out.
      presence.channels("p:*"),
      driver.query({}),
      presence.hgetall(WORLDS_KEY),
    ]);
    const others = Object.entries(records).filter(([id]) => id !== this.id && channels.includes(`p:${id}`));
    const nodes = [this.#describe(), ...others.map(([, text]) => tryParseJson(text)).filter(isCurrent<NodeRecord>)];
    const alive = new Set(nodes.map(({ id }) => id));
    const rooms = listings.flatMap(({ roomId, processId, metadata }: IRoomCache) => {
      const record: unknown = processId === this.id ? this.#listings.get(roomId)?.describe() : metadata;
      return alive.has(processId) && isCurrent<RoomRecord>(record) ? [{ roomId, record }] : [];
    });
    this.addresses = nodes
      .map(({ address }) => address)
      .filter((address) => /^https?:\/\//.test(address) && URL.canParse(address));
    return { nodes, rooms, pins };
  }

  async #heartbeat(): Promise<void> {
    const { colyseus, backend, rooms } = this.#node;
    const { matchMaker } = colyseus;
    await this.#unpinUnmade();
    await this.#pinWorlds();
    const directory = await this.read();
    rooms.worlds.review((id) => isMade(directory, id));
    await this.publish();
    const [records, listings] = await Promise.all([backend.presence.hgetall(NODES_KEY), backend.driver.query({})]);

    const stored = new Map(
      listings.filter(({ processId }) => processId === this.id).map((each) => [each.roomId, each]),
    );
    for (const roomId of stored.keys()) if (!this.#listings.has(roomId)) await backend.driver.remove(roomId);
    for (const [roomId, { listing, describe }] of this.#listings) {
      if (JSON.stringify(stored.get(roomId)?.metadata) !== JSON.stringify(describe()))
        await listing.setMetadata(describe());
    }
    for (const other of new Set([...Object.keys(records), ...listings.map(({ processId }) => processId)])) {
      if (other === this.id) continue;
      void matchMaker.healthCheckProcessId(other).then((alive) => alive || backend.presence.hdel(NODES_KEY, other));
    }
  }

  /** Releases the pin of a world whose first session created no file. */
  async #unpinUnmade(): Promise<void> {
    const { backend, rooms } = this.#node;
    for (const world of rooms.worlds.makeable) {
      if (!rooms.byId.has(world) && rooms.worlds.held.delete(world)) await backend.presence.hdel(WORLDS_KEY, world);
    }
  }

  /** If a world is pinned elsewhere, this node has only a copy, and does not try again even if Redis loses the pin. */
  async #pinWorlds(): Promise<void> {
    const { backend, rooms, address, log } = this.#node;
    for (const world of rooms.worlds.held) {
      const holder = await backend.claim(WORLDS_KEY, world, address);
      if (holder === null || holder === address) continue;
      rooms.worlds.held.delete(world);
      rooms.byId.get(world)?.close();
      const remedy = `To move it here, start that node without its file, or run HDEL ${WORLDS_KEY} ${world} in Redis; then restart this one.`;
      log({
        level: "warn",
        message: `The world ${world} is pinned to ${holder}, so this node leaves its copy shut. ${remedy}`,
      });
    }
  }

  #describe(): NodeRecord {
    const { config, rooms, address, key } = this.#node;
    return {
      ...{ version: RECORD_VERSION, id: this.id, address, publicKey: key.publicKey },
      kinds: Object.fromEntries([...config.kinds].map(([id, { description }]) => [id, description])),
      held: [...rooms.worlds.held],
      made: [...rooms.worlds.made],
      makeable: rooms.worlds.makeable,
      rooms: rooms.byId.size,
      free: config.fleet.maxRooms - rooms.unsavedCount,
      players: rooms.players,
      draining: rooms.isDraining,
    };
  }
}

export function roomAddress(node: string, room: string): string {
  return `${node}${LobbyRoute.rooms.slice(1)}${room}/`;
}

function isCurrent<Stored>(record: unknown): record is Stored {
  return isRecord(record) && record.version === RECORD_VERSION;
}
