import { isRecord } from "../../sdk/checks.ts";
import { tryParseJson } from "../runtime/attempt.ts";

/** A refusal by the lobby, with a message for the player and an HTTP status. */
export class LobbyError extends Error {
  override readonly name = "Refused";
  readonly status: number;

  constructor(status: number, reason: string) {
    super(reason);
    this.status = status;
  }

  /** The error as one string, since only an error's message travels between nodes. */
  get packed(): string {
    return JSON.stringify({ status: this.status, reason: this.message });
  }
}

export function roomIsGone(): LobbyError {
  return new LobbyError(410, "That session has closed, or never was. Choose another in the lobby.");
}

/** Unlike after `roomIsGone`, a page keeps retrying. */
export function worldIsBusy(): LobbyError {
  return new LobbyError(503, "That world is just opening or closing. Try again in a moment.");
}

/** Unpacks a refusal from the matchmaker. Another node's arrives parsed, and this node's as an error's message. */
export function unpackRefusal(thrown: unknown): LobbyError | undefined {
  const packed = thrown instanceof Error ? tryParseJson(thrown.message) : thrown;
  if (!isRecord(packed) || typeof packed.status !== "number" || typeof packed.reason !== "string") return undefined;
  return new LobbyError(packed.status, packed.reason);
}
