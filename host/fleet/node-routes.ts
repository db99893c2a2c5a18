import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { plainText } from "../formats/plain-text.ts";
import { distFile } from "../runtime/package-paths.ts";
import { openPageFiles, type PageFile } from "../server/http/page-files.ts";
import { answerProbe, type Probes } from "../server/http/probes.ts";
import {
  type Answer,
  bearerOf,
  denied,
  jsonAnswer,
  NOT_FOUND,
  page,
  pagePolicy,
  plain,
  send,
} from "../server/http/routes.ts";
import type { Denial } from "../server/peers/access-control.ts";
import { subnetOf } from "../server/peers/addresses.ts";
import { refuseUpgrade } from "../server/peers/connection-manager.ts";
import { tokenBuckets } from "../server/peers/token-bucket.ts";
import { Route } from "../wire/handshake.ts";
import { LobbyRoute } from "../wire/lobby.ts";
import type { RoomServices } from "./hosted-room.ts";
import { LobbyError, roomIsGone, worldIsBusy } from "./lobby-error.ts";
import type { Matchmaking } from "./matchmaking.ts";
import type { Caller, Rooms } from "./rooms.ts";
import { tokenSyncPage } from "./token-sync-route.ts";

interface NodeParts extends Probes, Pick<RoomServices, "pageFile" | "log"> {
  readonly rooms: Rooms;
  /** Absent until the node has joined its fleet. */
  matchmaking(): Matchmaking | undefined;
}

/** Rate limits per address. A lobby's page asks for the list every two seconds, and a school has many such pages. */
const RATES = { GET: { burst: 200, perSecond: 20 }, POST: { burst: 100, perSecond: 2 } };
const IN_ROOM = new RegExp(`^${LobbyRoute.rooms}([^/?]+)(.*)$`);

