import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type Server, type ServerOptions } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { type AddressInfo, isIPv6, type Socket } from "node:net";
import type { NetworkConfig } from "../../content/config.ts";
import type { AccessControl } from "../peers/access-control.ts";
import { plainAddress, subnetOf } from "../peers/addresses.ts";

/** A page downloads over six connections at once, and plays over one more. */
export const CONNECTIONS_PER_PLAYER = 8;
/** Extra connections, so that a small session that is full can still say so. */
const SPARE_CONNECTIONS = 256;

interface WebServer {
  readonly server: Server;
  /** The address from this machine. */
  readonly url: string;
  /** The IP address that it listens on, which is "0.0.0.0" or "::" for all. */
  readonly address: string;
  readonly port: number;
  close(): Promise<void>;
}

/** Listens, with a limit on connections and on the time that each may take to ask for something. */
export async function openWebServer(access: AccessControl): Promise<WebServer> {
  const { port, bind, maxPlayers, timeoutSeconds } = access.network;
  const server = create(access.network);
  server.timeout = Math.ceil(timeoutSeconds * 1000);
  server.maxConnections = maxPlayers * CONNECTIONS_PER_PLAYER + SPARE_CONNECTIONS;
  server.on("drop", () => access.warn("A connection was dropped", { reason: "The host has all that it allows." }));

  const bySubnet = new Map<string, Set<Socket>>();
  server.on("connection", (socket: Socket) => {
    const address = plainAddress(socket.remoteAddress);
    const subnet = subnetOf(address);
    const open = bySubnet.get(subnet) ?? new Set();
    if (!access.proxies.has(address) && open.size >= access.playersAllowedAt(address) * CONNECTIONS_PER_PLAYER) {
      access.warn(`A connection from ${address} was dropped`, { reason: `That address has ${open.size} already.` });
      socket.destroy();
      return;
    }
    bySubnet.set(subnet, open.add(socket));
    socket.on("close", () => open.delete(socket) && open.size === 0 && bySubnet.delete(subnet));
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
  server.on("error", ({ message }) => access.warn("A connection could not be accepted", { reason: message }));
  const { address, port: bound } = server.address() as AddressInfo;
  const shown = ["0.0.0.0", "::"].includes(bind) ? "127.0.0.1" : isIPv6(bind) ? `[${bind}]` : bind;
  return {
    server,
    url: `${access.network.tls ? "https" : "http"}://${shown}:${bound}/`,
    address,
    port: bound,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        for (const open of bySubnet.values()) for (const socket of open) socket.destroy();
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
