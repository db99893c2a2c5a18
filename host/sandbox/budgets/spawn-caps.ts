import { TICKS_PER_SECOND } from "../../../sdk/abi.ts";

/** A cap that nothing has renewed for this long is lifted. */
const CAP_TICKS = 10 * TICKS_PER_SECOND;

interface Cap {
  readonly most: number;
  /** Completes "because". */
  readonly why: string;
}

/** The archetypes of which a mod may have no more than it has, for as long as they burden the session or another mod. */
export class SpawnCaps {
  readonly #clock: { readonly tick: number };
  readonly #counts: ReadonlyMap<number, number>;
  readonly #caps = new Map<number, Cap & { readonly until: number }>();
  #until = 0;

  /** `counts` is the mod's entities by archetype. */
  constructor(clock: { readonly tick: number }, counts: ReadonlyMap<number, number>) {
    this.#clock = clock;
    this.#counts = counts;
  }

  get any(): boolean {
    return this.#clock.tick < this.#until;
  }

  /** Sets a cap at the present number, or renews the one that is there. */
  set(archetype: number, why: string): void {
    const most = this.get(archetype)?.most ?? this.#counts.get(archetype) ?? 0;
    this.#until = this.#clock.tick + CAP_TICKS;
    this.#caps.set(archetype, { most, why, until: this.#until });
  }

  get(archetype: number): Cap | undefined {
    const cap = this.#caps.get(archetype);
    return cap && this.#clock.tick < cap.until ? cap : undefined;
  }
}
