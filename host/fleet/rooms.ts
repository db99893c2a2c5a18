import { randomBytes } from "node:crypto";
import { AccessControl } from "../server/peers/access-control.ts";
import { checkCaller, HostedRoom, type RoomServices } from "./hosted-room.ts";
import { LobbyError, roomIsGone, worldIsBusy } from "./lobby-error.ts";
import type { Kind, NodeConfig } from "./node-config.ts";
import { WorldFiles } from "./world-files.ts";

/** Who asks for a place or a room. */
export interface Caller {
  readonly address: string;
  readonly password?: string | undefined;
}

/** The wait after a world fails to start. Pages retry every few seconds, and each start costs two processes. */
const RESTART_AFTER_MS = 30_000;

/** This node's own rooms. They do not depend on the matchmaker, so they keep running without it. */
export class Rooms {
  readonly byId = new Map<string, HostedRoom>();
  readonly worlds: WorldFiles;
  /** When the sessions are ended, by `performance.now()`, once the node drains. */
  endsAt = Infinity;
  /** Whether a saved world has ended with an error since the drain began. */
  hasLostWorld = false;

  readonly #config: NodeConfig;
  readonly #services: RoomServices;
  readonly #accessByKind = new Map<string, AccessControl>();
  /** When each saved world last failed to start, by `performance.now()`. */
  readonly #failedAt = new Map<string, number>();

  /** Throws when a lone node has nowhere to keep a world. */
  constructor(config: NodeConfig, services: RoomServices, { isAlone }: { readonly isAlone: boolean }) {
    this.#config = config;
    this.#services = services;
    this.worlds = new WorldFiles(config.kinds.values(), isAlone, (message) => services.log({ level: "info", message }));
    for (const kind of config.kinds.values()) {
      const log: ConstructorParameters<typeof AccessControl>[1]["log"] = (level, message) =>
        services.log({ level, message });
      this.#accessByKind.set(kind.id, new AccessControl(kind.network, { tick: 0, log }));
    }
  }

  get isDraining(): boolean {
    return this.endsAt < Infinity;
  }

  /** In whole seconds. Null unless the node drains. */
  get endsIn(): number | null {
    return this.isDraining ? Math.max(0, Math.ceil((this.endsAt - performance.now()) / 1000)) : null;
  }

  /** The rooms that count against `max_rooms`. Saved worlds do not, or other rooms could keep them from opening. */
  get unsavedCount(): number {
    return [...this.byId.values()].filter(({ kind }) => !kind.description.saved).length;
  }

  get players(): number {
    return [...this.byId.values()].reduce((sum, room) => sum + room.players, 0);
  }

  isWorld(id: string): boolean {
    return this.#config.kinds.get(id)?.description.saved ?? false;
  }

  /** Throws a `LobbyError`, whose status is 503 if another node might accept the request. */
  checkRequest(kindId: string, { address, password }: Caller): { kind: Kind; access: AccessControl } {
    const kind = this.#config.kinds.get(kindId);
    const access = this.#accessByKind.get(kindId);
    if (!kind || !access) throw new LobbyError(503, "That kind of session is not on offer now.");
    if (this.isDraining) throw new LobbyError(503, "Its node is shutting down. Try again in a minute.");
    checkCaller(access, address, password);
    if (performance.now() < (this.#failedAt.get(kindId) ?? -Infinity) + RESTART_AFTER_MS) {
      throw new LobbyError(
        503,
        "That world could not be started just now. Whoever runs the fleet finds why in its log.",
      );
    }
    return { kind, access };
  }

  /** Returns at once, while the session starts. Throws as `checkRequest` does. */
  open(kindId: string, caller: Caller): HostedRoom {
    const { kind, access } = this.checkRequest(kindId, caller);
    if (kind.description.saved) this.#checkWorld(kind.id);
    else if (this.unsavedCount >= this.#config.fleet.maxRooms) throw new LobbyError(503, ALL_BUSY);

    const id = kind.description.saved ? kind.id : `${kind.id}-${randomBytes(4).toString("hex")}`;
    const room = new HostedRoom(id, kind, access, this.#services);
    this.byId.set(id, room);
    void room.closed.then((error) => {
      this.byId.delete(id);
      this.worlds.review();
      if (kind.description.saved && !room.hasStarted) this.#failedAt.set(id, performance.now());
      if (error && this.isDraining && kind.description.saved) this.hasLostWorld = true;
    });
    return room;
  }

  /** Rejects with a `LobbyError`. */
  async ticketFor(id: string, { address, password }: Caller): Promise<string> {
    if (this.isDraining)
      throw new LobbyError(503, "That session's node is shutting down. Choose another in the lobby.");
    const room = this.byId.get(id);
    if (!room) throw this.isWorld(id) ? worldIsBusy() : roomIsGone();
    return room.ticketFor(address, password);
  }

  async close(): Promise<void> {
    const rooms = [...this.byId.values()];
    for (const room of rooms) room.close();
    await Promise.all(rooms.map(({ closed }) => closed));
  }

  #checkWorld(id: string): void {
    if (this.byId.has(id) || !this.worlds.held.has(id)) throw worldIsBusy();
    if (this.worlds.canOpen(id)) return;
    throw new LobbyError(503, "That world's file is no longer on its node. Whoever runs the fleet must put it back.");
  }
}

export const ALL_BUSY = "Every node that offers it has all the sessions that it allows. Join one, or try again later.";
