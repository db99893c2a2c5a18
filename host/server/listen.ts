import { type AddressInfo, isIPv6 } from "node:net";
import type { NetworkConfig } from "../content/config.ts";
import type { Loaded } from "../load/load.ts";
import { Gate } from "./gate.ts";
import { Guard } from "./guard.ts";
import { createModeration, type Moderation } from "./moderation.ts";
import { Offerings } from "./offer.ts";
import { type AnswerDev, createRoutes } from "./routes.ts";
import type { Session } from "./session.ts";
import { openWebServer } from "./web-server.ts";

export interface Listener extends Moderation {
  /** The page's address. */
  readonly url: string;
  readonly port: number;
  /**
   * Offers reloaded content, and tells those who have joined. Call it before the step that brings the reset. What was
   * offered before stays downloadable, and `[network]` stays as it was.
   */
  announce(loaded: Loaded): void;
  close(): Promise<void>;
}

export interface ListenOptions {
  /** Whether each join and leave is a line in the log. */
  readonly logsJoins?: boolean;
  /** Where MODYARD_PASSWORD is looked for. It outranks server.toml's. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Only `modyard dev` has one. */
  readonly answerDev?: AnswerDev;
}

/** Opens the session to peers. */
export async function listen(
  session: Session,
  network: NetworkConfig,
  { logsJoins = true, env = process.env, answerDev }: ListenOptions = {},
): Promise<Listener> {
  const guard = new Guard({ ...network, password: env.MODYARD_PASSWORD || network.password }, session);
  const offerings = new Offerings(session.loaded, (message) => session.log("warn", message));
  const gate = new Gate(session, guard, offerings, logsJoins);
  const routes = createRoutes(offerings, guard, answerDev);
  const { server, close } = await openWebServer(guard);
  server.on("request", routes).on("upgrade", (request, stream, head) => gate.upgrade(request, stream, head));

  const { port } = server.address() as AddressInfo;
  const { bind, tls } = network;
  const shown = ["0.0.0.0", "::"].includes(bind) ? "127.0.0.1" : isIPv6(bind) ? `[${bind}]` : bind;
  return {
    url: `${tls ? "https" : "http"}://${shown}:${port}/`,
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
