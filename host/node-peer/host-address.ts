import { createHmac } from "node:crypto";
import { quote } from "../formats/wording.ts";
import { lobbyOf } from "../peer/lobby.ts";
import { isLoopback } from "../server/peers/addresses.ts";
import { MIN_TOKEN_LENGTH } from "../wire/handshake.ts";

/** A host's page, from its address as people type it: with or without the scheme, a query or the last slash. */
export function pageAddress(typed: string): URL {
  const text = String(typed).trim();
  const spelled = text.includes("://") ? text.replace(/^ws/i, "http") : `http://${text}`;
  if (!/^https?:/i.test(spelled) || !URL.canParse(spelled)) {
    throw new TypeError(
      `${quote(text)} is not a host's address. Give the one it printed, like http://127.0.0.1:7480/.`,
    );
  }
  const { origin, pathname } = new URL(spelled);
  return new URL(origin + pathname.replace(/(?:\/index\.html|\/)?$/, "/"));
}

/**
 * Derives the token to send to one host, so that the host's owner cannot impersonate the player elsewhere. All hosts on
 * this machine get the same one, since they are the player's own and often change port. A fleet's node is one host.
 */
export function tokenForHost(token: string, page: URL): string {
  if (typeof token !== "string" || token.length < MIN_TOKEN_LENGTH) {
    throw new TypeError(`The token is short enough to guess. Use at least ${MIN_TOKEN_LENGTH} random characters.`);
  }
  const isLocal = page.hostname === "localhost" || isLoopback(page.hostname.replace(/^\[|\]$/g, ""));
  return createHmac("sha256", token)
    .update(isLocal ? "this machine" : page.host + (lobbyOf(page) ?? page).pathname)
    .digest("hex");
}
