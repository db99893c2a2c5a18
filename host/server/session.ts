import { randomInt } from "node:crypto";
import { type Loaded, type LoadRequest, load } from "../load/load.ts";
import { resolveRuntime } from "../runtime/resolve-runtime.ts";
import type { LogEntry } from "../sandbox/context.ts";
import { type Input, type Requests, type SimulationEvent, writeStep } from "../simulation/link.ts";
import { ByteReader, ByteWriter } from "../wire/bytes.ts";
import { SimulationProcess } from "./simulation-process.ts";

export interface SessionOptions extends LoadRequest {
  /** For a new world, when neither the options nor server.toml give a seed. Left out, it is random. */
  readonly defaultSeed?: number;
  readonly onLog: (entry: LogEntry) => void;
}

/** A joined peer, as the session knows it. */
export interface Seat {
  readonly peer: number;
  readonly id: string;
  readonly name: string;
  send(packet: Uint8Array): void;
}

/** A running world as the supervisor holds it: inputs go in, and with each step packets come out. It has no clock. */
export class Session {
  readonly loaded: Loaded;
  readonly seats = new Map<number, Seat>();
  readonly disabled = new Set<string>();
  tick = 0;

  readonly #options: SessionOptions;
  readonly #process: SimulationProcess;
  readonly #writer = new ByteWriter();
  #inputs: Input[] = [];
  #nextPeer = 0;

  private constructor(options: SessionOptions, loaded: Loaded, process: SimulationProcess) {
    this.#options = options;
    this.loaded = loaded;
    this.#process = process;
  }

  /** Resolves once every mod has started. Rejects with a `ContentError` when the workshop cannot be played. */
  static async open(options: SessionOptions): Promise<Session> {
    const { workshop, config, mods, map, seed, port, bind } = options;
    let session: Session | undefined;
    // It starts while the loader works.
    const process = new SimulationProcess(await resolveRuntime(), (event) => {
      if (session) session.#hear(event);
    });
    try {
      const loaded = await load({ workshop, config, mods, map, seed, port, bind });
      const { network: _, ...rules } = loaded.config;
      session = new Session(options, loaded, process);
      const start = {
        content: loaded.content,
        rules,
        seed: rules.session.seed ?? options.defaultSeed ?? randomInt(2 ** 31),
      };
      session.tick = await process.request("start", {
        ...start,
        records: [],
        reason: "restore",
        peers: [],
        disabled: [],
        epoch: 0,
      });
      return session;
    } catch (error) {
      await process.close();
      throw error;
    }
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
    this.#inputs.push(input);
  }

  /** With `flush`, peers are sent all that has happened, even between two sends. */
  async step(ticks: number, flush: boolean): Promise<void> {
    this.#writer.length = 0;
    writeStep(this.#writer, { ticks, flush, inputs: this.#inputs });
    this.#inputs = [];
    const output = new ByteReader(await this.#process.step(this.#writer.view()));
    this.tick = output.varint();
    while (!output.done) {
      const seat = this.seats.get(output.varint());
      const packet = output.sized();
      seat?.send(packet);
    }
  }

  request<Name extends "entities" | "entityCount" | "changedIds">(
    name: Name,
    ...args: Parameters<Requests[Name]>
  ): Promise<ReturnType<Requests[Name]>> {
    return this.#process.request(name, ...args);
  }

  /** A line of the host's own. */
  log(level: LogEntry["level"], message: string): void {
    this.#options.onLog({ mod: "", level, message, tick: this.tick });
  }

  close(): Promise<void> {
    return this.#process.close();
  }

  #hear(event: SimulationEvent): void {
    if (event.type === "logs") for (const entry of event.entries) this.#options.onLog(entry);
    else if (event.type === "disabled") this.disabled.add(event.mod);
  }
}
