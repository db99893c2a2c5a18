import type { Vec3 } from "../../sdk/vectors.ts";
import { checkHostOptions } from "../server/check-options.ts";
import { replay } from "../server/recording/replay.ts";
import type { Log } from "../server/start-host.ts";
import type { Difference } from "../simulation/trace/difference.ts";

/** How a replayed session went. */
export interface Replay {
  /** The tick on which it ended. */
  readonly ticks: number;
  /** The mods whose files are not as they were when it was recorded. */
  readonly edited: readonly string[];
  /** The first difference from the recording, and then the first in an entity if that came later. Empty if it is exact. */
  readonly differences: readonly Difference[];
  readonly logs: readonly Log[];
  /** The entities at the end, oldest first. */
  readonly entities: readonly { readonly archetype: string; readonly id: string; readonly position: Vec3 }[];
}

/**
 * Plays the players' recorded inputs to their end, with the mods as they are now.
 *
 * @example
 * const replay = await replaySession("lost-key.rec");
 * expect(replay.logs.filter(({ level }) => level === "error")).toEqual([]);
 */
export async function replaySession(
  file: string,
  options: { readonly workshop?: string | undefined } = {},
): Promise<Replay> {
  checkHostOptions(options, ["workshop"]);
  const { logs, ...rest } = await replay(file, options.workshop);
  return { ...rest, logs: logs.map(({ fault: _, ...log }) => log) };
}
