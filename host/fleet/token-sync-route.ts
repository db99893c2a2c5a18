import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { type Answer, pagePolicy } from "../server/http/routes.ts";
import type { TokenSyncPage } from "../wire/lobby.ts";
import { LobbyError } from "./lobby-error.ts";

const MAX_FORM_BYTES = 32 * 1024;

/**
 * The page that carries a browser's tokens from node to node (web/lobby/token-sync.ts). What another node's page has
 * posted is returned to the browser, and is not stored. The caller has checked the request's origin.
 */
export async function tokenSyncPage(request: IncomingMessage, nodes: readonly string[]): Promise<Answer> {
  const isPosted = request.method === "POST";
  if (isPosted && !(Number(request.headers["content-length"]) <= MAX_FORM_BYTES)) {
    throw new LobbyError(413, "The form is too large. Go back, and join again.");
  }
  const form = new URLSearchParams(isPosted ? await text(request).catch(() => "") : "");
  const data: TokenSyncPage = { nodes, message: form.get("message") };
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="referrer" content="strict-origin">
<title>Joining · Modyard</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="page.css">
<script type="module" src="token-sync.js"></script>
<body data-sync="${encodeURIComponent(JSON.stringify(data))}">
`;
  const headers = { "cache-control": "no-store", "content-security-policy": pagePolicy() };
  return { type: "text/html; charset=utf-8", body: Buffer.from(html), headers };
}
