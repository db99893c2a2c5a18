import { describe } from "../../sdk/checks.ts";
import type { Log } from "../server/start-host.ts";

interface Expectation {
  readonly message: RegExp | string;
  /** Created in the test's own call, so that its stack points there. */
  readonly failure: Error;
}

/** Compares the faults of a session's mods with those that the test expects. */
export class FaultChecker {
  /** By message, since a fault in `on_tick` repeats. */
  readonly #faults = new Map<string, Log>();
  readonly #expectations: Expectation[] = [];

  record(fault: Log): void {
    if (!this.#faults.has(fault.message)) this.#faults.set(fault.message, fault);
  }

  expect(message: RegExp | string): void {
    if (!(message instanceof RegExp || typeof message === "string")) {
      throw new TypeError(`expectError needs part of the message or a pattern, not ${describe(message)}`);
    }
    const shown = typeof message === "string" ? JSON.stringify(message) : message;
    this.#expectations.push({ message, failure: new Error(`No mod failed with ${shown}, which this test expects.`) });
  }

  /** Returns the unexpected faults and the unmet expectations, and forgets both lists. */
  takeMismatches(): { unexpected: Log[]; unmet: Error[] } {
    const [faults, expectations] = [[...this.#faults.values()], this.#expectations.splice(0)];
    this.#faults.clear();
    const matches = (fault: Log, { message }: Expectation) =>
      typeof message === "string" ? fault.message.includes(message) : fault.message.search(message) >= 0;
    return {
      unexpected: faults.filter((fault) => !expectations.some((each) => matches(fault, each))),
      unmet: expectations.filter((each) => !faults.some((fault) => matches(fault, each))).map((each) => each.failure),
    };
  }
}
