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
  /** Set after a crash, or when memory grows with no mod named. Each nested call must then be reported by itself. */
  needsDetail?: boolean;
}

/** How long the host's own work may take before the watchdog takes it for a hang. */
export const HOST_MS = 10_000;

export const PHASES = ["idle", "load", "call", "commit", "physics", "host"] as const;
export type Phase = (typeof PHASES)[number];

/** A call that was stopped at a limit. `event` is the index of the event that was running, or -1. */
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
 * Every measurement of time or memory passes through here, so that a replay can make the same decisions. `subject` is a
 * mod's id, or the name of something else that the host measures.
 */
export interface Measurements {
  /** In a replay, returns the recorded result. */
  recall(subject: string): Timing | undefined;
  /** Records a measurement, and returns the value to use, which a recording rounds. */
  record(subject: string, ms: number, cut: Cutoff | null): number;
}

/** The value to use for a measurement. In a replay, this is the recorded one. */
export function measured(measurements: Measurements, subject: string, value: number): number {
  return measurements.recall(subject)?.ms ?? measurements.record(subject, value, null);
}

/** Describes a piece of state as it is now, for one player. */
export type StateNotice = (to: WorldPlayer) => Notice;

/** Sends notices and UI changes to players' peers. */
export interface Notifier {
  notify(player: WorldPlayer, notice: Notice): void;
  /** Calls `notice` at the next send with room for it, so that many changes of one piece of state are sent once. */
  stateChanged(player: WorldPlayer, payer: number, notice: StateNotice): void;
  /** Has the supervisor close the player's connection, with this message. They leave with a later input. */
  disconnect(player: WorldPlayer, message: string): void;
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
  /** V8's code cache for `guest`, kept from the first isolate for the others. */
  guestCache?: IsolatedVm.ExternalCopy<ArrayBuffer> | undefined;
  /** Isolates that are ready, by their memory limit in MB. */
  spares?: { take(memoryLimit: number): BlankIsolate | undefined };
}

/** An isolate in which the guest runtime has been defined, and nothing else has ever run. */
export interface BlankIsolate {
  readonly isolate: IsolatedVm.Isolate;
  readonly context: IsolatedVm.Context;
}
