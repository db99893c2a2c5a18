import { randomBytes } from "node:crypto";
import { Guard } from "../server/peers/guard.ts";
import { checkCaller, HostedRoom, type RoomServices } from "./hosted-room.ts";
import type { Kind, Plan } from "./read-plan.ts";
import { Refused, roomIsGone, worldIsBusy } from "./refused.ts";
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

  readonly #plan: Plan;
  readonly #services: RoomServices;
  readonly #guards = new Map<string, Guard>();
  /** When each saved world last failed to start, by `performance.now()`. */
  readonly #failedAt = new Map<string, number>();

  /** Throws when a lone node has nowhere to keep a world. */
  constructor(plan: Plan, services: RoomServices, { isAlone }: { readonly isAlone: boolean }) {
    this.#plan = plan;
    this.#services = services;
    this.worlds = new WorldFiles(plan.kinds.values(), isAlone, (message) => services.log({ level: "info", message }));
    for (const kind of plan.kinds.values()) {
      const log: ConstructorParameters<typeof Guard>[1]["log"] = (level, message) => services.log({ level, message });
      this.#guards.set(kind.id, new Guard(kind.network, { tick: 0, log }));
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
    return this.#plan.kinds.get(id)?.description.saved ?? false;
  }

  /** Throws a `LobbyError`, whose status is 503 if another node might accept the request. */
  checkOrder(kindId: string, { address, password }: Caller): { kind: Kind; guard: Guard } {
    const kind = this.#plan.kinds.get(kindId);
    const guard = this.#guards.get(kindId);
    if (!kind || !guard) throw new Refused(503, "That kind of session is not on offer now.");
    if (this.isDraining) throw new Refused(503, "Its node is shutting down. Try again in a minute.");
    checkCaller(guard, address, password);
    if (performance.now() < (this.#failedAt.get(kindId) ?? -Infinity) + RESTART_AFTER_MS) {
      throw new Refused(503, "That world could not be started just now. Whoever runs the fleet finds why in its log.");
    }
    return { kind, guard };
  }

  /** Returns at once, while the session starts. Throws as `checkOrder` does. */
  open(kindId: string, caller: Caller): HostedRoom {
    const { kind, guard } = this.checkOrder(kindId, caller);
    if (kind.description.saved) this.#checkWorld(kind.id);
    else if (this.unsavedCount >= this.#plan.fleet.maxRooms) throw new Refused(503, ALL_BUSY);

    const id = kind.description.saved ? kind.id : `${kind.id}-${randomBytes(4).toString("hex")}`;
    const room = new HostedRoom(id, kind, guard, this.#services);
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
    if (this.isDraining) throw new Refused(503, "That session's node is shutting down. Choose another in the lobby.");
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
    throw new Refused(503, "That world's file is no longer on its node. Whoever runs the fleet must put it back.");
  }
}

export const ALL_BUSY = "Every node that offers it has all the sessions that it allows. Join one, or try again later.";
