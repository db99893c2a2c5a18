import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { type Answer, pagePolicy } from "../server/routes.ts";
import type { HandoverStop } from "../wire/lobby.ts";
import { Refused } from "./refused.ts";

const MAX_FORM_BYTES = 32 * 1024;

/**
 * The page by which a browser takes its players from node to node (web/lobby/handover.ts). What another node's page has
 * posted is given straight back to the browser, and is not kept. The caller has checked the request's origin.
 */
export async function handoverPage(request: IncomingMessage, nodes: readonly string[]): Promise<Answer> {
  const isPosted = request.method === "POST";
  if (isPosted && !(Number(request.headers["content-length"]) <= MAX_FORM_BYTES)) {
    throw new Refused(413, "That is more than a browser's players come to.");
  }
  const form = new URLSearchParams(isPosted ? await text(request).catch(() => "") : "");
  const stop: HandoverStop = { nodes, message: form.get("message") };
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="referrer" content="strict-origin">
<title>Joining · Modyard</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="page.css">
<script type="module" src="handover.js"></script>
<body data-stop="${encodeURIComponent(JSON.stringify(stop))}">
`;
  const headers = { "cache-control": "no-store", "content-security-policy": pagePolicy() };
  return { type: "text/html; charset=utf-8", body: Buffer.from(html), headers };
}
