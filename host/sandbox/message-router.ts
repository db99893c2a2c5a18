import { type GuestEvent, type ReplyError, type Signal, TICKS_PER_SECOND } from "../../sdk/abi.ts";
import type { Json } from "../../sdk/json.ts";
import { HOST_ID, MAX_MESSAGES_KB_PER_TICK } from "../../sdk/rules.ts";
import { HOST } from "../world/entity-table.ts";
import type { HostedMod, Sandbox } from "./hosted-mod.ts";
import { type TickRate, tickRate } from "./rate.ts";

/** The bytes that each delivery is charged on top of its data. */
const ENVELOPE_BYTES = 128;
/** How many ticks' deliveries a sender can save up. */
const BURST_TICKS = 16;
/** The estimated time to write a byte for an isolate and to read it there. */
const MS_PER_BYTE = 4e-6;

type Reply = Extract<GuestEvent, readonly ["reply", ...unknown[]]>;

/** `to` is a mod's id, or null for every other mod. */
type ModMessage = readonly [to: string | null, event: Signal | Reply];

/** Delivers signals, requests and replies in the next tick. Every request gets exactly one reply. */
export class MessageRouter {
  /** In the order of sending. */
  queue: ModMessage[] = [];
  /** Takes what is sent to the embedding program, at once. In the queue, a save could make it arrive twice. */
  toHost: (event: Signal | Reply) => void = () => {};
  readonly #host: Sandbox;
  /** A rate limit in bytes for each sender. */
  readonly #rates = new Map<HostedMod, TickRate>();

  constructor(host: Sandbox) {
    this.#host = host;
  }

  send(to: string | null, event: Signal | Reply): void {
    if (to === HOST_ID) this.toHost(event);
    else this.queue.push([to, event]);
  }

  /** Does nothing for a plain signal. `from` is the mod that was asked. */
  answer(from: string, [, asker, name, data, request, player]: Signal, value: Json, error: ReplyError | null): void {
    if (request !== 0) this.send(asker, ["reply", request, from, name, data, value, error, player]);
  }

  deliver(): void {
    if (this.queue.length === 0) return;
    const { queue } = this;
    this.queue = [];
    const listeners = this.#host.mods.filter((mod) => mod.has("on_signal"));
    for (const [to, event] of queue) {
      const receiver = to === null ? undefined : this.#host.named(to);
      if (event[0] === "reply") {
        // A service's answer is the only trace of its call, so it waits until the mod is enabled.
        if (receiver?.running === false && event[2] === HOST_ID) this.queue.push([to, event]);
        else receiver?.receive(event, HOST);
        continue;
      }
      const sender = this.#host.named(event[1]);
      const cause = sender?.index ?? HOST;
      if (to === null) {
        const others = listeners.filter((mod) => mod !== sender);
        if (this.#pay(sender, event, others)) for (const mod of others) mod.receive(event, cause);
      } else if (!receiver?.running) this.answer(to, event, null, "absent");
      else if (!receiver.has("on_signal")) this.answer(to, event, null, "unanswered");
      else if (!this.#pay(sender, event, [receiver]) || !receiver.receive(event, cause))
        this.answer(to, event, null, "busy");
    }
  }

  /** Charges the sender for each delivery. Its rate covers all that its limits allow, sent to one receiver each tick. */
  #pay(sender: HostedMod | undefined, signal: Signal, receivers: readonly HostedMod[]): boolean {
    if (!sender || receivers.length === 0) return true;
    const { world, tickBudget } = this.#host;
    const perTick = MAX_MESSAGES_KB_PER_TICK * 1024 + sender.limits.signalsPerTick * ENVELOPE_BYTES;
    const rate = this.#rates.get(sender) ?? tickRate(perTick * TICKS_PER_SECOND, perTick * BURST_TICKS);
    this.#rates.set(sender, rate);
    const bytes = JSON.stringify(signal[3]).length + ENVELOPE_BYTES;
    if (!rate(world.tick, bytes * receivers.length)) {
      sender.log.remind(
        "deliveries",
        `is held back: its signals come to more than ${Math.round(perTick / 1024)} KB a tick, counting each mod that hears them, so some are shed; send fewer or smaller ones, or send each to one mod with { to }`,
      );
      return false;
    }
    tickBudget.charge(sender, bytes * receivers.length * MS_PER_BYTE);
    for (const receiver of receivers) tickBudget.charge(receiver, -bytes * MS_PER_BYTE);
    return true;
  }
}
