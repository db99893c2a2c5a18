// Part of the published types, so it imports nothing of the host's.
import type { Vec3 } from "../../../sdk/vectors.ts";

/** Where a replay is not as the recording was. */
export interface Difference {
  readonly tick: number;
  /** As the replay has it; only its uid if it exists in the recording alone. Null when no entity differs on this tick. */
  readonly entity: {
    readonly uid: number;
    readonly archetype?: string;
    readonly id?: string;
    readonly position?: Vec3;
  } | null;
  /** The mod that spawned that entity, or else the one whose `state`, `storage` or timers differ. */
  readonly mod: string | null;
}
