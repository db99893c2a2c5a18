import type { GuestEvent } from "../../sdk/abi.ts";
import { OpenPairs, type PairKey } from "./open-pairs.ts";

export interface QueuedEvent {
  readonly event: GuestEvent;
  /** The index of the mod that caused the event, or `HOST`. */
  readonly cause: number;
}

/**
 * A mod's events, waiting for its next call. Some come in pairs, such as started and ended, or join and leave. The second
 * of a pair is queued only if the first was, so the mod sees balanced pairs whatever is dropped.
 */
export class Inbox {
  queued: QueuedEvent[] = [];
  readonly open = new OpenPairs();
  /** Whether it has changed since the last checkpoint. */
  unsaved = false;

  /** By mod: how many events it has caused since the last call. */
  #counts: number[] = [];
  /** How many of those began a touch. */
  #touches: number[] = [];

  /** Whether the pair that this event begins or ends is open. */
  isOpen(event: GuestEvent): boolean {
    const key = pairKeyOf(event);
    return key !== null && this.open.has(key);
  }

  touchesFrom(cause: number): number {
    return this.#touches[cause] ?? 0;
  }

  countFrom(cause: number): number {
    return this.#counts[cause] ?? 0;
  }

  /** `deliver` is false when the mod has no hook for this event but may have one for the other of its pair. */
  post(event: GuestEvent, cause: number, deliver = true): void {
    const key = pairKeyOf(event);
    const isSecond = endsPair(event);
    if (key !== null) {
      if (isSecond ? !this.open.delete(key) : this.open.has(key)) return;
      if (!isSecond) this.open.add(key, event);
    }
    this.unsaved = true;
    if (!deliver) return;
    this.queued.push({ event, cause });
    if (cause < 0 || isSecond) return;
    this.#counts[cause] = this.countFrom(cause) + 1;
    if (event[0] === "contact") this.#touches[cause] = this.touchesFrom(cause) + 1;
  }

  /** Takes the events for a call. `mustDeliver` events over their cause's quota stay queued, and count against it. */
  take(quotaOf: (cause: number) => number): QueuedEvent[] {
    const { queued } = this;
    if (queued.length === 0) return [];
    this.queued = [];
    this.#counts = [];
    this.#touches = [];
    this.unsaved = true;
    if (queued.every(({ cause }) => quotaOf(cause) === Infinity)) return queued;
    const taken = new Map<number, number>();
    return queued.filter((entry) => {
      const { cause, event } = entry;
      const count = (taken.get(cause) ?? 0) + 1;
      taken.set(cause, count);
      if (count <= quotaOf(cause) || !mustDeliver(event)) return true;
      this.queued.push(entry);
      this.#counts[cause] = this.countFrom(cause) + 1;
      return false;
    });
  }

  /** Returns `queued` without the `unwanted` events and the ends of their pairs. Those ends leave the inbox too. */
  without(queued: readonly QueuedEvent[], unwanted: ReadonlySet<QueuedEvent>): QueuedEvent[] {
    const orphans = new Set<PairKey>();
    const keep = (entry: QueuedEvent): boolean => {
      const key = pairKeyOf(entry.event);
      if (key !== null && endsPair(entry.event) && orphans.delete(key)) return false;
      if (key !== null && !endsPair(entry.event) && unwanted.has(entry)) orphans.add(key);
      return !unwanted.has(entry);
    };
    const kept = queued.filter(keep);
    this.queued = this.queued.filter(keep);
    for (const key of orphans) this.open.delete(key);
    this.unsaved = true;
    return kept;
  }
}

/** Whether the event is the second of a pair. Such events are never dropped. */
export function endsPair(event: GuestEvent): boolean {
  if (event[0] === "level") return !event[2];
  return event[0] === "contact" ? event[2] === 0 : event[0] === "action" ? !event[3] : event[0] === "leave";
}

/** Whether a queued event may only be delayed and never dropped, because the mod's state depends on it. */
export function mustDeliver(event: GuestEvent): boolean {
  return isEnding(event) || event[0] === "spawn";
}

/** Whether the event ends something that the mod has been told of. No flood keeps it out of the queue. */
export function isEnding(event: GuestEvent): boolean {
  return endsPair(event) || event[0] === "despawn";
}

/** The second of the pair that `opener` begins. */
export function endOfPair(opener: GuestEvent): GuestEvent {
  if (opener[0] === "contact") return ["contact", opener[1], 0, opener[3], opener[4], opener[5]];
  if (opener[0] === "action") return ["action", opener[1], opener[2], false, opener[4], null];
  if (opener[0] === "level") return ["level", opener[1], false, opener[3]];
  if (opener[0] === "join") return ["leave", opener[1]];
  throw new Error(`a "${opener[0]}" event begins no pair`);
}

export function pairKeyOf(event: GuestEvent): PairKey | null {
  if (event[0] === "contact") return event[1];
  if (event[0] === "action") return `${event[1]} ${event[2]}`;
  if (event[0] === "level") return `level/${event[1]}`;
  return event[0] === "join" || event[0] === "leave" ? `${event[1]}` : null;
}
