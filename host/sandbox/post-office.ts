import type { GuestEvent, ReplyError } from "../../sdk/abi.ts";
import type { Json } from "../../sdk/json.ts";
import { HOST } from "../world/entity-table.ts";
import type { ModHost } from "./mod-host.ts";

export type Signal = Extract<GuestEvent, readonly ["signal", ...unknown[]]>;
type Reply = Extract<GuestEvent, readonly ["reply", ...unknown[]]>;

/** `to` is a mod's id, or null for every other mod. */
export type Mail = readonly [to: string | null, event: Signal | Reply];

/** Carries signals, requests and replies to the next tick. Whatever becomes of a request, it gets one reply. */
export class PostOffice {
  /** In the order of sending. */
  queue: Mail[] = [];
  readonly #host: ModHost;

  constructor(host: ModHost) {
    this.#host = host;
  }

  send(to: string | null, signal: Signal): void {
    this.queue.push([to, signal]);
  }

  /** Does nothing for a plain signal. `from` is the mod that was asked. */
  answer(from: string, [, asker, name, data, request, player]: Signal, value: Json, error: ReplyError | null): void {
    if (request !== 0) this.queue.push([asker, ["reply", request, from, name, data, value, error, player]]);
  }

  deliver(): void {
    if (this.queue.length === 0) return;
    const { queue } = this;
    this.queue = [];
    const listeners = this.#host.mods.filter((mod) => mod.has("on_signal"));
    for (const [to, event] of queue) {
      const receiver = to === null ? undefined : this.#host.named(to);
      if (event[0] === "reply") {
        receiver?.receive(event, HOST);
        continue;
      }
      const cause = this.#host.named(event[1])?.index ?? HOST;
      if (to === null) {
        for (const mod of listeners) if (mod.index !== cause) mod.receive(event, cause);
      } else if (!receiver?.running) this.answer(to, event, null, "absent");
      else if (!receiver.has("on_signal")) this.answer(to, event, null, "unanswered");
      else if (!receiver.receive(event, cause)) this.answer(to, event, null, "busy");
    }
  }
}
