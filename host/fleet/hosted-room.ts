import type { RequestListener } from "node:http";
import { plainText } from "../formats/plain-text.ts";
import { type Hosting, runSession } from "../server/hosting.ts";
import type { Metrics } from "../server/http/metrics.ts";
import { createRoutes, type RouteOptions } from "../server/http/routes.ts";
import { AccessControl } from "../server/peers/access-control.ts";
import { ConnectionManager } from "../server/peers/connection-manager.ts";
import { createModeration, type Moderation } from "../server/peers/moderation.ts";
import { Downloads } from "../server/peers/offer.ts";
import { Profiler } from "../server/profiler.ts";
import { HostSession } from "../server/session.ts";
import type { Log } from "../server/start-host.ts";
import { type Announcement, Route } from "../wire/handshake.ts";
import type { ListedRoom } from "../wire/lobby.ts";
import { LobbyError, roomIsGone, worldIsBusy } from "./lobby-error.ts";
import type { Kind } from "./node-config.ts";
import { openRoomConsole } from "./room-console.ts";
import { Seats } from "./seats.ts";

/** `room` is absent from the node's own lines. */
export type NodeLog = Pick<Log, "level" | "message"> & Partial<Log> & { readonly room?: string };

export interface RoomServices extends Required<Pick<RouteOptions, "pageFile">> {
  readonly metrics: Metrics | undefined;
  log(entry: NodeLog): void;
}

interface RoomEndpoint extends Moderation {
  readonly connections: ConnectionManager;
  readonly routes: RequestListener;
  close(): Promise<void>;
}

const POLL_MS = 250;
/** However soon an empty room closes, its creator has this long to get a ticket. */
const FIRST_TICKET_MS = 10_000;
const NAMES_LISTED = 12;

/** One supervised session on a node, from its start until it has been empty for long enough. */
export class HostedRoom {
  readonly id: string;
  readonly kind: Kind;
  /** Resolves once its processes have ended and its world is written: with the error that ended it, if one did. */
  readonly closed: Promise<Error | null>;
  /** Resolves once it has started, or failed to. */
  readonly settled: Promise<void>;
  /** Called when the room's occupancy has changed. */
  onChange: (() => void) | undefined;

  readonly #services: RoomServices;
  readonly #access: AccessControl;
  readonly #seats: Seats;
  readonly #started: Promise<Hosting<RoomEndpoint>>;
  #hosting: Hosting<RoomEndpoint> | undefined;
  #isClosing = false;
  #isWanted = false;
  /** Downloads in progress. They keep the room open, since those players are about to join. */
  #downloads = 0;
  #usedAt = 0;

