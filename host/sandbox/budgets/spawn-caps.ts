import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";

/** A cap that nothing has renewed for this long is lifted. */
const CAP_TICKS = 10 * TICKS_PER_SECOND;
/** A cap is this far above the current count, so that a script that spawns and then despawns the oldest can go on. */
export const CAP_MARGIN = 16;

interface Cap {
  readonly most: number;
  /** The reason, worded to follow "because". */
  readonly why: string;
}

/** Temporary caps on a mod's entities, by archetype, for as long as those slow down the session or another mod. */
export class SpawnCaps {
  /** How many entities the mod pays for. */
  total = 0;

  readonly #clock: { readonly tick: number };
  /** How many entities the mod pays for, by archetype. */
  readonly #counts = new Map<number, number>();
  readonly #caps = new Map<number, Cap & { readonly until: number }>();
  #until = 0;

  constructor(clock: { readonly tick: number }) {
    this.#clock = clock;
  }

  /** The archetypes that the mod has ever paid for. */
  get archetypes(): Iterable<number> {
    return this.#counts.keys();
  }

  count(archetype: number, more: 1 | -1): void {
    this.#counts.set(archetype, this.countOf(archetype) + more);
    this.total += more;
  }

  countOf(archetype: number): number {
    return this.#counts.get(archetype) ?? 0;
  }

  get any(): boolean {
    return this.#clock.tick < this.#until;
  }

  /** Sets a cap a little over the present number, or renews the one that is there. */
  set(archetype: number, why: string): void {
    const most = this.get(archetype)?.most ?? this.countOf(archetype) + CAP_MARGIN;
    this.#until = this.#clock.tick + CAP_TICKS;
    this.#caps.set(archetype, { most, why, until: this.#until });
  }

  get(archetype: number): Cap | undefined {
    const cap = this.#caps.get(archetype);
    return cap && this.#clock.tick < cap.until ? cap : undefined;
  }
}
