import { isRecord } from "../../sdk/checks.ts";

/** Why the lobby says no, in words for the player, with its status over HTTP. */
export class Refused extends Error {
  override readonly name = "Refused";
  readonly status: number;

  constructor(status: number, reason: string) {
    super(reason);
    this.status = status;
  }

  /** Between nodes, only an error's message travels. */
  get packed(): string {
    return JSON.stringify({ status: this.status, reason: this.message });
  }
}

export function roomIsGone(): Refused {
  return new Refused(410, "That session has closed, or never was. Choose another in the lobby.");
}

/** Unlike `roomIsGone`, it leaves a page trying. */
export function worldIsBusy(): Refused {
  return new Refused(503, "That world is just opening or closing. Try again in a moment.");
}

/** The refusal that came through the matchmaker: parsed if it is from another node, and in a message if from this one. */
export function unpackRefusal(thrown: unknown): Refused | undefined {
  let packed = thrown;
  try {
    if (thrown instanceof Error) packed = JSON.parse(thrown.message);
  } catch {}
  if (!isRecord(packed) || typeof packed.status !== "number" || typeof packed.reason !== "string") return undefined;
  return new Refused(packed.status, packed.reason);
}
