import type { IncomingMessage, OutgoingHttpHeaders, RequestListener, ServerResponse } from "node:http";
import { pipeline } from "node:stream";
import { json } from "node:stream/consumers";
import { attempt } from "../../runtime/attempt.ts";
import { distFile } from "../../runtime/package-paths.ts";
import { DEV_ROUTE } from "../../wire/dev.ts";
import { Route } from "../../wire/handshake.ts";
import type { AccessControl, Denial } from "../peers/access-control.ts";
import type { Downloads } from "../peers/offer.ts";
import { openPageFiles, type PageFile } from "./page-files.ts";

/** Resolves with undefined to refuse the request. */
type AnswerDev = (request: unknown) => Promise<object | undefined>;

export interface RouteOptions {
  /** Set only by `modyard dev`. */
  readonly answerDev?: AnswerDev;
  /** For sessions that share one copy of the page. */
  readonly pageFile?: ReturnType<typeof openPageFiles>;
}

const MAX_DEV_REQUEST_BYTES = 64 * 1024;

/** Serves the page, the offer and hashed content. A request's path is only ever a key into those, never a path on disk. */
export function createRoutes(
  downloads: Downloads,
  access: AccessControl,
  { answerDev, pageFile = openPageFiles(distFile("web")) }: RouteOptions,
): RequestListener {
  // A shared cache must not serve password-protected content.
  const cacheForever = `${access.network.password === null ? "public" : "private"}, max-age=31536000, immutable`;

  async function route(request: IncomingMessage): Promise<Answer> {
    if (answerDev && request.method === "POST" && request.url === DEV_ROUTE) {
      const denial = deny(request, false);
      return denial ? denied(denial) : dev(request, answerDev);
    }
    if (request.method !== "GET" && request.method !== "HEAD") {
      return plain(405, "Only GET is served.", { allow: "GET, HEAD", connection: "close" });
    }
    const path = request.url?.split("?")[0] ?? "";
    const isSessions = path === Route.offer || path === Route.views || path.startsWith(Route.content);
    const denial = deny(request, isSessions);
    if (denial) return denied(denial);
    if (path === Route.offer) return { type: "application/json", body: downloads.json };
    if (path === Route.views) {
      const { hash, bytes } = await downloads.views();
      return jsonAnswer(200, { hash, size: bytes.length });
    }
    if (isSessions) {
      const body = downloads.file(path.slice(Route.content.length));
      return body ? { type: "application/octet-stream", body, headers: { "cache-control": cacheForever } } : NOT_FOUND;
    }
    const file = await pageFile(path === "/" ? "index.html" : path.slice(1));
    return file ? page(request, file) : NOT_FOUND;
  }

  /** The page itself needs no password, since it is what asks for one and shows a refusal. */
  function deny(request: IncomingMessage, isSessions: boolean): Denial | undefined {
    const address = access.addressOf(request);
    const password = bearerOf(request);
    const denial =
      access.checkSite(request) ??
      (isSessions ? (access.checkBans(address) ?? access.checkPassword(address, password)) : undefined);
    const isOnlyAsking = denial?.status === 401 && !password;
    if (denial && !isOnlyAsking) access.warn(`A request from ${address} was refused`, denial);
    return denial;
  }

  return (request, response) => {
    void route(request)
      .catch(() => plain(500, "The page's files cannot be read. Install Modyard again, and restart the host."))
      .then((answer) => send(response, answer));
  };
}

export interface Answer {
  readonly status?: number;
  readonly type: string;
  readonly body: Uint8Array;
  readonly headers?: OutgoingHttpHeaders;
}

/** `others` are sources that the page may fetch from, besides its own origin. */
export function pagePolicy(others: readonly string[] = []): string {
  return [
    "default-src 'self'",
    "script-src 'self' 'wasm-unsafe-eval'",
    ...["img-src", "media-src", "worker-src"].map((kind) => `${kind} 'self' blob: data:`),
    ["connect-src 'self' blob: data:", ...others].join(" "),
    "object-src 'none'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
}

export const NOT_FOUND = plain(404, "There is nothing at this address.");
const PIECE_BYTES = 64 * 1024;

export async function page(
  { headers: asked }: IncomingMessage,
  { type, etag, bytes, gzipped }: PageFile,
  policy = pagePolicy(),
): Promise<Answer> {
  const headers = { etag, vary: "accept-encoding", "content-security-policy": policy };
  if (asked["if-none-match"]?.includes(etag.slice(2))) return { status: 304, type, body: new Uint8Array(), headers };
  if (!/\bgzip\b(?!\s*;\s*q=0(?:\.0*)?\s*(?:,|$))/i.test(String(asked["accept-encoding"]))) {
    return { type, body: bytes, headers };
  }
  return { type, body: await gzipped(), headers: { ...headers, "content-encoding": "gzip" } };
}

async function dev(request: IncomingMessage, answerDev: AnswerDev): Promise<Answer> {
  const fits = Number(request.headers["content-length"]) <= MAX_DEV_REQUEST_BYTES;
  const answer = fits && (await json(request).then(answerDev, () => undefined));
  if (!answer) return plain(400, "That is no request of a page that has joined.", { connection: "close" });
  return jsonAnswer(200, answer);
}

export function plain(status: number, text: string, headers: OutgoingHttpHeaders = {}): Answer {
  return { status, type: "text/plain; charset=utf-8", body: Buffer.from(`${text}\n`), headers };
}

export function jsonAnswer(status: number, value: object, headers: OutgoingHttpHeaders = {}): Answer {
  return { status, type: "application/json", body: Buffer.from(JSON.stringify(value)), headers };
}

export function denied({ status, reason }: Denial): Answer {
  const headers = { 401: { "www-authenticate": "Bearer" }, 403: {}, 429: { "retry-after": "60" } }[status];
  return jsonAnswer(status, { reason }, headers);
}

export function bearerOf({ headers }: IncomingMessage): string | undefined {
  const [, encoded] = /^Bearer +(.+)$/i.exec(headers.authorization ?? "") ?? [];
  return encoded && (attempt(() => decodeURIComponent(encoded)) ?? encoded);
}

export function send(response: ServerResponse, { status = 200, type, body, headers }: Answer): void {
  response.writeHead(status, {
    ...(status !== 304 && { "content-type": type, "content-length": body.length }),
    "cache-control": "no-cache",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    ...headers,
  });
  // Written in pieces, or TLS would hold an encrypted copy of the whole body for each slow reader.
  if (body.length > PIECE_BYTES && response.req.method === "GET") pipeline(piecesOf(body), response, () => {});
  else response.end(body);
}

function* piecesOf(body: Uint8Array): Generator<Uint8Array> {
  for (let at = 0; at < body.length; at += PIECE_BYTES) yield body.subarray(at, at + PIECE_BYTES);
}
