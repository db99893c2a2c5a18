import type { LogEntry } from "../../sandbox/context.ts";
import type { Input, Start } from "../../simulation/link.ts";

/** A step that is named by the tick at which it ends, so that it can be taken up again from any checkpoint within it. */
export interface Stride {
  readonly until: number;
  readonly flush: boolean;
  inputs: readonly Input[];
  /** Peers have had its output once. */
  shown: boolean;
}

/** All that has happened since the last checkpoint, so that a restored world can catch up and no input is lost. */
export class Journal {
  /** Who was connected at the last checkpoint. */
  readonly #peers = new Map<number, Start["peers"][number]>();
  /** Sent to this simulation since the last checkpoint. */
  #sent: Stride[] = [];
  #owed: Stride[] = [];
  #heard: string[] = [];
  /** Lines that were logged before a crash, and how often: catching up would log them again. */
  readonly #echoes = new Map<string, number>();

  get peers(): Start["peers"] {
    return [...this.#peers.values()];
  }

  /** Those that the simulation has yet to be sent. */
  get owed(): readonly Stride[] {
    return this.#owed;
  }

  add(stride: Stride): void {
    this.#owed.push(stride);
  }

  /** The next to send, which from now on counts as sent. */
  next(): Stride | undefined {
    const stride = this.#owed.shift();
    if (stride) this.#sent.push(stride);
    return stride;
  }

  /** A checkpoint has come. It holds every input that was sent, since those go into a step's first tick. */
  settle(tick: number): void {
    for (const stride of this.#sent) {
      this.#seat(stride.inputs);
      stride.inputs = [];
    }
    // The step that is running may have ticks left, or its output still to give.
    this.#sent = this.#sent.filter(({ until, shown }) => until > tick || !shown);
    this.#heard = [];
  }

  /** The simulation is back at the last checkpoint. */
  rewind(): void {
    this.#owed = [...this.#sent, ...this.#owed];
    this.#sent = [];
    for (const line of this.#heard.splice(0)) this.#echoes.set(line, (this.#echoes.get(line) ?? 0) + 1);
  }

  /** For when one of them may be what ends the simulation. Who has come and gone is still owed. */
  dropMessages(): void {
    for (const stride of this.#owed) stride.inputs = stride.inputs.filter(({ kind }) => kind !== "messages");
  }

  /** False for a line that catching up has merely repeated. */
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
