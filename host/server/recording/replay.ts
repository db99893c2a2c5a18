import type { Vec3 } from "../../../sdk/vectors.ts";
import type { PhysicsBuild } from "../../content/config.ts";
import type { Content } from "../../content/content.ts";
import { plainText } from "../../formats/plain-text.ts";
import { load } from "../../load/load.ts";
import { type Runtime, resolveRuntime } from "../../runtime/resolve-runtime.ts";
import type { LogEntry } from "../../sandbox/context.ts";
import { type Requests, readStep, writeStep } from "../../simulation/link.ts";
import type { Difference } from "../../simulation/trace/difference.ts";
import { ByteReader, ByteWriter } from "../../wire/bytes.ts";
import { withLevelBytes } from "../runner/level-bytes.ts";
import { SimulationEnded, SimulationProcess } from "../runner/simulation-process.ts";
import type { Log } from "../start-host.ts";
import { fingerprintOf } from "./file-recorder.ts";
import type { RecordedStart } from "./recorded-forms.ts";
import { type Crash, type RecordingEntry, RecordingError, readEntries } from "./recording-file.ts";

/** Format 1 had no budgets, so no mod may be held back in its replay. */
const NO_BUDGETS = { tickMs: Infinity, isTickMsGiven: false, memoryMb: Infinity, logKbPerSecond: Infinity };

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

/** Plays a recording to its end with the workshop's mods as they are now, as fast as it goes. */
export async function replay(file: string, workshop: string | undefined): Promise<Replay> {
  const replayer = new Replayer(await resolveRuntime(), workshop);
  try {
    const cutOff = (): void => replayer.log("warn", "", "The recording is cut off here, as when its host is killed.");
    for await (const entry of readEntries(file, cutOff)) await replayer.play(entry);
    if (!replayer.started)
      throw new RecordingError(`${file} ends before its session had started, so there is nothing to replay.`);
    return await replayer.result();
  } catch (error) {
    if (!(error instanceof SimulationEnded)) throw error;
    throw new RecordingError(
      plainText(
        `After tick ${replayer.tick} the replay cannot go on: ${error.message}. The recorded session did not end there.`,
      ),
    );
  } finally {
    await replayer.close();
  }
}

class Replayer {
  tick = 0;
  started = false;

  readonly #runtime: Runtime;
  #process: SimulationProcess;
  readonly #workshop: string | undefined;
  readonly #logs: Log[] = [];
  readonly #differences: Difference[] = [];
  #content: Content | undefined;
  #files: ReadonlyMap<string, Uint8Array> = new Map();
  #edited: string[] = [];
  /** The tick that the recorded session had reached. A restore takes it back. */
  #recordedTick = 0;
  /** True if a recorded crash did not recur. Its restore, and the steps that caught up after it, are then skipped. */
  #skipsRestore = false;
  /** Lines up to this tick have been logged once, and catching up after a restore would repeat them. */
  #loggedUntil = -1;

  constructor(runtime: Runtime, workshop: string | undefined) {
    this.#runtime = runtime;
    this.#workshop = workshop;
    this.#process = this.#spawn("default");
  }

  #spawn(physics: PhysicsBuild): SimulationProcess {
    return new SimulationProcess(this.#runtime, physics, (event) => {
      if (event.type === "logs")
        for (const { fault: _, ...log } of event.entries) if (log.tick > this.#loggedUntil) this.#logs.push(log);
      if (event.type === "differences") for (const difference of event.differences) this.#differ(difference);
    });
  }

  async play(entry: RecordingEntry): Promise<void> {
    if (entry.kind === "crash") return this.#crash(entry.crash, entry.step);
    if (entry.kind === "start" && this.#skipsRestore && entry.start.reason === "restore") {
      const world = entry.records.find(([kind]) => kind === "world")?.[2];
      this.#recordedTick = world ? (JSON.parse(Buffer.from(world).toString()) as { tick: number }).tick : 0;
      return;
    }
    if (entry.kind === "start" && !this.#content && entry.start.rules.session.physics === "simd") {
      await this.#process.close();
      this.#process = this.#spawn("simd");
    }
    if (entry.kind === "start") await this.#prepare(entry.start);
    else if (entry.kind === "step") {
      this.#recordedTick += new ByteReader(entry.step).varint();
      if (this.#skipsRestore && this.#recordedTick <= this.tick) return;
    }
    await this.#process.request("expect", { trace: entry.trace, edited: this.#edited });
    if (entry.kind === "step") await this.#step(entry.step);
    else if (entry.kind === "start") {
      const { mods: _, map: __, ...start } = entry.start;
      // A mod that crashed the very first start is tried again if it has been edited since.
      const disabled = start.disabled.filter((id) => this.started || !this.#edited.includes(id));
      this.tick = await this.#process.start({
        ...start,
        rules: { ...start.rules, session: { ...NO_BUDGETS, ...start.rules.session } },
        disabled,
        content: this.#content as Content,
        records: entry.records,
      });
      this.#recordedTick = this.tick;
      this.started = true;
    } else await this.#process.request(entry.request.name as keyof Requests, ...(entry.request.args as []));
  }

  log(level: LogEntry["level"], mod: string, message: string): void {
    this.#logs.push({ mod, level, message: plainText(message), tick: this.tick });
  }

  async result(): Promise<Replay> {
    const entities = (await this.#process.request("entities")).map(({ uid: _, ...entity }) => entity);
    return { ticks: this.tick, edited: this.#edited, differences: this.#differences, logs: this.#logs, entities };
  }

  close(): Promise<void> {
    return this.#process.close();
  }

  /** The host's choices come from the recording, and only the mods' files from the workshop. */
  async #prepare({ mods, map }: RecordedStart): Promise<void> {
    const recorded = new Map(mods.map((mod) => [mod.id, mod]));
    const { content, files } = await load({ workshop: this.#workshop, config: {}, mods: [...recorded.keys()], map });
    this.#files = files;
    this.#edited = content.mods
      .filter((mod) => recorded.get(mod.id)?.fingerprint !== fingerprintOf(mod))
      .map(({ id }) => id);
    this.#content = {
      ...content,
      mods: content.mods.map((mod) => {
        const { settings, actions, commands } = recorded.get(mod.id) ?? mod;
        return { ...mod, actions, commands, settings: { ...mod.settings, ...settings } };
      }),
    };
  }

  /** A recorded crash is assumed to recur, unless the mod that caused it has been edited: then its step is run. */
  async #crash({ mod, what }: Crash, step: Uint8Array): Promise<void> {
    if (mod === null || !this.#edited.includes(mod) || step.length === 0) {
      this.log("error", mod ?? "", `${mod ?? "Something"} ${what}, and the world was restored, as recorded`);
      this.#skipsRestore = false;
      if (this.started) this.#loggedUntil = this.tick;
      return;
    }
    await this.#process.request("expect", { trace: new Uint8Array(), edited: this.#edited });
    await this.#step(step);
    this.#skipsRestore = true;
    this.#differ({ tick: this.tick, entity: null, mod });
  }

  async #step(step: Uint8Array): Promise<void> {
    const recorded = readStep(step);
    const whole = new ByteWriter();
    const inputs = withLevelBytes(recorded.inputs, { content: this.#content as Content, files: this.#files });
    writeStep(whole, { ...recorded, inputs });
    this.tick = new ByteReader(await this.#process.step(whole.subarray())).varint();
  }

  #differ(difference: Difference): void {
    const first = this.#differences.length === 0;
    if (first || (difference.entity && !this.#differences.some(({ entity }) => entity)))
      this.#differences.push(difference);
  }
}
