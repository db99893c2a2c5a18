import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { isRecord } from "../../../sdk/checks.ts";
import { CONTENT_LIMITS } from "../../content/content-limits.ts";
import type { LoadRequest } from "../../load/load.ts";
import { distFile } from "../../runtime/package-paths.ts";
import { openPageFiles } from "../../server/http/page-files.ts";
import { type Answer, jsonAnswer, NOT_FOUND, page, plain, send } from "../../server/http/routes.ts";
import { MapService } from "./map-service.ts";

export interface BuilderOptions extends Pick<LoadRequest, "workshop" | "config" | "mods"> {
  readonly map: string;
  /** Any free one unless set. */
  readonly port?: number | undefined;
}

export interface Builder {
  /** Includes the secret that every request must have. */
  readonly url: string;
  readonly file: string;
  close(): Promise<void>;
}

const LOOPBACK = "127.0.0.1";
/** Quoted as JSON, a map's text may double. */
const LARGEST_REQUEST = 2 * CONTENT_LIMITS.mapBytes + 1024;

/**
 * Serves the map builder. It writes files, so it answers only on loopback, by a loopback name (which a rebound DNS name
 * is not), to its own page, and below a secret path (which other users of the machine do not know).
 */
export async function startBuilder({ port = 0, ...request }: BuilderOptions): Promise<Builder> {
  const [ownFile, playerFile] = [openPageFiles(distFile("builder")), openPageFiles(distFile("web"))];
  const service = await MapService.open(request);
  const prefix = `/${randomBytes(24).toString("base64url")}/`;

  async function route(asked: IncomingMessage): Promise<Answer> {
    const { host = "", origin } = asked.headers;
    const isOwnPage = origin === `http://${host}` || (origin === undefined && asked.method === "GET");
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host) || !isOwnPage) {
      return plain(403, "The map builder answers only its own page, on this machine.", { connection: "close" });
    }
    const path = asked.url?.split("?")[0] ?? "";
    const given = Buffer.from(path).subarray(0, prefix.length);
    if (given.length !== prefix.length || !timingSafeEqual(given, Buffer.from(prefix))) {
      return plain(403, "Open the whole address that modyard map edit printed.", { connection: "close" });
    }
    const name = path.slice(prefix.length);
    if (asked.method === "POST") return call(service, name, asked);
    if (asked.method !== "GET") return plain(405, "Only GET and POST are served.", { allow: "GET, POST" });
    const content = name.startsWith("content/") && service.files.get(name.slice("content/".length));
    if (content) return { type: "application/octet-stream", body: content };
    const file = await (name.startsWith("draco_") ? playerFile(name) : ownFile(name || "index.html"));
    return file ? page(asked, file) : NOT_FOUND;
  }

  const server = createServer((asked, response) => {
    response.setHeader("referrer-policy", "same-origin");
    void route(asked)
      .catch((error: Error) => plain(500, error.message))
      .then((answer) => send(response, answer));
  });
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (cause) {
    await service.close();
    const why = (cause as NodeJS.ErrnoException).code;
    throw new Error(`Cannot listen on port ${port} (${why}). Choose another with --port, or leave that out.`, {
      cause,
    });
  }
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}${prefix}`,
    file: service.place.file,
    async close() {
      server.close().closeAllConnections();
      await service.close();
    },
  };
}

async function call(service: MapService, name: string, asked: IncomingMessage): Promise<Answer> {
  if (!(Number(asked.headers["content-length"]) <= LARGEST_REQUEST)) {
    return plain(413, "The map is too large to send. Remove some props, or split it.", { connection: "close" });
  }
  const body = await json(asked).catch(() => null);
  const { text, revision } = isRecord(body) ? body : ({} as Record<string, unknown>);
  if (name === "open" || name === "read") return jsonAnswer(200, await service[name]());
  if (typeof text !== "string") return plain(400, "The request has no text.");
  if (name === "preview" || name === "check") return jsonAnswer(200, await service[name](text));
  if (name !== "save") return NOT_FOUND;
  return jsonAnswer(200, service.save({ text, revision: typeof revision === "string" ? revision : null }));
}
