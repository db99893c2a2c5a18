// Passes a password from the lobby's page to the session's, in one tab. The URL would leave it in the history.
const KEY = "modyard.handover.v1";

/** Stores nothing for a page at another origin, which could not read it. */
export function leavePassword(page: string, ticket: string, password: string): void {
  if (new URL(page).origin !== location.origin) return;
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ ticket, password }));
  } catch {
    // Where the browser forbids storage, the session's page asks again.
  }
}

/** Removes the stored password, and returns it if it was stored with this ticket. */
export function takePassword(ticket: string | undefined): string {
  try {
    const left = JSON.parse(sessionStorage.getItem(KEY) ?? "{}") as { ticket?: string; password?: string };
    sessionStorage.removeItem(KEY);
    return left.ticket === ticket ? (left.password ?? "") : "";
  } catch {
    return "";
  }
}
