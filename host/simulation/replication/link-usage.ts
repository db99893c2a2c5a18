import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";
import type { HostedMod } from "../../sandbox/hosted-mod.ts";
import type { CellViewer } from "./cell.ts";
import type { Bill } from "./tally.ts";

/** A mod is warned once it has been held back on one link in this many sends within this many ticks. */
const NAMED_AFTER = { sends: 40, ticks: 10 * TICKS_PER_SECOND } as const;

/** Counts each mod's bytes over all links, and warns a mod that keeps sending more than its share of a link. */
export class LinkUsage {
  /** By payer plus one, so that the host has a place. */
  readonly #bytes: Float64Array;
  readonly #counts = new WeakMap<CellViewer, Map<number, { readonly since: number; sends: number }>>();
  readonly #mods: readonly HostedMod[];

  constructor(mods: readonly HostedMod[]) {
    this.#bytes = new Float64Array(mods.length + 1);
    this.#mods = mods;
  }

  bytesOf(payer: number): number {
    return this.#bytes[payer + 1] ?? 0;
  }

  count(payer: number, bytes: number): void {
    this.#bytes[payer + 1] = (this.#bytes[payer + 1] as number) + bytes;
  }

  countBill(bill: Bill, copies = 1): void {
    for (let at = 0; at < bill.length; at += 2) this.count(bill[at] as number, (bill[at + 1] as number) * copies);
  }

  /** Call at most once a send for each payer and viewer. */
  noteHeldBack(payer: number, viewer: CellViewer, tick: number): void {
    const counts = this.#counts.get(viewer) ?? new Map();
    this.#counts.set(viewer, counts);
    const known = counts.get(payer);
    const count = known && tick - known.since < NAMED_AFTER.ticks ? known : { since: tick, sends: 0 };
    counts.set(payer, count);
    if (++count.sends !== NAMED_AFTER.sends) return;
    this.#mods[payer]?.log.remind(
      "link",
      `sends more than its share of the connection to ${viewer.player.name}, so it is held back there, and that player gets its updates late; change labels, parts and HUDs only when they have something new to show, move or spawn fewer entities, or narrow who sees them with visibleTo`,
    );
  }
}
