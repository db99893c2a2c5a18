import type { Vec3 } from "../../../sdk/vectors.ts";
import type { Difference } from "../../simulation/trace/difference.ts";
import type { Log } from "../start-host.ts";
import { withNewSave } from "./new-save.ts";
import { checkReached, playRecording } from "./play-recording.ts";
import { ReplayLoader } from "./replay-loader.ts";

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
  /** Only for a recording of another release or platform: a sentence that names both. */
  readonly otherRelease?: string;
}

export interface ReplayOptions {
  readonly workshop?: string | undefined;
  /** The tick to end at. Left out, it is the recording's last. */
  readonly until?: number | undefined;
  /** A new file for the world at the end. */
  readonly save?: string | undefined;
  /** Called once that file is written, with what a host of it must be given. */
  onSaved?(world: { readonly map: string; readonly mods: readonly string[] }): void;
}

/** Plays a recording with the workshop's mods as they are now. */
export function replay(file: string, { workshop, until, save, onSaved }: ReplayOptions): Promise<Replay> {
  return withNewSave(save, async (write) => {
    const logs: Log[] = [];
    let entities: Replay["entities"] = [];
    const { tick, loaded, differences, otherRelease } = await playRecording(file, {
      loader: new ReplayLoader(workshop),
      until,
      onLog: ({ fault: _, ...log }) => void logs.push(log),
      async finish(replayer) {
        checkReached(file, until, replayer.tick);
        entities = (await replayer.request("entities")).map(({ uid: _, ...entity }) => entity);
        await write?.(await replayer.takeRecords());
      },
    });
    if (write && loaded) onSaved?.({ map: loaded.content.map.name, mods: loaded.content.mods.map(({ id }) => id) });
    const edited = loaded?.edited ?? [];
    return { ticks: tick, edited, differences, logs, entities, ...(otherRelease && { otherRelease }) };
  });
}
