import { setTimeout as sleep } from "node:timers/promises";
import type { Diagnostic } from "../formats/diagnostic.ts";
import { plainText } from "../formats/plain-text.ts";
import { quote } from "../formats/wording.ts";
import { importOptional, requirePackages } from "../runtime/optional-packages.ts";
import { distFile } from "../runtime/package-paths.ts";
import { METRICS_PACKAGE, openMetrics } from "../server/http/metrics.ts";
import { openPageFiles } from "../server/http/page-files.ts";
import { openWebServer } from "../server/http/web-server.ts";
import { AccessControl } from "../server/peers/access-control.ts";
import { type Backend, type Colyseus, openLocalBackend } from "./backend.ts";
import type { NodeLog } from "./hosted-room.ts";
import { Matchmaking } from "./matchmaking.ts";
import { type NodeConfig, type NodeConfigRequest, readNodeConfig } from "./node-config.ts";
import { NodeKey } from "./node-key.ts";
import { routeNode } from "./node-routes.ts";
import { readRedisAddress } from "./redis-address.ts";
import { openRedisBackend, REDIS_PACKAGES } from "./redis-backend.ts";
import { Rooms } from "./rooms.ts";

/** Each is the flag of `modyard fleet` with the same name. */
export interface NodeOptions extends NodeConfigRequest {
  readonly publicUrl?: string | undefined;
  readonly redis?: string | undefined;
  readonly metrics?: boolean | undefined;
  onLog(entry: NodeLog): void;
  /** The kinds' warnings, and the errors of mods that were left out. */
  onFaults(diagnostics: readonly Diagnostic[]): void;
}

interface FleetNode {
  readonly url: string;
  /** Resolves when the node has ended, and rejects if a world could not be saved then. */
  readonly closed: Promise<void>;
  /** Takes no more rooms or players, tells those who are here, and ends when they have gone or their time is up. */
  drain(): void;
  /** Like `drain`, but ends at once. */
  close(): void;
}

const CORE_PACKAGE = "@colyseus/core";

/** Rejects, with a message that is ready to print, when the node cannot start. */
export async function startNode(options: NodeOptions): Promise<FleetNode> {
  const { onLog: log, redis } = options;
  const redisAddress = redis === undefined ? undefined : readRedisAddress(redis);
  const publicUrl = options.publicUrl === undefined ? undefined : readPublicUrl(options.publicUrl);
  const needed = [CORE_PACKAGE, ...(redis ? REDIS_PACKAGES : []), ...(options.metrics ? [METRICS_PACKAGE] : [])];
  requirePackages("modyard fleet", needed);
  const config = await readNodeConfig(options, publicUrl, process.env.MODYARD_PASSWORD);
  if (redis && !publicUrl && ["0.0.0.0", "::"].includes(config.network.bind)) {
    throw new Error(
      "Other nodes send players here, so give this one's address, as in --public-url https://a.example.com/.",
    );
  }
  options.onFaults(config.diagnostics);

  const colyseus = await importColyseus((text) => log({ level: "error", message: redisAddress?.redact(text) ?? text }));
  const metrics = options.metrics ? await openMetrics([...config.kinds.keys()]) : undefined;
  const pageFile = openPageFiles(distFile("web"));
  const rooms = new Rooms(config, { log, metrics, pageFile }, { isAlone: !redisAddress });
  const access = new AccessControl(
    { ...config.network, maxPlayers: mostPlayers(config) },
    { tick: 0, log: (level, message) => log({ level, message }) },
  );
  const web = await openWebServer(access);
  let backend: Backend | undefined;
  let matchmaking: Matchmaking | undefined;
  const isUp = (): boolean => backend?.isUp() ?? false;
  routeNode(web.server, {
    ...{ access, rooms, metrics, pageFile, log, token: process.env.MODYARD_METRICS_TOKEN },
    matchmaking: () => matchmaking,
    // Losing Redis is not unhealthy: a restart would only end the sessions.
    health: () => ({ status: rooms.isDraining ? "draining" : matchmaking ? "ok" : "starting", matchmaking: isUp() }),
  });
  metrics?.gauge("fleet_matchmaking_up", "Whether this node reaches Redis, or needs none.", () => Number(isUp()));
  metrics?.gauge("fleet_draining", "Whether this node is shutting down.", () => Number(rooms.isDraining));
  try {
    backend = redisAddress ? await openRedisBackend(redisAddress, log) : openLocalBackend(colyseus);
    const address = publicUrl?.href ?? (redis ? web.url : "");
    matchmaking = await Matchmaking.open({ colyseus, backend, config, rooms, address, log, key: new NodeKey() });
  } catch (error) {
    backend?.close();
    await web.close();
    throw error;
  }
  const company = redisAddress ? `with the nodes on Redis at ${redisAddress.shown}` : "alone";
  log({ level: "info", message: `This node works ${company}, and offers: ${[...config.kinds.keys()].join(", ")}` });

  const stop = new AbortController();
  const endIn = (seconds: number): void => {
    rooms.endsAt = Math.min(rooms.endsAt, performance.now() + seconds * 1000);
    stop.abort();
  };
  const stopped = new Promise((resolve) => stop.signal.addEventListener("abort", resolve));
  const closed = stopped.then(async () => {
    announceDrain(rooms, log);
    await matchmaking.membership.publish();
    while (rooms.players > 0 && performance.now() < rooms.endsAt) await sleep(50);
    await rooms.close();
    await matchmaking.close();
    backend.close();
    await web.close();
    if (rooms.hasLostWorld) throw new Error("A world's last moments could not be saved. The log says why.");
    log({ level: "info", message: "This node has ended." });
  });
  return {
    url: publicUrl?.href ?? web.url,
    closed,
    drain: () => endIn(config.fleet.drainSeconds),
    close: () => endIn(0),
  };
}