/** Serves the lobby, and each room below its own path. None of Colyseus's own routes or sockets is served. */
export function routeNode(server: Server, parts: NodeParts): void {
  const { access, rooms } = parts;
  const lobbyFile = openPageFiles(distFile("lobby"));
  const rateLimits = { GET: tokenBuckets(RATES.GET, { tick: 0 }), POST: tokenBuckets(RATES.POST, { tick: 0 }) };

  const nodes = (): readonly string[] => parts.matchmaking()?.membership.addresses ?? [];
  const callerOf = (request: IncomingMessage): Caller => ({
    address: access.addressOf(request),
    password: bearerOf(request),
  });

  /** Finds the running room for a request, and makes the request's path relative to it. The node serves its page. */
  function endpointFor(request: IncomingMessage) {
    const [, id = "", rest = ""] = IN_ROOM.exec(request.url ?? "") ?? [];
    const endpoint = /^\/[^?]/.test(rest) && request.method !== "POST" ? rooms.byId.get(id)?.endpoint : undefined;
    if (endpoint) request.url = rest;
    return endpoint;
  }

  /** Resolves with undefined when it has opened a saved world, which must then answer the request. */
  async function route(request: IncomingMessage): Promise<Answer | undefined> {
    const [, path = "", query = ""] = /^([^?]*)(.*)$/.exec(request.url ?? "") ?? [];
    const denial = checkSite(request, path);
    if (denial) {
      access.warn(`A request from ${access.addressOf(request)} was refused`, denial);
      return denied(denial);
    }
    if (!["GET", "HEAD", "POST"].includes(request.method ?? "")) {
      return plain(405, "Only GET and POST are served.", { allow: "GET, HEAD, POST", connection: "close" });
    }
    if (path === LobbyRoute.tokenSync) return tokenSyncPage(request, nodes());
    const [, room, rest = ""] = IN_ROOM.exec(path) ?? [];
    if (request.method === "POST") {
      const caller = callerOf(request);
      const kind = path.startsWith(LobbyRoute.kinds) ? path.slice(LobbyRoute.kinds.length) : undefined;
      if (kind !== undefined) return uncached(await matchmakerFor(request, "POST").create(kind, caller));
      return room && rest === Route.ticket
        ? uncached(await matchmakerFor(request, "POST").enter(room, caller))
        : NOT_FOUND;
    }
    if (room) return routeRoom(request, room, rest, query);
    if (path === LobbyRoute.list) return uncached(await matchmakerFor(request, "GET").list());
    if (path === LobbyRoute.nodes) return uncached({ nodes: nodes() });
    if (path === Route.offer)
      return jsonAnswer(404, { reason: "This is a fleet's lobby, and no session.", lobby: true });
    const name = path === "/" ? "index.html" : path.slice(1);
    return serve(request, await (name === "page.css" ? parts.pageFile(name) : lobbyFile(name)));
  }

  /** A room's page, and whatever is asked of a room that is not running here. */
  async function routeRoom(
    request: IncomingMessage,
    id: string,
    rest: string,
    query: string,
  ): Promise<Answer | undefined> {
    // Relative, since a proxy may have put the node below a path.
    if (rest === "") return plain(308, "It is one level down.", { location: `./${id}/${query}` });
    if (rest === "/") {
      const isHere = rooms.byId.get(id)?.endpoint || rooms.worlds.held.has(id);
      const location = isHere ? null : await locate(request, id, query);
      if (location) return plain(303, "That session is not open on this node.", { location });
      return serve(request, await parts.pageFile("index.html"));
    }
    if (!rooms.isWorld(id)) throw roomIsGone();
    const file = await parts.pageFile(rest.slice(1));
    if (file) return serve(request, file);
    // Only a peer that is about to join asks for the offer. A crawler must not open a world, nor decide where it is made.
    if (rest !== Route.offer) throw worldIsBusy();
    await matchmakerFor(request, "GET").openWorld(id, callerOf(request));
    return undefined;
  }

  /** The redirect for this room, if any. For an unavailable room it is the lobby, which shows the reason. */
  async function locate(request: IncomingMessage, id: string, query: string): Promise<string | null> {
    try {
      const url = await matchmakerFor(request, "GET").locate(id);
      return url && url + query;
    } catch (error) {
      if (!(error instanceof LobbyError)) throw error;
      return `../../${query}${error.status === 410 || rooms.isWorld(id) ? `#closed=${id}` : ""}`;
    }
  }

  /** Only the fleet's own pages may post a browser's tokens. Browsers always send the origin of a POST. */
  function checkSite(request: IncomingMessage, path: string): Denial | undefined {
    if (path !== LobbyRoute.tokenSync || request.method !== "POST") return access.checkSite(request);
    const { origin, ...headers } = request.headers;
    if (nodes().some((node) => new URL(node).origin === origin)) return access.checkSite({ headers });
    return { status: 403, reason: "Only a node of this fleet can pass a token on. Go back, and join again." };
  }

  /** Serves a page file, with a policy that lets the page check the other nodes' health. */
  function serve(request: IncomingMessage, file: PageFile | undefined): Answer | Promise<Answer> {
    return file ? page(request, file, pagePolicy(nodes().map(policySource))) : NOT_FOUND;
  }

  /** Returns the matchmaker, or throws a `LobbyError` if the caller is banned or rate-limited. */
  function matchmakerFor(request: IncomingMessage, method: keyof typeof RATES): Matchmaking {
    const address = access.addressOf(request);
    const ban = access.checkBans(address);
    if (ban) throw new LobbyError(ban.status, ban.reason);
    if (access.playersAllowedAt(address) < Infinity && !rateLimits[method](subnetOf(address)).take()) {
      throw new LobbyError(429, "Too many requests have come from your address. Try again in a minute.");
    }
    const fleet = parts.matchmaking();
    if (!fleet) throw new LobbyError(503, "This node is starting. Try again in a moment.");
    // A large world may take longer to open than a connection may be idle.
    request.setTimeout(0);
    return fleet;
  }

  function explain(error: Error): Answer {
    if (!(error instanceof LobbyError)) {
      parts.log({ level: "error", message: plainText(`A request to the lobby failed: ${error.message}`) });
      return jsonAnswer(500, { reason: "The lobby has failed. Whoever runs it finds why in its log." });
    }
    const { status, message: reason } = error;
    return status === 401 || status === 429 ? denied({ status, reason }) : jsonAnswer(status, { reason });
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.url === "/healthz") response.setHeader("access-control-allow-origin", "*");
    let endpoint = endpointFor(request);
    const own = endpoint ? undefined : await (answerProbe(request, parts) ?? route(request).catch(explain));
    if (!own) endpoint ??= endpointFor(request);
    if (endpoint) endpoint.routes(request, response);
    else send(response, own ?? explain(worldIsBusy()));
  }

  server.on("request", (request, response) => void answer(request, response));
  server.on("upgrade", (request, stream, head) => {
    const endpoint = endpointFor(request);
    if (endpoint) endpoint.connections.upgrade(request, stream, head);
    else refuseUpgrade(stream, "410 Gone", { reason: roomIsGone().message });
  });
}

function uncached(value: object): Answer {
  return jsonAnswer(200, value, { "cache-control": "no-store" });
}

/** A content security policy cannot name an IPv6 address, so for one of those the whole scheme is allowed. */
function policySource(address: string): string {
  const { origin, protocol, hostname } = new URL(address);
  return /^[a-z\d.-]+$/.test(hostname) ? origin : protocol;
}
