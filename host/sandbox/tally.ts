import { getOrCreate } from "../formats/multimap.ts";

/** Once a mod has this many entries, new names are counted together. Dropping old entries would let it hide one. */
export const MAX_NAMED_ENTRIES = 32;
const MAX_NAME_LENGTH = 100;

export interface TallyEntry {
  readonly mod: string;
  readonly action: "write" | "remove" | "request" | "signal" | "despawn";
  /** The other mod; null for a signal to all. */
  readonly target: string | null;
  /** A component's full name, or a message's name. Null for despawns, and for the names that had no room. */
  readonly name: string | null;
  count: number;
  /** Of the last time. */
  tick: number;
}

/** Counts what each mod has done to other mods' data, so that a host can find the one that did harm. No mod can read it. */
export class Tally {
  readonly #clock: () => number;
  readonly #byMod = new Map<string, TallyEntry[]>();

  constructor(clock: () => number) {
    this.#clock = clock;
  }

  get entries(): TallyEntry[] {
    return [...this.#byMod.values()].flat();
  }

  restore(entries: readonly TallyEntry[]): void {
    for (const entry of entries) getOrCreate(this.#byMod, entry.mod, () => []).push(entry);
  }

  add(mod: string, action: TallyEntry["action"], target: string | null, fullName: string | null): void {
    if (target === mod) return;
    const entries = getOrCreate(this.#byMod, mod, () => []);
    let name = fullName?.slice(0, MAX_NAME_LENGTH) ?? null;
    const matches = (each: TallyEntry): boolean =>
      each.action === action && each.target === target && each.name === name;
    let entry = entries.find(matches);
    if (!entry && entries.length >= MAX_NAMED_ENTRIES) {
      name = null;
      entry = entries.find(matches);
    }
    if (!entry) entries.push({ mod, action, target, name, count: 1, tick: this.#clock() });
    else {
      entry.count++;
      entry.tick = this.#clock();
    }
  }
}