function announceDrain(rooms: Rooms, log: NodeOptions["onLog"]): void {
  const secondsLeft = (): number => rooms.endsIn ?? 0;
  const when = (): string => (secondsLeft() > 0 ? `in ${secondsLeft()} s` : "now");
  log({
    level: "info",
    message: `Draining: no new sessions or players. Those that are open end ${when()}${secondsLeft() > 0 ? " at the latest" : ""}.`,
  });
  for (const room of rooms.byId.values()) {
    room.onChange?.();
    const next = room.kind.description.saved
      ? "The world is saved, and comes back with it."
      : "The lobby may have another.";
    room.announce(() => ({
      text: `The host is shutting down, and this session ends ${when()}. ${next}`,
      ending: { seconds: secondsLeft(), next },
    }));
  }
}

/** Drops Colyseus's logs of lost connections and health checks: the node reports those itself, once. */
async function importColyseus(logError: (text: string) => void): Promise<Colyseus> {
  const { setLogger } = await importOptional<typeof import("@colyseus/core/Logger")>(`${CORE_PACKAGE}/Logger`);
  const drop = (): void => {};
  const error = (...parts: unknown[]): void => {
    const text = parts.join(" ");
    if (!text.startsWith("ipc_timeout")) logError(plainText(`Colyseus: ${text}`));
  };
  setLogger({ debug: drop, trace: drop, info: drop, warn: drop, error });
  return importOptional<Colyseus>(CORE_PACKAGE);
}

function readPublicUrl(typed: string): URL {
  const url = /^https?:\/\//i.test(typed) && URL.canParse(typed) ? new URL(typed) : undefined;
  if (url) return new URL(url.origin + url.pathname.replace(/\/*$/, "/"));
  throw new Error(plainText(`--public-url ${quote(typed)} is no address. Give one like https://a.example.com/.`));
}

/** The most players that the node can hold, which sets its connection limit. */
function mostPlayers({ kinds, fleet }: NodeConfig): number {
  const sizes = [...kinds.values()].map(({ description }) => description);
  const worlds = sizes.filter(({ saved }) => saved).reduce((sum, { maxPlayers }) => sum + maxPlayers, 0);
  return worlds + fleet.maxRooms * Math.max(...sizes.map(({ maxPlayers }) => maxPlayers));
}
