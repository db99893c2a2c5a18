import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import type { StateNotice } from "../../sandbox/context.ts";
import { HOST } from "../../world/entity-table.ts";
import type { WorldPlayer } from "../../world/player.ts";
import { Lane, type Queue } from "./link-shares.ts";

/** The most notices that wait for each mod, and for the host, whose notices include chat. The oldest are dropped. */
export const MAX_WAITING_NOTICES = 500;
/** A sound or a burst of particles that comes later than this would only mislead. */
const MAX_LATE_TICKS = TICKS_PER_SECOND;
/** Past this many bytes in one send, a mod's other changed HUDs and panels wait for the next. */
const VIEW_BYTES_PER_SEND = 16 * 1024;

/** A whole section, and the mod that pays for it. */
export interface PaidSection {
  readonly bytes: Uint8Array;
  readonly payer: number;
}

export interface QueuedNotice extends PaidSection {
  readonly tick: number;
  /** Rises with each notice, so that those in one packet keep their order. */
  readonly order: number;
  readonly dropsWhenLate: boolean;
}

/** The id of a HUD or a panel, a player whose entry in the roster a mod has changed, or a feature's state. */
export type Shown = string | WorldPlayer | StateNotice;

/** What waits for one peer besides entities. Notices are sent in order; all that is `Shown`, as it is now. */
export class Outbox {
  /** Both are by payer, and have no empty entries between sends. */
  readonly #notices = new Map<number, QueuedNotice[]>();
  readonly #shown = new Map<number, Set<Shown>>();
  /** By payer: the ids of the UI views that the peer has or will get. */
  readonly #known = new Map<number, Map<string, "sent" | "waiting" | "hidden">>();
  #takenNotices: QueuedNotice[] = [];
  #takenViews: PaidSection[] = [];

  get isEmpty(): boolean {
    return this.#notices.size + this.#shown.size === 0;
  }

  /** The host's own notices never wait for the link, so they need a bound only while the peer is paused. */
  add(notice: QueuedNotice, isPaused: boolean): void {
    const notices = getOrCreate(this.#notices, notice.payer, () => []);
    if (notices.push(notice) > MAX_WAITING_NOTICES && (isPaused || notice.payer !== HOST)) notices.shift();
  }

  show(payer: number, shown: Shown): void {
    this.#shown.set(payer, (this.#shown.get(payer) ?? new Set<Shown>()).add(shown));
  }

  /** A UI view that is shown and hidden before it is sent leaves no entry, or short-lived ones would pile up. */
  viewChanged(payer: number, id: string, isShown: boolean): void {
    const known = getOrCreate(this.#known, payer, () => new Map());
    const state = known.get(id);
    if (!isShown && (state ?? "waiting") === "waiting") {
      known.delete(id);
      this.#shown.get(payer)?.delete(id);
      return;
    }
    known.set(id, !isShown ? "hidden" : (state ?? "waiting") === "waiting" ? "waiting" : "sent");
    this.show(payer, id);
  }

  forgetShown(): void {
    this.#known.clear();
    this.#shown.clear();
  }

  /** Whether anything is left for this payer in this lane. */
  has({ payer, lane }: Queue): boolean {
    if (lane === Lane.notices) return (this.#notices.get(payer)?.length ?? 0) > 0;
    return lane === Lane.views && (this.#shown.get(payer)?.size ?? 0) > 0;
  }

  /** Takes the host's own notices, and returns queues for everything else. */
  beginSend(tick: number, encode: (payer: number, shown: Shown) => Uint8Array): Queue[] {
    this.#takenNotices = this.#notices.get(HOST) ?? [];
    this.#notices.delete(HOST);
    const queues: Queue[] = [];
    for (const [payer, notices] of this.#notices)
      queues.push({ payer, lane: Lane.notices, take: () => this.#takeNotice(notices, tick) });
    for (const [payer, changed] of this.#shown) {
      let sent = 0;
      const take = (): number | null => {
        const [shown] = changed;
        if (shown === undefined || sent > VIEW_BYTES_PER_SEND) return null;
        changed.delete(shown);
        if (typeof shown === "string") this.#noteSent(payer, shown);
        const bytes = encode(payer, shown);
        this.#takenViews.push({ bytes, payer });
        sent += bytes.length;
        return bytes.length;
      };
      queues.push({ payer, lane: Lane.views, take });
    }
    return queues;
  }

  /** Returns the sections that were taken. */
  endSend(): PaidSection[] {
    const sections = [...this.#takenNotices.sort((a, b) => a.order - b.order), ...this.#takenViews];
    this.#takenNotices = [];
    this.#takenViews = [];
    for (const [payer, { length }] of this.#notices) if (length === 0) this.#notices.delete(payer);
    for (const [payer, { size }] of this.#shown) if (size === 0) this.#shown.delete(payer);
    return sections;
  }

  #noteSent(payer: number, id: string): void {
    const known = this.#known.get(payer);
    if (known?.get(id) === "hidden") known.delete(id);
    else known?.set(id, "sent");
  }

  #takeNotice(notices: QueuedNotice[], tick: number): number | null {
    for (let notice = notices.shift(); notice; notice = notices.shift()) {
      if (notice.dropsWhenLate && tick - notice.tick > MAX_LATE_TICKS) continue;
      this.#takenNotices.push(notice);
      return notice.bytes.length;
    }
    return null;
  }
}
