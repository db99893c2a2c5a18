import { describe } from "../../sdk/checks.ts";
import type { Log } from "../server/start-host.ts";

interface Expectation {
  readonly message: RegExp | string;
  /** Made where the test stated it, so that its stack points there. */
  readonly failure: Error;
}

/** The faults of a session's mods, set against those that its test expects. */
export class FaultLedger {
  /** By message, since one in `on_tick` comes again and again. */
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

  /** What does not match, after which the ledger is empty. */
  settle(): { unexpected: Log[]; unmet: Error[] } {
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