  /** `access` is shared by the kind's rooms, so that wrong passwords count across them. */
  constructor(id: string, kind: Kind, access: AccessControl, services: RoomServices) {
    this.id = id;
    this.kind = kind;
    this.#access = access;
    this.#services = services;
    this.#seats = new Seats({
      seats: kind.network.maxPlayers,
      keepMs: kind.fleet.seatSeconds * 1000,
      seatsAt: (address) => access.playersAllowedAt(address),
    });
    this.#started = this.#start();
    this.settled = Promise.allSettled([this.#started]).then(() => {});
    this.closed = this.#run();
  }

  /** Undefined before the room has started, and once it is closing. */
  get endpoint(): RoomEndpoint | undefined {
    return this.#isClosing ? undefined : this.#hosting?.listener;
  }

  get players(): number {
    return this.endpoint?.connections.joined.size ?? 0;
  }

  get hasStarted(): boolean {
    return this.#hosting !== undefined;
  }

  get isClosing(): boolean {
    return this.#isClosing;
  }

  /** Who is playing, and who has a seat or a ticket. */
  get occupancy(): Pick<ListedRoom, "players" | "names" | "taken" | "claims" | "salt"> {
    const shown = this.kind.description.locked ? [] : [...(this.endpoint?.connections.joined.values() ?? [])];
    const names = shown.slice(0, NAMES_LISTED).map(({ seat }) => seat?.name ?? "");
    const { taken, claims, salt } = this.#seats;
    return { players: this.players, names, taken, claims, salt };
  }

  /** Waits for the room to start, and issues a ticket. Rejects with a `LobbyError`. */
  async ticketFor(address: string, password: string | undefined): Promise<string> {
    checkCaller(this.#access, address, password);
    await this.ready();
    this.#isWanted = true;
    return this.#seats.issue(address);
  }

  /** Waits for the room to start. Rejects with a `LobbyError`. */
  async ready(): Promise<void> {
    await this.#started.catch(() => {
      throw new LobbyError(502, "The session could not be started. Whoever runs the fleet finds why in its log.");
    });
    if (this.#isClosing) throw this.kind.description.saved ? worldIsBusy() : roomIsGone();
  }

  /** Notifies the players of a shutdown, and saves the world in case the node is killed early. */
  announce(words: () => Announcement): void {
    // A room that is still starting has promised a ticket, so it is notified too.
    void this.settled.then(() => this.endpoint?.connections.announce(words));
    // The final save reports any failure.
    if (this.endpoint && this.kind.fleet.save) this.#hosting?.session.save().catch(() => {});
  }

  close(): void {
    this.#isClosing = true;
    this.onChange?.();
    this.#started.then((hosting) => hosting.close()).catch(() => {});
  }

  async #start(): Promise<Hosting<RoomEndpoint>> {
    const { id: room, kind } = this;
    const { log, metrics, pageFile } = this.#services;
    const session = await HostSession.open({
      save: kind.fleet.save ?? undefined,
      load: async () => kind.loaded,
      onLog: ({ fault: _, ...entry }) => log({ ...entry, room }),
    });
    const open = async (): Promise<RoomEndpoint> => {
      const access = new AccessControl(kind.network, session);
      const downloads = new Downloads(kind.loaded, (message) => session.log("warn", message));
      const connections = new ConnectionManager(session, access, downloads, { seatPolicy: this.#seats });
      return {
        ...createModeration(connections, access),
        connections,
        routes: this.#countDownloads(createRoutes(downloads, access, { pageFile })),
        close: () => connections.close(),
      };
    };
    const profiler = new Profiler(session);
    const watch = metrics?.watch(kind.id, session, profiler);
    const starting = runSession(session, open, watch?.stepped ?? (() => profiler.stepped()));
    void Promise.allSettled([starting.then(({ closed }) => closed)]).then(watch?.close);
    this.#hosting = await starting;
    openRoomConsole(this.#hosting, profiler, kind.fleet.save ?? undefined);
    return this.#hosting;
  }

  async #run(): Promise<Error | null> {
    const log = (level: Log["level"], message: string): void => this.#services.log({ level, message, room: this.id });
    let timer: NodeJS.Timeout | undefined;
    const error = await this.#started.then(
      ({ closed }) => {
        log("info", `A session of the kind ${this.kind.id} has opened.`);
        timer = this.#pollOccupancy();
        return closed;
      },
      (thrown: Error) => thrown,
    );
    clearInterval(timer);
    this.#isClosing = true;
    const { save } = this.kind.fleet;
    if (error) log("error", plainText(`The session has failed. ${error.message}`));
    else log("info", plainText(`The session has closed${save ? `, and its world is kept in ${save}` : ""}.`));
    return error;
  }

  #countDownloads(routes: RequestListener): RequestListener {
    return (request, response) => {
      routes(request, response);
      if (!request.url?.startsWith(Route.content)) return;
      this.#downloads++;
      response.on("close", () => {
        this.#downloads--;
        if (response.statusCode === 200) this.#usedAt = performance.now();
      });
    };
  }

  #pollOccupancy(): NodeJS.Timeout {
    this.#usedAt = performance.now();
    let known = "";
    return setInterval(() => {
      if (this.#isClosing) return;
      const now = performance.now();
      const idleLimitMs = Math.max(this.kind.fleet.emptySeconds * 1000, this.#isWanted ? 0 : FIRST_TICKET_MS);
      if (this.#seats.taken > 0) this.#usedAt = now;
      else if (this.#downloads === 0 && now - this.#usedAt >= idleLimitMs) this.close();
      const present = JSON.stringify(this.occupancy);
      if (present !== known) this.onChange?.();
      known = present;
    }, POLL_MS);
  }
}

/** Checks bans and the password. Tickets and rooms are limited, so only those who could join may take one. */
export function checkCaller(access: AccessControl, address: string, password: string | undefined): void {
  const denial = access.checkBans(address) ?? access.checkPassword(address, password);
  if (!denial) return;
  if (password) access.warn(`A request from ${address} was refused`, denial);
  throw new LobbyError(denial.status, denial.reason);
}
