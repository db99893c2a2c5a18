import { randomInt } from "node:crypto";
import { plainText } from "../formats/plain-text.ts";
import { type Loaded, type LoadRequest, load } from "../load/load.ts";
import { type Runtime, resolveRuntime } from "../runtime/resolve-runtime.ts";
import { Turns } from "../runtime/turns.ts";
import type { LogEntry } from "../sandbox/context.ts";
import type { RecordChange, SaveRecord } from "../saves/records.ts";
import { Store } from "../saves/store.ts";
import type { Input, Requests } from "../simulation/link.ts";
import { FileRecorder } from "./recording/file-recorder.ts";
import { type Setup, WorldRunner } from "./world-runner.ts";

export interface SessionOptions extends LoadRequest {
  /** The file that keeps the world. Left out, a temporary one does. */
  readonly save?: string | undefined;
  /** For a new world, when neither the options nor server.toml give a seed. Left out, it is random. */
  readonly defaultSeed?: number;
  /** The file to record the session in. */
  readonly record?: string | undefined;
  readonly onLog: (entry: LogEntry) => void;
}

export interface Restart extends Omit<Setup, "seed"> {
  /** Disabled mods that get another chance. */
  readonly enable?: readonly string[];
  /** Changes the saved world before it is started, as a reset does. */
  readonly edit?: (records: readonly SaveRecord[]) => readonly RecordChange[];
}

/** A joined peer, as the session knows it. */
export interface Seat {
  readonly peer: number;
  readonly id: string;
  readonly name: string;
  send(packet: Uint8Array): void;
}

/**
 * A running world as the supervisor holds it: inputs go in, and with each step packets come out. It has no clock. Its
 * calls take turns, and a crash of the simulation only makes one of them slower.
 */
export class Session {
  loaded!: Loaded;
  readonly seats = new Map<number, Seat>();

  readonly #options: SessionOptions;
  readonly #store: Store;
  readonly #recorder: FileRecorder | undefined;
  readonly #runner: WorldRunner;
  readonly #turns = new Turns();
  readonly #paused = new Set<number>();
  #seed = 0;
  #inputs: Input[] = [];
  #nextPeer = 0;
  #beginning: Promise<void> | undefined;
  #closing: Promise<void> | undefined;

  private constructor(options: SessionOptions, runtime: Runtime) {
    this.#options = options;
    const { record } = options;
    this.#recorder =
      record === undefined ? undefined : new FileRecorder(record, (message) => this.log("error", plainText(message)));
    this.#store = new Store(runtime.node, options.save, (level, message) => this.log(level, plainText(message)));
    this.#runner = new WorldRunner(runtime, this.#store, {
      recorder: this.#recorder,
      log: options.onLog,
      send: (peer, packet) => this.seats.get(peer)?.send(packet),
      peers: () => [...this.seats.keys()].map((peer) => [peer, this.#paused.has(peer)]),
    });
  }

  /**
   * Resolves once every mod has started. Rejects with a `ContentError` when the workshop cannot be played, and with a
   * `SaveError` when the save cannot be used.
   */
  static async open(options: SessionOptions): Promise<Session> {
    const { workshop, config, mods, map, seed, port, bind } = options;
    // The simulation and the keeper start while the loader works.
    const session = new Session(options, await resolveRuntime());
    try {
      const reading = session.#store.read();
      reading.catch(() => {});
      session.loaded = await load({ workshop, config, mods, map, seed, port, bind });
      const { network: _, ...rules } = session.loaded.config;
      session.#seed = rules.session.seed ?? options.defaultSeed ?? randomInt(2 ** 31);
      const { content } = session.loaded;
      await session.#runner.start({ content, rules, seed: session.#seed, reason: "restore" }, await reading);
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

  get disabled(): ReadonlySet<string> {
    return this.#runner.disabled;
  }

  /** Call once nothing else can fail the start: until then the save is neither made nor changed. The first step does too. */
  begin(): Promise<void> {
    this.#recorder?.begin();
    this.#beginning ??= this.#store.begin();
    return this.#beginning;
  }

  /** She is in the world from the next step on. */
  join(id: string, name: string, send: Seat["send"]): Seat {
    const seat = { peer: this.#nextPeer++, id, name, send };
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
    this.#inputs.push(input);
  }

  /** With `flush`, peers are sent all that has happened, even between two sends. */
  step(ticks: number, flush: boolean): Promise<void> {
    return this.#turns.take(async () => {
      await this.begin();
      const inputs = this.#inputs;
      this.#inputs = [];
      await this.#runner.step(ticks, flush, inputs);
    });
  }

  request<Name extends Exclude<keyof Requests, "start">>(
    name: Name,
    ...args: Parameters<Requests[Name]>
  ): Promise<ReturnType<Requests[Name]>> {
    return this.#turns.take(() => this.#runner.request(name, ...args));
  }

  /** Takes a checkpoint and starts the world again from it, in the same process. Peers stay, and get their view afresh. */
  restart({ enable = [], edit, ...setup }: Restart): Promise<void> {
    return this.#turns.take(async () => {
      await this.#runner.request("checkpoint");
      if (edit) this.#store.write(edit(await this.#store.read()));
      for (const mod of enable) this.#runner.disabled.delete(mod);
      await this.#runner.start({ ...setup, seed: this.#seed }, await this.#store.read());
    });
  }

  /** A line of the host's own. */
  log(level: LogEntry["level"], message: string): void {
    this.#options.onLog({ mod: "", level, message, tick: this.tick });
  }

  /** Takes a last checkpoint. Rejects if that cannot be saved. */
  close(): Promise<void> {
    this.#closing ??= this.#turns.take(async () => {
      try {
        const keeps = this.#beginning && this.#options.save !== undefined;
        if (keeps && !this.#runner.hasFailed) await this.#runner.request("checkpoint");
      } finally {
        this.#recorder?.close();
        await Promise.all([this.#runner.close(), this.#store.close()]);
      }
    });
    return this.#closing;
  }
}
