import type { FaultLedger } from "./fault-ledger.ts";
import type { SessionOptions } from "./rig.ts";

/** Gives defaults to the sessions of a mod's own tests, and closes and checks them afterwards. */
interface Overseer {
  /** Fills in the mod's defaults. */
  complete(options: SessionOptions): SessionOptions;
  adopt(session: OverseenSession): void;
}

export interface OverseenSession {
  readonly ledger: FaultLedger;
  close(): Promise<void>;
}

/** On the global object, so that the harness needs no test framework, and is found however a test imports it. */
const KEY = Symbol.for("modyard.overseer");

export function currentOverseer(): Overseer | undefined {
  return Reflect.get(globalThis, KEY);
}

export function setOverseer(overseer: Overseer | undefined): void {
  Reflect.set(globalThis, KEY, overseer);
}
