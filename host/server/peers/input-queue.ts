import type { Input } from "../../simulation/link.ts";

const NEXT_TICK: Input = { kind: "next-tick", peer: 0 };

/** The inputs that wait for a step, and when each came. */
export class InputQueue {
  readonly #inputs: Input[] = [];
  readonly #times: number[] = [];

  add(input: Input): void {
    this.#inputs.push(input);
    this.#times.push(performance.now());
  }

  /**
   * Empties the queue. An input that came after the nth of `starts` is put off by n ticks. If any input is not a peer's
   * message, none is put off: a recovery hides its steps from a peer who joins, and can do that only in a step's first tick.
   */
  take(starts: readonly number[]): Input[] {
    const [inputs, times] = [this.#inputs.splice(0), this.#times.splice(0)];
    if (starts.length === 0 || inputs.some(({ kind }) => kind !== "messages")) return inputs;
    const spread: Input[] = [];
    let tick = 0;
    for (const [at, input] of inputs.entries()) {
      for (; (times[at] as number) > (starts[tick] ?? Infinity); tick++) spread.push(NEXT_TICK);
      spread.push(input);
    }
    return spread;
  }
}
