import { mayMigrate } from "../../checkpoints/migrations.ts";
import { DEFAULT_PHYSICS, type PhysicsBuild } from "../../content/physics-build.ts";
import { plainText } from "../../formats/plain-text.ts";
import type { Runtime } from "../../runtime/resolve-runtime.ts";
import type { LogEntry } from "../../sandbox/context.ts";
import type { Store } from "../../saves/store.ts";
import {
  type Input,
  type NewScript,
  type Requests,
  type SimulationEvent,
  type Start,
  type StartFailure,
  type Step,
  writeStep,
} from "../../simulation/link.ts";
import { ByteReader, ByteWriter } from "../../wire/bytes.ts";
import { withScripts } from "../plan-reload.ts";
import type { FileRecorder } from "../recording/file-recorder.ts";
import type { Incoming } from "../services/mod-messenger.ts";
import { findCulprit } from "./find-culprit.ts";
import { Journal, type JournalStep } from "./journal.ts";
import { RestartPolicy } from "./restart-policy.ts";
import { SimulationEnded, SimulationProcess } from "./simulation-process.ts";
import type { Incident } from "./watchdog.ts";

interface RunnerOwner {
  readonly recorder?: FileRecorder | undefined;
  log(entry: LogEntry): void;
  /** See `withLevelBytes`. */
  withLevels(inputs: readonly Input[]): readonly Input[];
  /** See `LinkBudgets.changes`. Budgets are not recorded. */
  budgets(inputs: readonly Input[]): readonly Input[];
  send(peer: number, packet: Uint8Array): void;
  disconnect(peer: number, message: string): void;
  hostMessage(message: Incoming): void;
  /** Each connected peer, and whether it is paused. */
  peers(): Iterable<readonly [peer: number, paused: boolean]>;
}

type Setup = Pick<Start, "content" | "rules" | "seed" | "reason">;

/**
 * Keeps one world running across crashes. When a process ends, the next one starts from the store and replays the steps
 * since the last checkpoint, so callers see only a delay. Calls must not overlap.
 */
export class WorldRunner {
  readonly disabled = new Set<string>();
  /** The tick after the last finished step. A recovery never sets it back. */
  tick = 0;
  /** How many starts there have been. */
  epoch = 0;
  /** How many ticks after the last step the simulation expects to have nothing to do. */
  quietTicks = 0;

  readonly #runtime: Runtime;
  readonly #store: Store;
  readonly #owner: RunnerOwner;
  readonly #journal = new Journal();
  readonly #restarts = new RestartPolicy();
  readonly #writer = new ByteWriter();
  #process: SimulationProcess;
  /** The physics build of the first start. A reload does not change it. */
  #physics: PhysicsBuild = DEFAULT_PHYSICS;
  /** A standby process, started during a suspected hang, so that it is ready if the hang is real. */
  #spare: SimulationProcess | undefined;
  #setup: Setup | undefined;
  /** The simulation's own tick; undefined until it has been started. */
  #simulationTick: number | undefined;
  /** The peers' state in the simulation, which decides the pause and resume inputs of the next step. */
  #peerState: "current" | "unpaused" | "paused" = "current";
  #failure: Error | undefined;
  /** The ids of the levels that the simulation has asked for. They go into the next step. */
  readonly #wanted = new Set<string>();

  constructor(runtime: Runtime, store: Store, owner: RunnerOwner) {
    this.#runtime = runtime;
    this.#store = store;
    this.#owner = owner;
    this.#process = this.#spawn();
  }

  /** `records` are the store's current records. */
  async start(setup: Setup, records: Start["records"]): Promise<void> {
    if (mayMigrate(records, setup.content)) await this.#store.snapshotBeforeMigration();
    // The process was started before the config had been read.
    if (setup.rules.session.physics !== this.#physics) {
      this.#physics = setup.rules.session.physics;
      await this.#process.close();
      this.#process = this.#spawn();
    }
    this.#setup = setup;
    this.#simulationTick = undefined;
    this.tick = await this.#withRecovery(async () => this.#simulationTick ?? 0, records);
  }

