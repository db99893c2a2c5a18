import type { NetworkConfig } from "../../content/config.ts";
import type { Loaded } from "../../load/load.ts";
import { Gate, type GateOptions } from "../peers/gate.ts";
import { Guard } from "../peers/guard.ts";
import { createModeration, type Moderation } from "../peers/moderation.ts";
import { Downloads } from "../peers/offer.ts";
import type { Session } from "../session.ts";
import type { Metrics } from "./metrics.ts";
import { answerProbe } from "./probes.ts";
import { createRoutes, type RouteOptions, send } from "./routes.ts";
import { openWebServer } from "./web-server.ts";

export interface Listener extends Moderation {
  /** The page's address. */
  readonly url: string;
  readonly port: number;
  /**
   * Offers reloaded content, and notifies the joined peers. Call it before the step that sends the reset. Earlier
   * offers stay downloadable, and `[network]` does not change.
   */
  announce(loaded: Loaded): void;
  close(): Promise<void>;
}

export interface ListenOptions extends GateOptions, RouteOptions {
  /** The environment with MODYARD_PASSWORD, which overrides the password in server.toml. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly metrics?: Metrics | undefined;
}

/** Opens the session to peers. */
export async function listen(
  session: Session,
  network: NetworkConfig,
  { env = process.env, metrics, ...options }: ListenOptions = {},
): Promise<Listener> {
  const guard = new Guard({ ...network, password: env.MODYARD_PASSWORD || network.password }, session);
  const offerings = new Downloads(session.loaded, (message) => session.log("warn", message));
  const gate = new Gate(session, guard, offerings, options);
  const routes = createRoutes(offerings, guard, options);
  const { server, url, port, close } = await openWebServer(guard);
  const probes = { guard, metrics, token: env.MODYARD_METRICS_TOKEN, health: () => ({ status: "ok" }) };
  server.on("upgrade", (request, stream, head) => gate.upgrade(request, stream, head));
  server.on("request", (request, response) => {
    const probed = answerProbe(request, probes);
    if (probed) void probed.then((answer) => send(response, answer));
    else routes(request, response);
  });

  return {
    url,
    port,
    ...createModeration(gate, guard),
    announce(loaded) {
      offerings.replace(loaded);
      for (const visitor of gate.joined.values()) visitor.tell({ type: "offer", offer: offerings.offer });
    },
    async close() {
      await Promise.all([gate.close(), close()]);
    },
  };
}
