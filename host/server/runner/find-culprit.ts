import type { Start } from "../../simulation/link.ts";
import { SimulationEnded, type SimulationProcess } from "./simulation-process.ts";

/** A way to rerun the ticks that crashed a simulation, from the checkpoint before them. */
interface Experiment {
  readonly start: Start;
  /** Starts a new process, whose events are ignored. */
  spawn(): SimulationProcess;
  /** Plays the ticks in a process that has been started at `tick`. */
  play(process: SimulationProcess, tick: number): Promise<void>;
}

/**
 * Finds the mod that causes a crash, by a binary search over how many mods to disable. The `suspect` is disabled first,
 * then mods from the end of the load order, so that an add-on is found before the mod that it builds on. Returns null
 * when the ticks fail with no mod at all, or no longer fail with all of them.
 */
export async function findCulprit(experiment: Experiment, suspect: string | undefined): Promise<string | null> {
  const { content, disabled } = experiment.start;
  const running = content.mods.map(({ id }) => id).filter((id) => !disabled.includes(id));
  const order = running.reverse().sort((a, b) => Number(b === suspect) - Number(a === suspect));
  // Leaving out the first `failing` is known to fail, and leaving out the first `passing` to pass.
  let [failing, passing] = [0, order.length + 1];
  for (let count = 1; passing - failing > 1; count = Math.ceil((failing + passing) / 2)) {
    if (await passesWithout(experiment, order.slice(0, count))) passing = count;
    else failing = count;
  }
  // A passing trial proves nothing unless a trial with that mod has failed.
  if (failing === 0 && (await passesWithout(experiment, []))) return null;
  return order[passing - 1] ?? null;
}

async function passesWithout({ start, spawn, play }: Experiment, mods: readonly string[]): Promise<boolean> {
  const process = spawn();
  try {
    await play(process, await process.start({ ...start, disabled: [...start.disabled, ...mods] }));
    return true;
  } catch (error) {
    if (error instanceof SimulationEnded) return false;
    throw error;
  } finally {
    await process.close();
  }
}
