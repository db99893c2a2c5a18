import type { LogEntry } from "../../sandbox/context.ts";
import type { Input, Start } from "../../simulation/link.ts";

/** A step, identified by its last tick, so that it can be resumed from any checkpoint within it. */
export interface JournalStep {
  readonly until: number;
  readonly flush: boolean;
  inputs: readonly Input[];
  /** Whether its output has already been sent to peers. */
  isDelivered: boolean;
}

/** The steps since the last checkpoint, so that a restored world can catch up and no input is lost. */
export class Journal {
  /** Who was connected at the last checkpoint. */
  readonly #peers = new Map<number, Start["peers"][number]>();
  /** The peers that have been turned away, until their leave is in a checkpoint. */
  readonly #refused = new Set<number>();
  /** Sent to this simulation since the last checkpoint. */
  #sent: JournalStep[] = [];
  #pending: JournalStep[] = [];
  #logged: string[] = [];
  /** Counts the lines logged before a crash, which catching up would log again. */
  readonly #repeats = new Map<string, number>();

  get peers(): Start["peers"] {
    return [...this.#peers.values()].filter(({ peer }) => !this.#refused.has(peer));
  }

  /** The steps that have not been sent to the simulation yet. */
  get pending(): readonly JournalStep[] {
    return this.#pending;
  }

  add(entry: JournalStep): void {
    this.#pending.push(entry);
  }

  /** Takes the next pending step, and marks it as sent. */
  next(): JournalStep | undefined {
    const entry = this.#pending.shift();
    if (entry) this.#sent.push(entry);
    return entry;
  }

  /**
   * Call at a checkpoint. It includes every input sent so far: the clock spreads inputs only over the ticks up to a send, so
   * no checkpoint falls between them.
   */
  checkpoint(tick: number): void {
    for (const entry of this.#sent) {
      this.#trackPeers(entry.inputs);
      entry.inputs = [];
    }
    // Keep the running step: it may have ticks left, or output still to deliver.
    this.#sent = this.#sent.filter(({ until, isDelivered }) => until > tick || !isDelivered);
    this.#logged = [];
  }

  /** Call when the simulation restarts from the last checkpoint. */
  rewind(): void {
    this.#pending = [...this.#sent, ...this.#pending];
    this.#sent = [];
    for (const line of this.#logged.splice(0)) this.#repeats.set(line, (this.#repeats.get(line) ?? 0) + 1);
  }

  /** Drops the peers' pending messages, in case one of them causes the crash. Joins and leaves are kept. */
  dropMessages(): void {
    for (const entry of this.#pending) entry.inputs = entry.inputs.filter(({ kind }) => kind !== "messages");
  }

  /** Call when the simulation has turned a peer away, so that no later start lets it in unasked. */
  refuse(peer: number): void {
    this.#refused.add(peer);
  }

  /** Returns false for a log line that catching up has only repeated. */
  isFirstTime({ mod, level, message }: LogEntry): boolean {
    const line = `${mod} ${level} ${message}`;
    this.#logged.push(line);
    const repeats = this.#repeats.get(line) ?? 0;
    if (repeats > 0) this.#repeats.set(line, repeats - 1);
    return repeats === 0;
  }

  caughtUp(): void {
    if (this.#repeats.size > 0) this.#repeats.clear();
  }

  #trackPeers(inputs: readonly Input[]): void {
    for (const input of inputs) {
      if (input.kind === "join") this.#peers.set(input.peer, { peer: input.peer, id: input.id, name: input.name });
      else if (input.kind === "leave") for (const peers of [this.#peers, this.#refused]) peers.delete(input.peer);
    }
  }
}
