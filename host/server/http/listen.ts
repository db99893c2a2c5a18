import type { NetworkConfig } from "../../content/config.ts";
import type { Loaded } from "../../load/load.ts";
import { AccessControl } from "../peers/access-control.ts";
import { ConnectionManager, type ConnectionOptions } from "../peers/connection-manager.ts";
import { createModeration, type Moderation } from "../peers/moderation.ts";
import { Downloads } from "../peers/offer.ts";
import type { HostSession } from "../session.ts";
import type { Metrics } from "./metrics.ts";
import { answerProbe } from "./probes.ts";
import { createRoutes, type RouteOptions, send } from "./routes.ts";
import { openWebServer } from "./web-server.ts";

export interface Listener extends Moderation {
  /** The page's address. */
  readonly url: string;
  /** The IP address that it listens on. */
  readonly address: string;
  readonly port: number;
  /**
   * Offers reloaded content, and notifies the joined peers. Call it before the step that sends the reset. Earlier
   * offers stay downloadable, and `[network]` does not change.
   */
  announce(loaded: Loaded): void;
  close(): Promise<void>;
}

export interface ListenOptions extends ConnectionOptions, RouteOptions {
  /** The environment with MODYARD_PASSWORD, which overrides the password in server.toml. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly metrics?: Metrics | undefined;
}

export async function listen(
  session: HostSession,
  network: NetworkConfig,
  { env = process.env, metrics, ...options }: ListenOptions = {},
): Promise<Listener> {
  const access = new AccessControl({ ...network, password: env.MODYARD_PASSWORD || network.password }, session);
  const downloads = new Downloads(session.loaded, (message) => session.log("warn", message));
  const connections = new ConnectionManager(session, access, downloads, options);
  const routes = createRoutes(downloads, access, options);
  const { server, url, address, port, close } = await openWebServer(access);
  const probes = { access, metrics, token: env.MODYARD_METRICS_TOKEN, health: () => ({ status: "ok" }) };
  server.on("upgrade", (request, stream, head) => connections.upgrade(request, stream, head));
  server.on("request", (request, response) => {
    const probed = answerProbe(request, probes);
    if (probed) void probed.then((answer) => send(response, answer));
    else routes(request, response);
  });

  return {
    url,
    address,
    port,
    ...createModeration(connections, access),
    announce(loaded) {
      downloads.replace(loaded);
      for (const client of connections.joined.values()) client.sendMessage({ type: "offer", offer: downloads.offer });
    },
    async close() {
      await Promise.all([connections.close(), close()]);
    },
  };
}
