import { randomInt } from "node:crypto";
import { MAX_LOG_LENGTH } from "../../sdk/rules.ts";
import type { Config } from "../content/config.ts";
import type { PhysicsBuild } from "../content/physics-build.ts";
import { plainText } from "../formats/plain-text.ts";
import { type Loaded, type LoadRequest, load } from "../load/load.ts";
import { type Runtime, resolveRuntime } from "../runtime/resolve-runtime.ts";
import { TaskQueue } from "../runtime/task-queue.ts";
import type { LogEntry, Rules } from "../sandbox/context.ts";
import { Store } from "../saves/store.ts";
import type { Snapshot } from "../saves/thinning.ts";
import type { Input, Requests, StartFailure } from "../simulation/link.ts";
import { InputQueue } from "./peers/input-queue.ts";
import { LinkBudgets } from "./peers/link-budgets.ts";
import type { AdminChat, Seat } from "./peers/seat.ts";
import { FileRecorder } from "./recording/file-recorder.ts";
import { type Reload, type ReloadOptions, reloadWorld } from "./reload-world.ts";
import { withLevelBytes } from "./runner/level-bytes.ts";
import { WorldRunner } from "./runner/world-runner.ts";
import { checkSeed } from "./saves/check-seed.ts";
import { describeRollback } from "./saves/describe-rollback.ts";
import { type Rollback, type RollbackOptions, rollBackStore } from "./saves/roll-back-store.ts";
import { contentsOf, type SaveContents } from "./saves/save-operations.ts";
import { serveSave } from "./saves/save-socket.ts";
import { ModMessenger } from "./services/mod-messenger.ts";
import type { Service } from "./services/types.ts";

export interface OpenSessionOptions extends LoadRequest {
  /** The file that keeps the world. Without it, a temporary file is used. */
  readonly save?: string | undefined;
  /** The user did not name `save`, and so may not know that it holds a world. */
  readonly isDefaultSave?: boolean | undefined;
  /** Empties the save, after a backup. */
  readonly fresh?: boolean | undefined;
  /** For a new world, when neither the options nor server.toml give a seed. Left out, it is random. */
  readonly defaultSeed?: number;
  /** The file to record the session in. */
  readonly record?: string | undefined;
  /** The caller lets every peer catch up between steps, as the harness does. Then no link has a budget. */
  readonly lockstep?: boolean;
  /** Replaces the session's first `load`. */
  readonly load?: (() => Promise<Loaded>) | undefined;
  readonly services?: Readonly<Record<string, Service>> | undefined;
  readonly onLog: (entry: LogEntry) => void;
}

/**
 * The supervisor's side of a running world: inputs go in, and each step sends packets out. It has no clock. Its calls
 * run one at a time, and a crash of the simulation only makes one of them slower.
 */
export class HostSession {
  loaded!: Loaded;
  readonly seats = new Map<number, Seat>();
  /** By mod: the errors that it has caused since it was last edited or reset. */
  readonly faults = new Map<string, { readonly count: number; readonly last: string }>();
  readonly messenger: ModMessenger;
  /** Set by the console. It returns undefined for a player who is no admin. */
  adminChatOf: ((seat: Seat) => AdminChat | undefined) | undefined;

  readonly #options: OpenSessionOptions;
  readonly #store: Store;
  readonly #recorder: FileRecorder | undefined;
  readonly #runner: WorldRunner;
  readonly #queue = new TaskQueue();
  readonly #budgets = new LinkBudgets();
  readonly #paused = new Set<number>();
  readonly #inputs = new InputQueue();
  #sleep: AbortController | undefined;
  /** Whether anything has come since the last step began, so that the next must not wait. */
  #isWoken = false;
  #nextPeer = 0;
  #beginning: Promise<void> | undefined;
  #closing: Promise<void> | undefined;
  #closeSocket: (() => void) | undefined;

