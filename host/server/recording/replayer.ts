import { worldIn } from "../../checkpoints/switch-map.ts";
import { DEFAULT_PHYSICS, type PhysicsBuild } from "../../content/physics-build.ts";
import { plainText } from "../../formats/plain-text.ts";
import type { Runtime } from "../../runtime/resolve-runtime.ts";
import type { LogEntry } from "../../sandbox/context.ts";
import { addChanges, type ChangeSet, recordsIn, type SaveRecord } from "../../saves/records.ts";
import {
  type Input,
  type NewScript,
  type Requests,
  readStep,
  type SimulationEvent,
  type Step,
  writeStep,
} from "../../simulation/link.ts";
import type { Difference } from "../../simulation/trace/difference.ts";
import { ByteReader, ByteWriter } from "../../wire/bytes.ts";
import { withLevelBytes } from "../runner/level-bytes.ts";
import { SimulationProcess } from "../runner/simulation-process.ts";
import type { Crash, RecordingEntry } from "./recording-file.ts";
import type { ModChanges, ReplayContent, ReplayLoader } from "./replay-loader.ts";

/** Format 1 had no budgets, so no mod may be held back in its replay. */
const NO_BUDGETS = { tickMs: Infinity, isTickMsGiven: false, memoryMb: Infinity, logKbPerSecond: Infinity };

export type StartEntry = Extract<RecordingEntry, { kind: "start" }>;

export interface ReplayPlan {
  readonly loader: ReplayLoader;
  /** With changes, the replay is not expected to follow the recording, and so keeps its own world across restarts. */
  readonly changes?: ModChanges | undefined;
  /** No step goes past this tick. */
  readonly until?: number | undefined;
  /** Mods that are timed anew, as edited ones are. A recorded crash of a listed mod is retried. */
  readonly remeasured?: readonly string[] | "all" | undefined;
  /** From this tick on, that mod's script does nothing. Its entities stay. */
  readonly silence?: { readonly mod: string; readonly tick: number } | undefined;
  onLog(entry: LogEntry): void;
  /** Called before each start. */
  onLoad?(start: StartEntry["start"], content: ReplayContent["content"]): void;
}

/** Plays a recording's entries in a simulation of its own. */
export class Replayer {
  tick = 0;
  /** Undefined until the first start. */
  loaded: ReplayContent | undefined;
  /** The first difference from the recording, and then the first in an entity if that came later. */
  readonly differences: Difference[] = [];

  readonly #runtime: Runtime;
  readonly #plan: ReplayPlan;
  #process: SimulationProcess;
  /** The world as of the last checkpoint. */
  #records: ChangeSet = new Map();
  /** The levels that the simulation has asked for since the last step. */
  readonly #wanted = new Set<string>();
  /** Set from a recorded crash to the next start. "passed" means that it did not recur, so that start is skipped. */
  #crash: "assumed" | "passed" | undefined;
  /** After a skipped start: the tick that the recorded session has caught up to. Steps are skipped until it is ours. */
  #caughtUpTo: number | undefined;
  /** Lines up to this tick have been logged once, and catching up after a restore would repeat them. */
  #loggedUntil = -1;

  constructor(runtime: Runtime, plan: ReplayPlan) {
    this.#runtime = runtime;
    this.#plan = plan;
    this.#process = this.#spawn(DEFAULT_PHYSICS);
  }

