// Passes a password from the lobby's page to the session's, in one tab. The URL would leave it in the history.
import { tryParseJson } from "../../runtime/attempt.ts";
import { readStored, writeStored } from "./storage.ts";

const KEY = "modyard.handover.v1";

/** Stores nothing for a page at another origin, which could not read it. */
export function leavePassword(page: string, ticket: string, password: string): void {
  if (new URL(page).origin === location.origin)
    writeStored(KEY, JSON.stringify({ ticket, password }), "sessionStorage");
}

/** Removes the stored password, and returns it if it was stored with this ticket. */
export function takePassword(ticket: string | undefined): string {
  const left = tryParseJson(readStored(KEY, "sessionStorage") ?? "") as
    | { ticket: string; password: string }
    | undefined;
  writeStored(KEY, null, "sessionStorage");
  return left && left.ticket === ticket ? left.password : "";
}
