import { readdirSync, readFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { extname, join } from "node:path";
import { distFile } from "../runtime/package-paths.ts";
import { Route } from "../wire/handshake.ts";
import type { Offering } from "./offer.ts";

const TYPES: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
};

const PAGE_POLICY = [
  "default-src 'self'",
  "script-src 'self' 'wasm-unsafe-eval'",
  ...["img-src", "media-src", "connect-src", "worker-src"].map((kind) => `${kind} 'self' blob: data:`),
  "object-src 'none'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** Serves the page, the offer and hashed content. A request's path is only ever a key into those, never a path on disk. */
export function createRoutes(offering: () => Offering): (request: IncomingMessage, response: ServerResponse) => void {
  const folder = distFile("web");
  const pageFiles = new Set(readdirSync(folder));

  return (request, response) => {
    function answer(
      status: number,
      type: string,
      body: string | Uint8Array,
      headers: Record<string, string> = {},
    ): void {
      const length = Buffer.byteLength(body);
      response.writeHead(status, {
        "content-type": type,
        "content-length": length,
        "cache-control": "no-cache",
        "x-content-type-options": "nosniff",
        ...headers,
      });
      response.end(body);
    }

    const path = (request.url ?? "").split("?")[0] ?? "";
    const name = path === "/" ? "index.html" : path.slice(1);
    const content = path.startsWith(Route.content) ? offering().files.get(path.slice(Route.content.length)) : undefined;
    if (request.method !== "GET" && request.method !== "HEAD")
      answer(405, "text/plain", "Only GET is served.\n", { allow: "GET, HEAD" });
    else if (path === Route.offer) answer(200, "application/json", JSON.stringify(offering().offer));
    else if (content)
      answer(200, "application/octet-stream", content, { "cache-control": "public, max-age=31536000, immutable" });
    else if (pageFiles.has(name)) {
      answer(200, TYPES[extname(name)] ?? "text/plain", readFileSync(join(folder, name)), {
        "content-security-policy": PAGE_POLICY,
      });
    } else answer(404, "text/plain", "There is nothing at this address.\n");
  };
}
