import { randomUUID } from "node:crypto";
import type { Vec3 } from "../../../sdk/vectors.ts";
import type { Diagnostic } from "../../formats/diagnostic.ts";
import { ByteWriter } from "../../wire/bytes.ts";
import type { DevRequest, DevState, ResetAnswer } from "../../wire/dev.ts";
import { TICKS_PER_SEND, writeNotice } from "../../wire/packet.ts";
import type { Seat } from "../peers/seat.ts";
import type { Profiler } from "../profiler.ts";
import type { HostSession } from "../session.ts";

/** The page shows 20, and counts the rest. */
const MAX_DIAGNOSTICS = 200;

export interface PageState extends Omit<DevState, "pass"> {
  readonly diagnostics: readonly Diagnostic[];
}

/** The messages and requests that only `modyard dev` exchanges with its pages. */
export class DevPages {
  readonly #session: HostSession;
  readonly #profiler: Profiler;
  readonly #reset: (mod: string) => Promise<boolean>;
  readonly #pages = new WeakMap<Seat, { readonly pass: string; readonly since: number; told?: PageState }>();

  /** `reset` resolves with whether the mod was reset. */
  constructor(session: HostSession, profiler: Profiler, reset: (mod: string) => Promise<boolean>) {
    this.#session = session;
    this.#profiler = profiler;
    this.#reset = reset;
  }

  /** Sends `state` to each peer that has not received this same object yet. */
  sendState(state: PageState): void {
    for (const seat of this.#session.seats.values()) {
      const { tick } = this.#session;
      const page = this.#pages.get(seat) ?? { pass: randomUUID(), since: tick };
      this.#pages.set(seat, page);
      // A peer's first packet must be the one that holds the world.
      if (page.told === state || tick < page.since + TICKS_PER_SEND) continue;
      const { diagnostics, ...rest } = state;
      const packet = new ByteWriter();
      packet.varint(tick);
      writeNotice(packet, { type: "diagnostics", diagnostics: diagnostics.slice(0, MAX_DIAGNOSTICS) });
      writeNotice(packet, { type: "dev", pass: page.pass, ...rest });
      if (seat.send(packet.subarray())) page.told = state;
    }
  }

  /** Undefined for anything but a `DevRequest` from a peer who is joined now. */
  async answer(body: unknown): Promise<object | undefined> {
    const request = body as DevRequest | null;
    const { seats } = this.#session;
    const seat = request?.pass && [...seats.values()].find((each) => this.#pages.get(each)?.pass === request.pass);
    if (!seat) return undefined;
    if (request.type === "profile") return this.#profiler.profile;
    if (request.type === "reset") {
      const isKnown = this.#session.loaded.content.mods.some(({ id }) => id === request.mod);
      if (!isKnown) return { refusal: "it is not in the session" } satisfies ResetAnswer;
      const done = await this.#reset(request.mod);
      return {
        refusal: done ? null : "a reset takes the files as they are now, so mend the errors first",
      } satisfies ResetAnswer;
    }
    const { type, eye, direction, known } = request;
    if (type !== "sight" || !isVector(eye) || !isVector(direction) || !Array.isArray(known)) return undefined;
    return Math.hypot(...direction) > 0.5
      ? this.#session.request("sight", seat.id, { eye, direction, known })
      : undefined;
  }
}

function isVector(value: unknown): value is Vec3 {
  return (
    Array.isArray(value) &&
    value.length === 3 &&
    value.every((part) => typeof part === "number" && Math.abs(part) < 1e7)
  );
}
