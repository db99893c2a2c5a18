import type { ChildProcess } from "node:child_process";
import { createInterface } from "node:readline";
import type { Duplex, Readable } from "node:stream";
import { CHANNEL_FD, CHANNEL_STDIO, Channel } from "../../runtime/channel.ts";
import { spawnConfined } from "../../runtime/confine/spawn-confined.ts";
import type { Runtime } from "../../runtime/resolve-runtime.ts";
import type { JobNeeds } from "./job-needs.ts";
import { loaderLaunch } from "./loader-launch.ts";
import { type LoaderProgress, PROGRESS_FD, type ToLoader } from "./loader-protocol.ts";

export interface LoaderOptions {
  readonly program: string;
  /** How long one mod's files may take together. */
  readonly modSeconds: number;
  /** How long a step may take that belongs to no single mod. */
  readonly stepSeconds: number;
  readonly memoryMb: number;
  /** How many mods may hang or crash the loader before it gives up. */
  readonly abandonedMods: number;
}

export interface Failure {
  readonly kind: "hung" | "crashed";
  readonly place: LoaderProgress;
  readonly stderr: string;
}

export type AttemptResult = { readonly kind: "done"; readonly result: unknown } | Failure;

const CHECKS_PER_SECOND = 4;

/** One loader process. It does one job at a time, and is killed when a job takes too long. */
export class LoaderProcess {
  hasEnded = false;
  readonly #options: LoaderOptions;
  readonly #child: ChildProcess;
  readonly #channel: Channel<unknown, ToLoader>;
  readonly #ended: Promise<void>;
  /** Ends the attempt that is running: with no outcome if the process has ended. */
  #settle: (outcome?: AttemptResult | Error) => void = () => {};
  #place: LoaderProgress = null;
  #stderr = "";
  // Counted rather than timed, so that a suspended or stalled machine gets no mod blamed.
  #stepChecks = 0;

  /** With null for `needs` it is not confined, and must be given no mod to read. */
  constructor(runtime: Runtime, needs: JobNeeds | null, options: LoaderOptions) {
    const { program, memoryMb } = options;
    const launch = loaderLaunch(runtime, needs && { ...needs, read: [...needs.read, program] }, memoryMb);
    const args = [program, `${process.pid}`, `${memoryMb}`];
    const child = spawnConfined(launch, args, ["ignore", "pipe", CHANNEL_STDIO, "pipe"]);
    this.#options = options;
    this.#child = child;
    this.#ended = new Promise((resolve) => child.on("close", () => resolve()));
    child.on("close", () => this.#settle());
    child.on("error", (error) => {
      this.hasEnded = true;
      this.#settle(error);
    });
    child.on("exit", () => {
      this.hasEnded = true;
      // The bundler's process inherits stderr, and may hold it open for a moment longer.
      setImmediate(() => child.stderr?.destroy());
    });
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(0, 4000);
    });
    createInterface(child.stdio[PROGRESS_FD] as Readable).on("line", (line) => {
      this.#place = JSON.parse(line);
      this.#stepChecks = 0;
    });
    this.#channel = new Channel(child.stdio[CHANNEL_FD] as Duplex, {
      value: (result) => this.#settle({ kind: "done", result }),
    });
  }

  attempt(message: ToLoader): Promise<AttemptResult> {
    const modChecks = new Map<string, number>();
    let hung: Failure | undefined;
    this.#stepChecks = 0;
    const timer = setInterval(() => {
      const place = this.#place;
      const checks = place?.mod ? (modChecks.get(place.mod) ?? 0) + 1 : ++this.#stepChecks;
      if (place?.mod) modChecks.set(place.mod, checks);
      if (checks <= secondsFor(place, this.#options) * CHECKS_PER_SECOND) return;
      hung ??= { kind: "hung", place, stderr: this.#stderr };
      this.#child.kill("SIGKILL");
    }, 1000 / CHECKS_PER_SECOND);
    return new Promise<AttemptResult>((resolve, reject) => {
      this.#settle = (outcome = hung ?? { kind: "crashed", place: this.#place, stderr: this.#stderr }) =>
        outcome instanceof Error ? reject(outcome) : resolve(outcome);
      this.#channel.sendValue(message);
    }).finally(() => clearInterval(timer));
  }

  close(): Promise<void> {
    this.#child.kill("SIGKILL");
    return this.#ended;
  }
}

export function secondsFor(place: LoaderProgress, { modSeconds, stepSeconds }: LoaderOptions): number {
  return place?.mod ? modSeconds : stepSeconds;
}
