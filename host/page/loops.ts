import type { Vec3 } from "../../sdk/vectors.ts";

/** In metres. A loop fades with distance, and is silent from here on. */
export const LOOP_METRES = 40;

/** A sound that repeats at a place. */
export interface Loop {
  /** While this stays the same, the sound plays on. */
  readonly key: string;
  readonly url: string;
  /** What a warning calls it. */
  readonly name: string;
  readonly position: Vec3;
  readonly volume: number;
}

export interface LoopPlayer {
  /** Plays these, and fades out any others. */
  setLoops(loops: readonly Loop[]): void;
}
