import type { FaultChecker } from "./fault-checker.ts";
import type { SessionOptions } from "./session-options.ts";

/** Gives defaults to the sessions of a mod's own tests, and closes and checks them afterwards. */
interface SessionTracker {
  /** Fills in the mod's defaults. */
  complete(options: SessionOptions): SessionOptions;
  adopt(session: TrackedSession): void;
}

export interface TrackedSession {
  readonly faults: FaultChecker;
  close(): Promise<void>;
}

/** On the global object, so that the harness needs no test framework, and is found however a test imports it. */
const KEY = Symbol.for("modyard.sessionTracker");

export function currentTracker(): SessionTracker | undefined {
  return Reflect.get(globalThis, KEY);
}

export function setTracker(tracker: SessionTracker | undefined): void {
  Reflect.set(globalThis, KEY, tracker);
}
