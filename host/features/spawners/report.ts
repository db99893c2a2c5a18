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

/** How a spawner is doing. The counts begin with each start, reload of data and recovery. */
export interface SpawnerReport {
  /** Its key, as in `meadow:spawner/pasture`. */
  readonly id: string;
  readonly mod: string;
  /**
   * "off": it cannot spawn as it is set, or its mod is disabled. "asleep": no player is near. "full": it has `maxAlive`.
   * "respawning": all that it lacks died too lately. "trying": its next check makes attempts.
   */
  readonly status: "off" | "asleep" | "full" | "respawning" | "trying";
  readonly alive: number;
  readonly maxAlive: number;
  /** The dead whose respawn delay has not run out. */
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
