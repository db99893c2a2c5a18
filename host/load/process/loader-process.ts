import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { CHANNEL_STDIO } from "../../runtime/channel.ts";
import { ChildHandle } from "../../runtime/child-handle.ts";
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
  readonly #options: LoaderOptions;
  readonly #child: ChildHandle<unknown, ToLoader>;
  #place: LoaderProgress = null;
  // Timer ticks are counted instead of reading a clock, so that no mod is blamed for a suspended or stalled machine.
  #stepChecks = 0;

  /** If `needs` is null, the process is not confined, and must never be given a mod to read. */
  constructor(runtime: Runtime, needs: JobNeeds | null, options: LoaderOptions) {
    const { program, memoryMb } = options;
    const launch = loaderLaunch(runtime, needs && { ...needs, read: [...needs.read, program] }, memoryMb);
    const args = [program, `${process.pid}`, `${memoryMb}`];
    const child = spawnConfined(launch, args, ["ignore", "pipe", CHANNEL_STDIO, "pipe"]);
    this.#options = options;
    this.#child = new ChildHandle(child, { ended: (how) => new Error(`The loader ended (${how}).`) });
    // The bundler's process inherits stderr, and may hold it open for a moment longer.
    child.on("exit", () => setImmediate(() => child.stderr?.destroy()));
    createInterface(child.stdio[PROGRESS_FD] as Readable).on("line", (line) => {
      this.#place = JSON.parse(line);
      this.#stepChecks = 0;
    });
  }

  get hasEnded(): boolean {
    return this.#child.hasEnded;
  }

  async attempt(message: ToLoader): Promise<AttemptResult> {
    const modChecks = new Map<string, number>();
    let hung: Failure | undefined;
    this.#stepChecks = 0;
    const timer = setInterval(() => {
      const place = this.#place;
      const checks = place?.mod ? (modChecks.get(place.mod) ?? 0) + 1 : ++this.#stepChecks;
      if (place?.mod) modChecks.set(place.mod, checks);
      if (checks <= secondsFor(place, this.#options) * CHECKS_PER_SECOND) return;
      hung ??= { kind: "hung", place, stderr: this.#child.stderr };
      void this.#child.kill();
    }, 1000 / CHECKS_PER_SECOND);
    try {
      return { kind: "done", result: await this.#child.send(message) };
    } catch (error) {
      const { spawnError, hasEnded, stderr } = this.#child;
      if (spawnError || !hasEnded) throw spawnError ?? error;
      return hung ?? { kind: "crashed", place: this.#place, stderr };
    } finally {
      clearInterval(timer);
    }
  }

  close(): Promise<void> {
    return this.#child.kill();
  }
}

export function secondsFor(place: LoaderProgress, { modSeconds, stepSeconds }: LoaderOptions): number {
  return place?.mod ? modSeconds : stepSeconds;
}