  private constructor(options: OpenSessionOptions, runtime: Runtime) {
    this.#options = options;
    const { record } = options;
    this.#recorder =
      record === undefined ? undefined : new FileRecorder(record, (message) => this.log("error", plainText(message)));
    this.#store = new Store(runtime.node, options.save, (level, message) => this.log(level, plainText(message)));
    this.messenger = new ModMessenger(options.services ?? {}, this);
    this.#runner = new WorldRunner(runtime, this.#store, {
      recorder: this.#recorder,
      log: (entry) => {
        const { mod, fault, message } = entry;
        if (fault) this.faults.set(mod, { count: (this.faults.get(mod)?.count ?? 0) + 1, last: message });
        options.onLog(entry);
      },
      withLevels: (inputs) => withLevelBytes(inputs, this.loaded),
      budgets: (inputs) => (options.lockstep ? [] : this.#budgets.changes(this.seats, inputs, this.epoch)),
      send: (peer, packet) => this.seats.get(peer)?.send(packet),
      disconnect: (peer, message) => {
        const seat = this.seats.get(peer);
        const reason = plainText(message.slice(0, MAX_LOG_LENGTH));
        if (seat) this.log("info", `${seat.name} is disconnected. They are told: ${reason}`);
        seat?.refuse(reason);
      },
      hostMessage: (message) => this.messenger.receive(message),
      peers: () => [...this.seats.keys()].map((peer) => [peer, this.#paused.has(peer)]),
    });
  }

  /**
   * Resolves once every mod has started. Rejects with a `ContentError` when the workshop cannot be played, and with a
   * `SaveError` when the save cannot be used.
   */
  static async open(options: OpenSessionOptions): Promise<HostSession> {
    // The simulation and the save process start while the loader works.
    const session = new HostSession(options, await resolveRuntime());
    try {
      const reading = session.#store.read();
      reading.catch(() => {});
      session.loaded = await (options.load?.() ?? session.load());
      const rules = session.#rulesOf(session.loaded.config);
      const worldSeed = rules.session.seed ?? options.defaultSeed ?? randomInt(2 ** 31);
      const { content } = session.loaded;
      if (options.fresh) session.#store.empty(await reading);
      const records = options.fresh ? [] : await reading;
      const warning = checkSeed(records, session.loaded, options);
      if (warning) session.log("warn", warning);
      await session.#runner.start({ content, rules, seed: worldSeed, reason: "restore" }, records);
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  get tick(): number {
    return this.#runner.tick;
  }

  /** Rises with each restart and recovery. */
  get epoch(): number {
    return this.#runner.epoch;
  }

  get physics(): PhysicsBuild {
    return this.#runner.physics;
  }

  get disabled(): ReadonlySet<string> {
    return this.#runner.disabled;
  }

  /** Whether the next step brings the simulation a level that it has asked for. */
  get hasPendingFiles(): boolean {
    return this.#runner.hasPendingFiles;
  }

  /** Call once the start can no longer fail: until then the save is untouched. The first step calls it too. */
  begin(): Promise<void> {
    this.#recorder?.begin();
    this.#beginning ??= this.#store.begin().then(async () => {
      if (this.#options.save !== undefined) this.#closeSocket = await serveSave(this.#options.save, this);
    });
    return this.#beginning;
  }

  /** The player is in the world from the next step on. */
  join(player: Omit<Seat, "peer">): Seat {
    const { id, name } = player;
    const seat = { ...player, peer: this.#nextPeer++ };
    this.seats.set(seat.peer, seat);
    this.input({ kind: "join", peer: seat.peer, id, name });
    return seat;
  }

  leave({ peer }: Seat): void {
    if (this.seats.delete(peer)) this.input({ kind: "leave", peer });
  }

  input(input: Input): void {
    if (input.kind === "pause") this.#paused.add(input.peer);
    else if (input.kind === "resume" || input.kind === "leave") this.#paused.delete(input.peer);
    this.#inputs.add(input);
    this.wake();
  }

  /**
   * With `flush`, peers are sent all changes now, even between two regular sends. `starts` is for `InputQueue.take`; without
   * it, all inputs belong to the first tick.
   */
  step(ticks: number, flush: boolean, starts: readonly number[] = []): Promise<void> {
    return this.#run(async () => {
      await this.begin();
      this.#isWoken = false;
      await this.#runner.step(ticks, flush, [...this.messenger.takeInputs(), ...this.#inputs.take(starts)]);
      this.messenger.stepped(ticks);
    });
  }

  /** How many of the coming ticks are expected to have nothing to do. */
  get quietTicks(): number {
    return this.#isWoken || this.hasPendingFiles ? 0 : this.#runner.quietTicks;
  }

  /**
   * Waits, and then runs and returns the ticks that `wait` says have passed. Any input or call aborts the signal, and comes
   * after those ticks.
   */
  sleep(wait: (woken: AbortSignal) => Promise<number>): Promise<number> {
    this.#sleep = new AbortController();
    const { signal } = this.#sleep;
    return this.#queue.run(async () => {
      const ticks = await wait(signal);
      this.#sleep = undefined;
      if (ticks > 0) await this.#runner.step(ticks, false, []);
      this.messenger.stepped(ticks);
      return ticks;
    });
  }

  wake(): void {
    this.#isWoken = true;
    this.#sleep?.abort();
  }

  /** Queues work that may give the world something to do. */
  #run<T>(work: () => Promise<T>): Promise<T> {
    this.wake();
    return this.#queue.run(() => {
      this.wake();
      return work();
    });
  }

  request<Name extends Exclude<keyof Requests, "start">>(
    name: Name,
    ...args: Parameters<Requests[Name]>
  ): Promise<ReturnType<Requests[Name]>> {
    this.#sleep?.abort();
    return this.#queue.run(() => this.#runner.request(name, ...args));
  }

  get loadRequest(): LoadRequest {
    const { workshop, config, mods, map, seed, port, bind, services = {} } = this.#options;
    return { workshop, config, mods, map, seed, port, bind, offeredServices: Object.keys(services) };
  }

  /** Loads the workshop as it is now, for `reload`. */
  load(): Promise<Loaded> {
    return load(this.loadRequest);
  }

  /** Switches to another load of the workshop, keeping the world. A disabled mod that was edited runs again. */
  reload(next: Loaded, options: ReloadOptions = {}): Promise<Reload> {
    const began = (mods: readonly string[]): void => {
      for (const mod of mods) this.faults.delete(mod);
      options.began?.(mods);
    };
    return this.#run(async () => {
      const rules = this.#rulesOf(next.config);
      const { loaded, ...reload } = await reloadWorld(this.#runner, this.loaded, next, rules, { ...options, began });
      this.loaded = loaded;
      return reload;
    });
  }

  /** Stops a mod as a fault would, and keeps its data. No other mod restarts. */
  disable(mod: string): Promise<void> {
    return this.#run(() => this.#runner.step(0, false, [{ kind: "disable", peer: 0, mod }]));
  }

  /** Builds the world again with a disabled mod in it. If that mod cannot start, it is disabled again. */
  enable(mod: string): Promise<StartFailure[]> {
    return this.#run(() => {
      this.faults.delete(mod);
      return this.#runner.rebuild(
        { content: this.loaded.content, rules: this.#rulesOf(this.loaded.config) },
        [mod],
        [],
      );
    });
  }

  /** Resolves once the world as it is now is in its file. */
  save(): Promise<void> {
    return this.request("checkpoint").then(() => this.#store.begin());
  }

  /** Copies the world and its snapshots to a new file, by default beside the save, while play goes on. Returns its path. */
  backup(file?: string): Promise<string> {
    return this.save().then(() => this.#store.backUp(file));
  }

  /** Oldest first. */
  snapshots(): Promise<Snapshot[]> {
    return this.#store.snapshots();
  }

  inspect(): Promise<SaveContents> {
    return this.request("checkpoint").then(() => contentsOf(this.#store));
  }

  /** Takes the world, or one mod, back to a snapshot. Peers stay connected. If it rejects, the world is as it was. */
  rollback(options: RollbackOptions): Promise<Rollback> {
    return this.#run(async () => {
      await this.begin();
      await this.#runner.request("checkpoint");
      const rollback = await rollBackStore(this.#store, options, (records) => this.#runner.tryRecords(records));
      for (const line of describeRollback(rollback)) this.log("info", line);
      return rollback;
    });
  }

  /** In lockstep there is no tick budget by default: a mod's tests must not depend on the speed of the machine. */
  #rulesOf({ network: _, ...rules }: Config): Rules {
    if (!this.#options.lockstep || rules.session.isTickMsGiven) return rules;
    return { ...rules, session: { ...rules.session, tickMs: Number.MAX_SAFE_INTEGER } };
  }

  log(level: LogEntry["level"], message: string): void {
    this.#options.onLog({ mod: "", level, message, tick: this.tick });
  }

  /** Takes a last checkpoint. Rejects if that cannot be saved. */
  close(): Promise<void> {
    this.#closing ??= this.#run(async () => {
      try {
        const keeps = this.#beginning && this.#options.save !== undefined;
        const inputs = this.messenger.close();
        if (keeps && !this.#runner.hasFailed && inputs.length > 0) await this.#runner.step(0, false, inputs);
        if (keeps && !this.#runner.hasFailed) await this.#runner.request("checkpoint");
      } finally {
        this.#closeSocket?.();
        this.#recorder?.close();
        await Promise.all([this.#runner.close(), this.#store.close()]);
      }
    });
    return this.#closing;
  }
}
