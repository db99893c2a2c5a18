/**
 * The light of the world, or of one player.
 *
 * @example
 * const { hour }: Environment = environment.get();
 */
export interface Environment {
  /** From 0 to 24. The sun rises at 6 and sets at 18. */
  readonly hour: number;
  /** How long 24 hours take, in seconds. At 0 the hour stands still. */
  readonly daySeconds: number;
  /** The sky's colour by day; null is blue. */
  readonly sky: string | null;
  /** Null is a haze at the view distance. */
  readonly fog: Fog | null;
  /** The light in the shade: a factor on what the hour gives, or a colour that holds at every hour. */
  readonly ambient: number | string;
}

export interface Fog {
  /** Its colour by day. */
  readonly color?: string;
  /** In metres: where it begins, and where it hides everything. */
  readonly near?: number;
  readonly far?: number;
}

/**
 * Some keys of an environment. Null takes back what this mod has set for that key.
 *
 * @example
 * const storm: EnvironmentChange = { sky: "#667080", fog: { far: 40 } };
 */
export type EnvironmentChange = { readonly [Key in keyof Environment]?: Environment[Key] | null };

/** It was `hour` on `tick`. */
export interface Clock {
  readonly hour: number;
  readonly tick: number;
  readonly daySeconds: number;
}

/** An environment in a form that does not change as time passes. */
export interface EnvironmentState extends Omit<Environment, "hour" | "daySeconds"> {
  readonly clock: Clock;
}

/** One thing that a mod has set. Lists of them have the latest last. */
export type EnvironmentEntry = {
  [Key in keyof EnvironmentState]: readonly [mod: string, key: Key, value: NonNullable<EnvironmentState[Key]>];
}[keyof EnvironmentState];
