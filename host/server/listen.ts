import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { WebSocketServer } from "ws";
import type { NetworkConfig } from "../content/config.ts";
import { Route } from "../wire/handshake.ts";
import { admit } from "./gate.ts";
import { offeringOf } from "./offer.ts";
import { createRoutes } from "./routes.ts";
import type { Session } from "./session.ts";

export interface Listener {
  /** The page's address. */
  readonly url: string;
  readonly port: number;
  close(): Promise<void>;
}

/** Opens the session to peers. */
export async function listen(session: Session, { port, bind }: NetworkConfig): Promise<Listener> {
  const offering = offeringOf(session.loaded);
  const server = createServer(createRoutes(() => offering));
  const sockets = new WebSocketServer({ server, path: Route.socket });
  sockets.on("connection", (socket) => admit(socket, session, () => offering));
  sockets.on("error", () => {});
  try {
    await once(server.listen(port, bind), "listening");
  } catch (cause) {
    const taken = (cause as NodeJS.ErrnoException).code === "EADDRINUSE";
    const remedy = taken
      ? "Something else is using it; choose another with --port, or any free one with --port 0."
      : `${(cause as Error).message}. Check --bind and --port.`;
    throw new Error(`Cannot listen on port ${port} of ${bind}. ${remedy}`, { cause });
  }
  const address = server.address() as AddressInfo;
  const shown = ["0.0.0.0", "::"].includes(bind) ? "127.0.0.1" : isIPv6(bind) ? `[${bind}]` : bind;
  return {
    url: `http://${shown}:${address.port}/`,
    port: address.port,
    async close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}
