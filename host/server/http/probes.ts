import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { type AccessControl, digestOf } from "../peers/access-control.ts";
import { isLoopback, plainAddress } from "../peers/addresses.ts";
import type { Metrics } from "./metrics.ts";
import { type Answer, bearerOf, denied, jsonAnswer, plain } from "./routes.ts";

export interface Probes {
  readonly access: AccessControl;
  readonly metrics: Metrics | undefined;
  /** The bearer token that a scraper must send. Without one, only this machine is answered. */
  readonly token: string | undefined;
  health(): { readonly status: string };
}

/** A request with one of these headers came through a proxy, whether or not `proxies` lists it. */
const FORWARDING_HEADERS = ["x-forwarded-for", "forwarded", "x-real-ip", "via"];

/** Answers /healthz and /metrics. Returns undefined for any other request. */
export function answerProbe(request: IncomingMessage, probes: Probes): Promise<Answer> | undefined {
  if (request.method !== "GET" && request.method !== "HEAD") return undefined;
  const path = request.url?.split("?")[0];
  if (path === "/metrics") return scrape(request, probes);
  if (path !== "/healthz") return undefined;
  // No access check, since a load balancer's probe seldom sends the right host name.
  const health = probes.health();
  return Promise.resolve(jsonAnswer(health.status === "ok" ? 200 : 503, health));
}

async function scrape(request: IncomingMessage, { access, metrics, token }: Probes): Promise<Answer> {
  if (!metrics) return plain(404, "Metrics are off. Whoever runs this host can turn them on with --metrics.");
  const isLocal =
    isLoopback(plainAddress(request.socket.remoteAddress)) &&
    !FORWARDING_HEADERS.some((name) => name in request.headers) &&
    !access.checkSite(request);
  if (token && !timingSafeEqual(digestOf(bearerOf(request) ?? ""), digestOf(token))) {
    return denied({ status: 401, reason: "Metrics need the host's MODYARD_METRICS_TOKEN, as a bearer token." });
  }
  if (!token && !isLocal) {
    return denied({
      status: 403,
      reason: "Metrics are for the host's own machine, unless MODYARD_METRICS_TOKEN is set.",
    });
  }
  return metrics.render().then(
    (text) => ({ type: metrics.contentType, body: Buffer.from(text), headers: { "cache-control": "no-store" } }),
    ({ message }: Error) => plain(500, `The metrics could not be read: ${message}`),
  );
}
