/** Why an attempt to spawn made nothing. */
export type SpawnRefusal =
  | "too_far"
  | "too_near"
  | "not_loaded"
  | "no_ground"
  | "water"
  | "surface_block"
  | "sky_light"
  | "conditions"
  | "per_region"
  | "category_per_region"
  | "solid"
  | "limit"
  | "mod_disabled";

/** A spawner's state. The counts restart from 0 at each start, reload of data and recovery. */
export interface SpawnerReport {
  /** Its key, as in `meadow:spawner/pasture`. */
  readonly id: string;
  readonly mod: string;
  /**
   * "off": its settings allow no spawn, or its mod is disabled. "asleep": no player is near. "full": it has `maxAlive`.
   * "respawning": all its free places are waiting for the respawn delay. "trying": its next check makes attempts.
   */
  readonly status: "off" | "asleep" | "full" | "respawning" | "trying";
  readonly alive: number;
  readonly maxAlive: number;
  /** How many dead creatures are waiting for the respawn delay. */
  readonly waiting: number;
  /** In ticks from now; null when none is waiting. */
  readonly nextRespawn: number | null;
  /** In ticks from now; null while it is off or asleep. */
  readonly nextCheck: number | null;
  readonly attempts: number;
  readonly spawned: number;
  readonly refused: Readonly<Partial<Record<SpawnRefusal, number>>>;
  /** In words: its status, and then each reason with its remedy, the commonest first. */
  readonly why: readonly string[];
}
