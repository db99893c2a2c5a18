import type { LogEntry } from "../../sandbox/context.ts";
import type { Input, Start } from "../../simulation/link.ts";

/** A step, identified by its last tick, so that it can be resumed from any checkpoint within it. */
export interface Stride {
  readonly until: number;
  readonly flush: boolean;
  inputs: readonly Input[];
  /** Whether its output has already been sent to peers. */
  shown: boolean;
}

/** The steps since the last checkpoint, so that a restored world can catch up and no input is lost. */
export class Journal {
  /** Who was connected at the last checkpoint. */
  readonly #peers = new Map<number, Start["peers"][number]>();
  /** Sent to this simulation since the last checkpoint. */
  #sent: Stride[] = [];
  #owed: Stride[] = [];
  #heard: string[] = [];
  /** Counts the lines logged before a crash, which catching up would log again. */
  readonly #echoes = new Map<string, number>();

  get peers(): Start["peers"] {
    return [...this.#peers.values()];
  }

  /** The steps that have not been sent to the simulation yet. */
  get owed(): readonly Stride[] {
    return this.#owed;
  }

  add(stride: Stride): void {
    this.#owed.push(stride);
  }

  /** Takes the next pending step, and marks it as sent. */
  next(): Stride | undefined {
    const stride = this.#owed.shift();
    if (stride) this.#sent.push(stride);
    return stride;
  }

  /** Call at a checkpoint. It includes every input sent so far, since inputs apply in a step's first tick. */
  settle(tick: number): void {
    for (const stride of this.#sent) {
      this.#seat(stride.inputs);
      stride.inputs = [];
    }
    // Keep the running step: it may have ticks left, or output still to deliver.
    this.#sent = this.#sent.filter(({ until, shown }) => until > tick || !shown);
    this.#heard = [];
  }

  /** Call when the simulation restarts from the last checkpoint. */
  rewind(): void {
    this.#owed = [...this.#sent, ...this.#owed];
    this.#sent = [];
    for (const line of this.#heard.splice(0)) this.#echoes.set(line, (this.#echoes.get(line) ?? 0) + 1);
  }

  /** Drops the peers' pending messages, in case one of them causes the crash. Joins and leaves are kept. */
  dropMessages(): void {
    for (const stride of this.#owed) stride.inputs = stride.inputs.filter(({ kind }) => kind !== "messages");
  }

  /** Returns false for a log line that catching up has only repeated. */
  isNews({ mod, level, message }: LogEntry): boolean {
    const line = `${mod} ${level} ${message}`;
    this.#heard.push(line);
    const echoes = this.#echoes.get(line) ?? 0;
    if (echoes > 0) this.#echoes.set(line, echoes - 1);
    return echoes === 0;
  }

  caughtUp(): void {
    if (this.#echoes.size > 0) this.#echoes.clear();
  }

  #seat(inputs: readonly Input[]): void {
    for (const input of inputs) {
      if (input.kind === "join") this.#peers.set(input.peer, { peer: input.peer, id: input.id, name: input.name });
      else if (input.kind === "leave") this.#peers.delete(input.peer);
    }
  }
}
