import { plainText } from "../../formats/plain-text.ts";
import { resolveRuntime } from "../../runtime/resolve-runtime.ts";
import { SimulationEnded } from "../runner/simulation-process.ts";
import { type RecordingEntry, RecordingError, readEntries } from "./recording-file.ts";
import { describeOtherRelease } from "./release.ts";
import { Replayer, type ReplayPlan } from "./replayer.ts";

export interface PlayPlan extends ReplayPlan {
  /** Called before each entry. The replay ends there if it answers false. */
  goesOn?(replayer: Replayer, next: RecordingEntry): boolean | Promise<boolean>;
  /** Called at the end, unless the simulation has crashed. */
  finish?(replayer: Replayer): Promise<void>;
  readonly onProgress?: ((share: number) => void) | undefined;
}

export interface Played extends Pick<Replayer, "tick" | "loaded" | "differences"> {
  /** See `describeOtherRelease`. */
  readonly otherRelease: string | undefined;
  readonly hasCrashed: boolean;
}

/**
 * Plays a recording as fast as it goes. A crash that was not recorded ends it: with an error in the log if the plan has
 * `changes`, and otherwise with a `RecordingError`.
 */
export async function playRecording(file: string, plan: PlayPlan): Promise<Played> {
  const replayer = new Replayer(await resolveRuntime(), plan);
  const { until = Infinity } = plan;
  let otherRelease: string | undefined;
  let hasCrashed = false;
  try {
    const cutOff = (): void => replayer.log("warn", "", "The recording is cut off here, as when its host is killed.");
    for await (const entry of readEntries(file, cutOff, plan.onProgress)) {
      if (entry.kind === "start" && !replayer.loaded) otherRelease = describeOtherRelease(entry.start.release);
      if ((await plan.goesOn?.(replayer, entry)) === false) break;
      await replayer.play(entry);
      if (replayer.loaded && replayer.tick >= until) break;
    }
    if (!replayer.loaded)
      throw new RecordingError(`${file} ends before its session had started, so there is nothing to replay.`);
    await plan.finish?.(replayer);
  } catch (error) {
    if (!(error instanceof SimulationEnded)) throw error;
    const problem = `After tick ${replayer.tick} the replay cannot go on: ${error.message}.`;
    if (!plan.changes)
      throw new RecordingError(plainText(`${problem} ${otherRelease ?? "The recorded session did not end there."}`));
    replayer.log("error", error.incident.mod ?? "", `${error.message}, and the replay ends here`);
    hasCrashed = true;
  } finally {
    await replayer.close();
  }
  const { tick, loaded, differences } = replayer;
  return { tick, loaded, differences, otherRelease, hasCrashed };
}

/** Throws unless a replay that was to end at `until` has. */
export function checkReached(file: string, until: number | undefined, tick: number): void {
  if (until === undefined || tick === until) return;
  const [where, which] = tick < until ? ["ends at", "an earlier"] : ["has nothing before", "a later"];
  throw new RecordingError(
    `${file} has no tick ${until}: it ${where} tick ${tick}. Give --until that or ${which} one.`,
  );
}
