import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type Server, type ServerOptions } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { type AddressInfo, isIPv6, type Socket } from "node:net";
import type { NetworkConfig } from "../../content/config.ts";
import { placeOf, plainAddress } from "../peers/addresses.ts";
import type { Guard } from "../peers/guard.ts";

/** A page downloads over six connections at once, and plays over one more. */
export const CONNECTIONS_PER_PLAYER = 8;
/** Extra connections, so that a small session that is full can still say so. */
const SPARE_CONNECTIONS = 256;

interface WebServer {
  readonly server: Server;
  /** The address from this machine. */
  readonly url: string;
  readonly port: number;
  close(): Promise<void>;
}

/** Listens, with a limit on connections and on the time that each may take to ask for something. */
export async function openWebServer(guard: Guard): Promise<WebServer> {
  const { port, bind, maxPlayers, timeoutSeconds } = guard.network;
  const server = create(guard.network);
  server.timeout = Math.ceil(timeoutSeconds * 1000);
  server.maxConnections = maxPlayers * CONNECTIONS_PER_PLAYER + SPARE_CONNECTIONS;
  server.on("drop", () => guard.warn("A connection was dropped", { reason: "The host has all that it allows." }));

  const byPlace = new Map<string, Set<Socket>>();
  server.on("connection", (socket: Socket) => {
    const address = plainAddress(socket.remoteAddress);
    const place = placeOf(address);
    const open = byPlace.get(place) ?? new Set();
    if (!guard.proxies.has(address) && open.size >= guard.playersAllowedAt(address) * CONNECTIONS_PER_PLAYER) {
      guard.warn(`A connection from ${address} was dropped`, { reason: `That address has ${open.size} already.` });
      socket.destroy();
      return;
    }
    byPlace.set(place, open.add(socket));
    socket.on("close", () => open.delete(socket) && open.size === 0 && byPlace.delete(place));
  });

  try {
    await once(server.listen(port, bind), "listening");
  } catch (cause) {
    const taken = (cause as NodeJS.ErrnoException).code === "EADDRINUSE";
    const remedy = taken
      ? "Something else is using it; choose another with --port, or any free one with --port 0."
      : `${(cause as Error).message}. Check --bind and --port.`;
    throw new Error(`Cannot listen on port ${port} of ${bind}. ${remedy}`, { cause });
  }
  // For example running out of file descriptors, which is temporary.
  server.on("error", ({ message }) => guard.warn("A connection could not be accepted", { reason: message }));
  const { port: bound } = server.address() as AddressInfo;
  const shown = ["0.0.0.0", "::"].includes(bind) ? "127.0.0.1" : isIPv6(bind) ? `[${bind}]` : bind;
  return {
    server,
    url: `${guard.network.tls ? "https" : "http"}://${shown}:${bound}/`,
    port: bound,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        for (const open of byPlace.values()) for (const socket of open) socket.destroy();
      }),
  };
}

function create({ tls, handshakeSeconds }: NetworkConfig): Server {
  const ms = Math.ceil(handshakeSeconds * 1000);
  const options: ServerOptions = {
    headersTimeout: ms,
    requestTimeout: ms,
    connectionsCheckingInterval: Math.ceil(ms / 10),
  };
  if (!tls) return createServer(options);
  try {
    const pems = { cert: readFileSync(tls.cert), key: readFileSync(tls.key) };
    return createSecureServer({ ...options, ...pems, handshakeTimeout: ms });
  } catch (cause) {
    throw new Error(
      `Cannot serve TLS with ${tls.cert} and ${tls.key}: ${(cause as Error).message}. Under [network.tls], cert must ` +
        "be a PEM certificate chain, and key its PEM private key with no passphrase.",
      { cause },
    );
  }
}