  async play(entry: RecordingEntry): Promise<void> {
    if (entry.kind === "crash") return this.#playCrash(entry.crash, entry.step);
    if (entry.kind === "start") return this.#start(entry);
    if (entry.kind === "step" && this.#caughtUpTo !== undefined) {
      this.#caughtUpTo += new ByteReader(entry.step).varint();
      if (this.#caughtUpTo >= this.tick) this.#caughtUpTo = undefined;
      return;
    }
    await this.#expect(entry.trace);
    if (entry.kind === "step") return this.#step(readStep(entry.step));
    const { name, args } = entry.request;
    if (name === "swapScripts") await this.request(name, this.#withUpdatedScripts(args[0] as NewScript[]));
    else await this.request(name as keyof Requests, ...(args as []));
  }

  request: SimulationProcess["request"] = (name, ...args) => this.#process.request(name, ...args);

  /** Whether the session goes on from the world that it had, as after a crash or a reload, and unlike in a rollback. */
  continuesWorld({ start }: StartEntry): boolean {
    return this.#crash !== undefined || (this.loaded !== undefined && start.reason === "reload");
  }

  /** The world as it is now. */
  async takeRecords(): Promise<SaveRecord[]> {
    await this.request("checkpoint");
    return recordsIn(this.#records);
  }

  log(level: LogEntry["level"], mod: string, message: string): void {
    this.#plan.onLog({ mod, level, message: plainText(message), tick: this.tick });
  }

  close(): Promise<void> {
    return this.#process.close();
  }

  #spawn(physics: PhysicsBuild): SimulationProcess {
    return new SimulationProcess(this.#runtime, physics, (event) => this.#onEvent(event));
  }

  #onEvent(event: SimulationEvent): void {
    if (event.type === "checkpoint") addChanges(this.#records, event.changes);
    else if (event.type === "files") for (const id of event.ids) this.#wanted.add(id);
    else if (event.type === "differences") for (const difference of event.differences) this.#differ(difference);
    else if (event.type === "logs")
      for (const entry of event.entries) if (entry.tick > this.#loggedUntil) this.#plan.onLog(entry);
  }

  async #start(entry: StartEntry): Promise<void> {
    const { loader, changes } = this.#plan;
    const { mods: _, map: __, release: ___, ...start } = entry.start;
    const recordedTick = worldIn(entry.records)?.tick ?? 0;
    const [crash, isFirst] = [this.#crash, this.loaded === undefined];
    // The recorded world has the effects of the recorded mods, which a replay with changes is meant to be without.
    const own = changes && this.continuesWorld(entry) ? recordsIn(this.#records) : [];
    const records = worldIn(own)?.tick === recordedTick ? own : entry.records;
    this.#crash = undefined;
    this.#caughtUpTo = crash === "passed" ? recordedTick : undefined;
    if (crash === "passed") return;
    if (crash === undefined) this.#loggedUntil = -1;
    if (isFirst && start.rules.session.physics === "plain") {
      await this.#process.close();
      this.#process = this.#spawn("plain");
    }
    this.loaded = await loader.load(entry.start, changes);
    const { content, edited } = this.loaded;
    this.#plan.onLoad?.(entry.start, content);
    this.#records = addChanges(new Map(), records);
    await this.#expect(entry.trace);
    this.tick = await this.#process.start({
      ...{ ...start, content, records },
      rules: { ...start.rules, session: { ...NO_BUDGETS, ...start.rules.session } },
      // A mod that crashed the very first start is tried again if it has been edited since.
      disabled: start.disabled.filter((id) => !(isFirst && edited.includes(id))),
      reset: start.reset?.filter((id) => content.mods.some((mod) => mod.id === id)) ?? [],
    });
  }

  /** A recorded crash is assumed to recur, unless the mod that caused it is edited or gone: then its step is run. */
  async #playCrash({ mod, what }: Crash, step: Uint8Array): Promise<void> {
    const { changes, remeasured = [] } = this.#plan;
    const isLeftOut = mod !== null && changes?.only?.has(mod) === false;
    const retried = [...(this.loaded?.edited ?? []), ...(remeasured === "all" ? [] : remeasured)];
    if (mod === null || !(isLeftOut || retried.includes(mod)) || step.length === 0) {
      if (!isLeftOut)
        this.log("error", mod ?? "", `${mod ?? "Something"} ${what}, and the world was restored, as recorded`);
      this.#crash = "assumed";
      if (this.loaded) this.#loggedUntil = this.tick;
      return;
    }
    this.#crash = "passed";
    // A second crash while the session caught up is in a step that has been run here already.
    if (this.#caughtUpTo !== undefined) return;
    await this.#expect(new Uint8Array());
    await this.#step(readStep(step));
    this.#differ({ tick: this.tick, entity: null, mod });
  }

  async #expect(trace: Uint8Array): Promise<void> {
    const { remeasured: given = [] } = this.#plan;
    const remeasured = given === "all" ? given : [...given, ...(this.loaded?.edited ?? [])];
    await this.request("expect", { trace, remeasured });
  }

  async #step(step: Step): Promise<void> {
    const { until = Infinity, silence } = this.#plan;
    const end = Math.min(this.tick + step.ticks, until);
    let { inputs } = step;
    if (silence && this.tick <= silence.tick && silence.tick < end) {
      if (this.tick < silence.tick) {
        const ends = inputs.flatMap(({ kind }, at) => (kind === "next-tick" ? at : []));
        const cut = ends[silence.tick - this.tick - 1] ?? inputs.length;
        await this.#runTo(silence.tick, false, inputs.slice(0, cut));
        inputs = inputs.slice(cut + 1);
      }
      await this.request("swapScripts", [{ mod: silence.mod, script: { code: "", sourceMap: "{}" } }]);
    }
    await this.#runTo(end, step.flush, inputs);
  }

  async #runTo(tick: number, flush: boolean, recorded: readonly Input[]): Promise<void> {
    const loaded = this.loaded as ReplayContent;
    const inputs = recorded.map(loaded.remapActions);
    for (const input of inputs) if (input.kind === "file") this.#wanted.delete(input.id);
    // With other mods, players may come near levels that the recorded session never loaded.
    if (this.#plan.changes)
      for (const id of this.#wanted) inputs.push({ kind: "file", peer: 0, id, bytes: new Uint8Array() });
    this.#wanted.clear();
    const out = new ByteWriter();
    writeStep(out, { ticks: tick - this.tick, flush, inputs: withLevelBytes(inputs, loaded) });
    this.tick = new ByteReader(await this.#process.step(out.subarray())).varint();
  }

  /** A recorded reload brings its own script, which must not take the place of an update's. */
  #withUpdatedScripts(scripts: readonly NewScript[]): NewScript[] {
    return scripts.flatMap((recorded) => {
      if (!this.#plan.changes?.updates.has(recorded.mod)) return [recorded];
      const script = this.loaded?.content.mods.find(({ id }) => id === recorded.mod)?.script;
      return script ? [{ mod: recorded.mod, script }] : [];
    });
  }

  #differ(difference: Difference): void {
    const first = this.differences.length === 0;
    if (first || (difference.entity && !this.differences.some(({ entity }) => entity)))
      this.differences.push(difference);
  }
}
