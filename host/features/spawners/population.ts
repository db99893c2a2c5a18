import type { Vec3 } from "../../formats/vectors.ts";

declare module "../../content/content.ts" {
  interface Content {
    readonly population: Population;
  }
}

/**
 * The enabled mods' spawners and spawn rules: checked, patched, and with every default filled. Only the host has it.
 * Each list is sorted by key. A key is in full, `author:mod:<path>`, however its file spells it.
 */
export interface Population {
  readonly spawners: readonly Spawner[];
  readonly rules: readonly SpawnRule[];
  readonly categories: readonly PopulationEntry[];
}

/** The side of an interest region, in metres. */
export const INTEREST_REGION = 64;
/** The sky light under open sky. */
export const FULL_SKY_LIGHT = 15;

export interface PopulationEntry {
  /** The full key, unique among its kind. It does not depend on which other mods are enabled, so saves may hold it. */
  readonly key: string;
  /** As people write it, `mod:<path>`, unless two enabled mods share that folder name: then the same as `key`. */
  readonly id: string;
  /** The id of the mod that declares it, as opposed to one that patches it. */
  readonly mod: string;
}

/** A limit that another mod's patch has raised. That mod is charged for the creatures beyond `from`. */
export interface Raise {
  readonly mod: string;
  readonly from: number;
}

export interface Spawner extends PopulationEntry {
  /** Whole blocks of 1 m, with `min <= max`. Both corners are inclusive, so it spans from `min` to `max + 1` metres. */
  readonly region: { readonly min: Vec3; readonly max: Vec3 };
  /** Indices into `Population.rules`: at least one, and none twice. */
  readonly rules: readonly number[];
  /** At least 1. */
  readonly maxAlive: number;
  readonly maxAliveRaise: Raise | undefined;
  /** Ticks from one check to the next: at least 1. */
  readonly cadence: number;
  /** May be 0, as may `catchUpMax`. */
  readonly attemptsPerEval: number;
  /** In ticks. */
  readonly respawnDelay: number;
  readonly catchUpMax: number;
  /** In metres. */
  readonly leash: number;
  readonly enabled: boolean;
}

export interface SpawnRule extends PopulationEntry {
  /** The `name` of one of `Content.archetypes`. */
  readonly archetype: string;
  /** An index into `Population.categories`. */
  readonly category: number;
  /** At least 1. */
  readonly weight: number;
  /** A rule with no condition has an empty `all`. */
  readonly condition: SpawnCondition;
  /** May be 0, as may `categoryPerRegion`. */
  readonly perRegion: number;
  readonly categoryPerRegion: number;
  readonly perRegionRaise: Raise | undefined;
  readonly categoryPerRegionRaise: Raise | undefined;
  /** In metres, with `0 <= minDistance <= maxDistance`, both finite. */
  readonly minDistance: number;
  readonly maxDistance: number;
}

/** Small and shallow enough to evaluate by recursion. An empty `all` is true, and an empty `any` is false. */
export type SpawnCondition =
  | { readonly kind: "all" | "any"; readonly of: readonly SpawnCondition[] }
  | { readonly kind: "not"; readonly of: SpawnCondition }
  /** `block` is spelled as `Ground.blockAt` answers: `greybox:grass`. */
  | { readonly kind: "surface_block"; readonly block: string }
  /** Both ends are inclusive, from 0 to `FULL_SKY_LIGHT`. */
  | { readonly kind: "sky_light"; readonly atLeast: number; readonly atMost: number };
