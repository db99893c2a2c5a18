// Part of the published types, so it imports nothing of the host's.
import type { Vec3 } from "../../../sdk/vectors.ts";

/** A difference between a replay and its recording. */
export interface Difference {
  readonly tick: number;
  /** The entity in the replay, or only its uid if only the recording has it. Null when no entity differs. */
  readonly entity: {
    readonly uid: number;
    readonly archetype?: string;
    readonly id?: string;
    readonly position?: Vec3;
  } | null;
  /** The mod that spawned that entity, or else the one whose `state`, `storage` or timers differ. */
  readonly mod: string | null;
}