  /**
   * Builds the world again around new content. If a mod that was running, or is being reset, fails to start in it, or
   * anything ends the process, the old world goes on instead.
   */
  async rebuild(
    next: Pick<Setup, "content" | "rules">,
    enable: readonly string[],
    reset: readonly string[],
  ): Promise<StartFailure[]> {
    await this.request("checkpoint");
    const old = this.#setup as Setup;
    const records = await this.#store.read();
    const cancelSnapshot = mayMigrate(records, next.content) ? await this.#store.snapshotBeforeMigration() : undefined;
    const mustRun = [...old.content.mods.map(({ id }) => id).filter((id) => !this.disabled.has(id)), ...reset];
    const revived = [...enable, ...reset].filter((id) => this.disabled.delete(id));
    const start: Start = { ...this.#startFrom(records), ...next, reason: "reload", reset };
    this.#owner.recorder?.start(start);
    this.#process.watch(next);
    const failures = await this.#process
      .request("tryStart", start, mustRun)
      .catch((error) => this.#recoverFromNewVersion(error));
    if (failures.length > 0) {
      cancelSnapshot?.();
      for (const id of revived) this.disabled.add(id);
    } else {
      this.#setup = { ...old, ...next };
      this.#peerState = "unpaused";
    }
    this.#process.watch(this.#setup as Setup);
    return failures;
  }

  /** Call after a checkpoint. Restores the world from other records, or goes on as it is if a mod cannot start on them. */
  async tryRecords(records: Start["records"]): Promise<StartFailure[]> {
    const start = this.#startFrom(records);
    const mustRun = start.content.mods.map(({ id }) => id).filter((id) => !this.disabled.has(id));
    this.#owner.recorder?.start(start);
    this.#process.watch(start);
    const failures = await this.#process
      .request("tryStart", start, mustRun)
      .catch((error) => this.#recoverFromNewVersion(error));
    if (failures.length === 0) this.#peerState = "unpaused";
    return failures;
  }

  /** Each mod that is not among the failures runs its new script from now on. */
  async swapScripts(scripts: readonly NewScript[]): Promise<StartFailure[]> {
    const failures: StartFailure[] = [];
    // One at a time, so that a script that crashes the process does not lose another mod's edit.
    for (const script of scripts) {
      await this.request("checkpoint");
      this.#owner.recorder?.request("swapScripts", [[script]]);
      this.#process.watch(this.#setup as Setup);
      const [failure] = await this.#process
        .request("swapScripts", [script])
        .catch((error) => this.#recoverFromNewVersion(error));
      if (failure) failures.push({ ...failure, mod: script.mod });
      else this.#setup = withScripts(this.#setup as Setup, [script]);
    }
    return failures;
  }

  /** Handles a crash caused by a new version. The old version is not to blame, and the next call restores it. */
  #recoverFromNewVersion(error: unknown): StartFailure[] {
    if (!(error instanceof SimulationEnded) || this.#failure) throw error;
    const { mod, what, remedy } = error.incident;
    this.#owner.recorder?.crash(error.incident);
    this.#respawn();
    return [{ mod: mod ?? "", problem: plainText(`${mod ? "it" : "something"} ${what}; ${remedy}`) }];
  }

  #respawn(): void {
    this.#process = this.#spare ?? this.#spawn();
    this.#spare = undefined;
    this.#simulationTick = undefined;
    this.#journal.rewind();
  }

  async step(ticks: number, flush: boolean, inputs: readonly Input[]): Promise<void> {
    const until = this.tick + ticks;
    this.quietTicks = 0;
    const levels = [...this.#wanted].map((id): Input => ({ kind: "file", peer: 0, id, bytes: new Uint8Array() }));
    this.#wanted.clear();
    const all = levels.length > 0 ? [...inputs, ...levels] : inputs;
    this.#journal.add({ until, flush, inputs: all, isDelivered: false });
    await this.#withRecovery(async () => {});
    this.tick = until;
  }

  request<Name extends Exclude<keyof Requests, "start">>(
    name: Name,
    ...args: Parameters<Requests[Name]>
  ): Promise<ReturnType<Requests[Name]>> {
    return this.#withRecovery(() => {
      this.#owner.recorder?.request(name, args);
      return this.#process.request(name, ...args);
    });
  }

  get physics(): PhysicsBuild {
    return this.#physics;
  }

  get hasPendingFiles(): boolean {
    return this.#wanted.size > 0;
  }

  get hasFailed(): boolean {
    return this.#failure !== undefined;
  }

  async close(): Promise<void> {
    this.#failure ??= new Error("This session has been closed.");
    await Promise.all([this.#process.close(), this.#spare?.close()]);
  }

  /** Brings the simulation up to date and does the work, restarting the process after each crash. */
  async #withRecovery<T>(work: () => Promise<T>, records?: Start["records"]): Promise<T> {
    for (let known = records, isRetry = false; ; known = undefined, isRetry = true) {
      if (this.#failure) throw this.#failure;
      try {
        if (this.#simulationTick === undefined) await this.#restore(known ?? (await this.#store.read()));
        for (let entry = this.#journal.next(); entry; entry = this.#journal.next()) await this.#run(entry);
        this.#journal.caughtUp();
        void this.#spare?.close();
        this.#spare = undefined;
        return await work();
      } catch (error) {
        if (error instanceof SimulationEnded && !this.#failure) await this.#replace(error.incident, isRetry);
        else this.#failure ??= error as Error;
      }
    }
  }

  #startFrom(records: Start["records"]): Start {
    const { peers } = this.#journal;
    return { ...(this.#setup as Setup), records, peers, disabled: [...this.disabled], epoch: this.epoch++ };
  }

  async #restore(records: Start["records"]): Promise<void> {
    const setup = this.#setup as Setup;
    const start = this.#startFrom(records);
    const scripted = setup.content.mods.filter(({ id, script }) => script && !this.disabled.has(id));
    const limits = scripted.map(({ id }) => setup.rules.modLimits[id] ?? setup.rules.limits);
    await this.#process.request("prepare", limits);
    if (this.#owner.recorder) await this.#process.request("record");
    this.#owner.recorder?.start(start);
    this.#simulationTick = await this.#process.start(start);
    this.#setup = { ...setup, reason: "restore" };
    this.#peerState = "unpaused";
  }

  async #run(entry: JournalStep): Promise<void> {
    const ticks = entry.until - (this.#simulationTick ?? 0);
    const inputs = this.#withPauses(entry);
    const write = (given: readonly Input[]): Uint8Array =>
      this.#write({ ticks, flush: entry.flush && !entry.isDelivered, inputs: given });
    this.#owner.recorder?.step(write(inputs));
    const step = write([...this.#owner.withLevels(inputs), ...this.#owner.budgets(inputs)]);
    const output = new ByteReader(await this.#process.step(step));
    this.#simulationTick = output.varint();
    entry.isDelivered = true;
    while (!output.done) this.#owner.send(output.varint(), output.sized());
  }

  /** The bytes are valid until the next call. */
  #write(step: Step): Uint8Array {
    this.#writer.length = 0;
    writeStep(this.#writer, step);
    return this.#writer.subarray();
  }

  /** Hides replayed steps from peers, since those would repeat chat and sounds. Afterwards they get a full snapshot. */
  #withPauses({ inputs, isDelivered }: JournalStep): readonly Input[] {
    const before = this.#peerState;
    this.#peerState = isDelivered ? "paused" : "current";
    if (before === "current" && !isDelivered) return inputs;
    const pauses = [...this.#owner.peers()].flatMap(([peer, paused]): Input[] => {
      if (isDelivered || paused) return [{ kind: isDelivered ? "hide" : "pause", peer }];
      return before === "paused" ? [{ kind: "resume", peer }] : [];
    });
    // Pause before the inputs for the peers that are present, and after them for the peers that join.
    return isDelivered ? [...pauses, ...inputs, ...pauses] : [...pauses, ...inputs];
  }

  /** `isRetry` means that the same ticks have crashed a process before. */
  async #replace(seen: Incident, isRetry: boolean): Promise<void> {
    this.#journal.rewind();
    const culprit = isRetry && seen.mod === null ? await this.#findCulprit(seen.suspect) : null;
    const incident = culprit ? { ...seen, mod: culprit, certain: true } : seen;
    if (this.#failure) return;
    this.#owner.recorder?.crash(incident);
    const decision = this.#restarts.decide(incident, this.disabled, this.tick);
    if (decision.kind === "end") {
      this.#failure = new Error(decision.message);
      return;
    }
    this.#respawn();
    const entry = { level: "error", message: plainText(decision.message), tick: this.tick } as const;
    if (decision.kind === "disable") this.disabled.add(decision.mod);
    else if (decision.again) this.#journal.dropMessages();
    this.#owner.log(decision.kind === "disable" ? { ...entry, mod: decision.mod, fault: true } : { ...entry, mod: "" });
  }

  async #findCulprit(suspect: string | undefined): Promise<string | null> {
    const message = "The simulation has failed again. The same ticks are tried with fewer mods, to find the cause";
    this.#owner.log({ mod: "", level: "warn", message, tick: this.tick });
    const spawn = (): SimulationProcess => {
      if (this.#failure) throw this.#failure;
      // Stored as the current process, so that `close` ends it.
      this.#process = new SimulationProcess(this.#runtime, this.#physics, () => {});
      return this.#process;
    };
    const play = async (process: SimulationProcess, from: number): Promise<void> => {
      let tick = from;
      for (const { until, inputs } of this.#journal.pending) {
        await process.step(this.#write({ ticks: until - tick, flush: false, inputs: this.#owner.withLevels(inputs) }));
        tick = until;
      }
    };
    return findCulprit({ start: this.#startFrom(await this.#store.read()), spawn, play }, suspect);
  }

  #spawn(): SimulationProcess {
    const prepare = (): void => {
      // A normal start is often slow, so no standby is started for it.
      if (this.#simulationTick !== undefined && !this.#failure) this.#spare ??= this.#spawn();
    };
    return new SimulationProcess(this.#runtime, this.#physics, (event) => this.#onEvent(event), prepare);
  }

  #onEvent(event: SimulationEvent): void {
    this.#owner.recorder?.event(event);
    if (event.type === "logs") {
      for (const entry of event.entries) if (this.#journal.isFirstTime(entry)) this.#owner.log(entry);
    } else if (event.type === "disabled") this.disabled.add(event.mod);
    else if (event.type === "quiet") this.quietTicks = event.ticks;
    else if (event.type === "host") this.#owner.hostMessage(event.message);
    else if (event.type === "disconnect") {
      if (!event.hadJoined) this.#journal.refuse(event.peer);
      this.#owner.disconnect(event.peer, event.message);
    } else if (event.type === "files") for (const id of event.ids) this.#wanted.add(id);
    else if (event.type === "checkpoint") {
      this.#store.write(event.changes, event.tick);
      this.#journal.checkpoint(event.tick);
      this.#owner.hostMessage({ kind: "checkpoint", tick: event.tick });
    }
  }
}
