/** The most that spawners can cost a session, whatever their files say. No limit depends on a clock. */
export const POPULATION_LIMITS = {
  creaturesPerMod: 2000,
  creatures: 10_000,
  /** In one tick, for all mods together, which take turns. A unit is about one query of physics. */
  work: 256,
} as const;

/** The cost of each action, counted against `POPULATION_LIMITS.work`. */
export const WORK = { check: 4, attempt: 2, query: 1, spawn: 16, collider: 1 / 8 } as const;

/** Counts work, for the limit and for tests. */
export interface WorkCounter {
  done: number;
}
