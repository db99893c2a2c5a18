import type IsolatedVm from "isolated-vm";
import type { LogLevel } from "../../sdk/abi.ts";
import type { Config } from "../content/config.ts";
import type { Content } from "../content/content.ts";
import type { Notice } from "../wire/packet.ts";
import type { WorldPlayer } from "../world/player.ts";

export interface LogEntry {
  /** The mod that wrote it, or that it is about; "" for the host's own. */
  readonly mod: string;
  readonly level: LogLevel;
  /** One line, with no control characters. */
  readonly message: string;
  readonly tick: number;
  /** The mod threw or overran, as opposed to calling `console.error`. */
  readonly fault?: true;
}

/** The part of server.toml that the simulation is trusted with. It holds no secret. */
export type Rules = Omit<Config, "network">;

/** Tells the watchdog what is running, so that it can name the culprit if the process hangs or dies. */
export interface Activity {
  /** `mod` is an index, or -1 when no mod is to blame. */
  enter(phase: Phase, mod: number, allowedMs: number): void;
}

export const PHASES = ["idle", "load", "call", "commit", "physics", "host"] as const;
export type Phase = (typeof PHASES)[number];

/** A call that did not return. `event` is the place among its events of the one that was running, or -1. */
export interface Cutoff {
  readonly kind: "cut";
  readonly event: number;
  readonly limit: "time" | "memory";
}

export interface Timing {
  readonly ms: number;
  readonly cut: Cutoff | null;
}

/**
 * Whatever the clock or the machine decides goes through here, so that a replay can decide the same. `subject` is a
 * mod's id, or the name of something else that the host measures.
 */
export interface Measurements {
  /** In a replay, how this went when it was recorded. */
  recall(subject: string): Timing | undefined;
  /** Returns the time to go by, which a recording has rounded. */
  note(subject: string, ms: number, cut: Cutoff | null): number;
}

/** The measurement to go by: in a replay, what it was when it was recorded. */
export function measured(measurements: Measurements, subject: string, value: number): number {
  return measurements.recall(subject)?.ms ?? measurements.note(subject, value, null);
}

/** The way to players' screens. */
export interface Notifier {
  notify(player: WorldPlayer, notice: Notice): void;
  /** An entry of `player.ui` has changed. */
  uiChanged(player: WorldPlayer, mod: number, id: string): void;
}

/** What the sandbox needs of the process that it runs in. */
export interface SandboxContext {
  readonly content: Content;
  readonly rules: Rules;
  readonly seed: number;
  readonly engine: Engine;
  readonly activity: Activity;
  readonly measurements: Measurements;
  readonly notifier: Notifier;
  log(entry: LogEntry): void;
}

export interface Engine {
  readonly ivm: typeof IsolatedVm;
  /** The guest runtime's script. */
  readonly guest: string;
  /** V8's compiled form of it, kept from the first isolate for the rest. */
  guestCache?: IsolatedVm.ExternalCopy<ArrayBuffer> | undefined;
  /** Isolates that are ready, by their memory limit in MB. */
  spares?: { take(memoryLimit: number): BlankIsolate | undefined };
}

/** An isolate in which the guest runtime has been defined, and nothing else has ever run. */
export interface BlankIsolate {
  readonly isolate: IsolatedVm.Isolate;
  readonly context: IsolatedVm.Context;
}
