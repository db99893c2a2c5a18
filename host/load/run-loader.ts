import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Duplex, Readable } from "node:stream";
import { type Diagnostic, diagnoseFile } from "../formats/diagnostic.ts";
import { CHANNEL_FD, Channel } from "../runtime/channel.ts";
import { distFile } from "../runtime/package-paths.ts";
import { resolveRuntime } from "../runtime/resolve-runtime.ts";
import {
  type JobName,
  type JobRequest,
  type JobResult,
  type Place,
  PROGRESS_FD,
  type Refused,
  type ToLoader,
} from "./loader-protocol.ts";

export interface LoaderOptions {
  readonly program: string;
  /** How long one mod's files may take together. */
  readonly modSeconds: number;
  /** How long any step may take that is no one mod's. */
  readonly stepSeconds: number;
  readonly memoryMb: number;
  /** How many mods may hang or crash the loader before it gives up. */
  readonly abandonedMods: number;
}

export const LOADER_DEFAULTS: LoaderOptions = {
  program: distFile("loader.js"),
  modSeconds: 30,
  stepSeconds: 30,
  memoryMb: 4096,
  abandonedMods: 8,
};

const CHECKS_PER_SECOND = 4;

/**
 * Does a job in a disposable process. When a mod's file hangs or crashes it, the job starts again with that mod marked
 * as broken, so it is treated like any other fault of that mod.
 */
export async function runLoader<Name extends JobName>(
  job: Name,
  request: JobRequest<Name>,
  options: LoaderOptions = LOADER_DEFAULTS,
): Promise<JobResult<Name> | Refused> {
  const { node } = await resolveRuntime();
  const abandoned = new Map<string, Diagnostic>();
  let oneAtATime = false;
  for (;;) {
    const outcome = await attempt(node, { job, request, abandoned, oneAtATime }, options);
    if (outcome.kind === "done") return outcome.result as JobResult<Name>;
    const { place } = outcome;
    if (place === null && !oneAtATime) {
      oneAtATime = true;
      continue;
    }
    const diagnostic = diagnoseFailure(outcome, options);
    if (!place?.mod || abandoned.size === options.abandonedMods)
      return { diagnostics: [...abandoned.values(), diagnostic] };
    if (abandoned.has(place.mod)) return { diagnostics: [...abandoned.values()] };
    abandoned.set(place.mod, diagnostic);
  }
}

interface Failure {
  readonly kind: "hung" | "crashed";
  readonly place: Place;
  readonly stderr: string;
}

type Outcome = { readonly kind: "done"; readonly result: unknown } | Failure;

function attempt(node: string, message: ToLoader, options: LoaderOptions): Promise<Outcome> {
  const { NODE_OPTIONS, ...env } = process.env;
  const args = [`--max-old-space-size=${options.memoryMb}`, options.program, `${process.pid}`, `${options.memoryMb}`];
  const child = spawn(node, args, { env, stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"], windowsHide: true });
  let ending: Outcome | undefined;
  let place: Place = null;
  let stderr = "";
  // Counted rather than timed, so that a suspended or stalled machine gets no mod blamed.
  let stepChecks = 0;
  const modChecks = new Map<string, number>();

  function end(outcome: Outcome): void {
    ending ??= outcome;
    child.kill("SIGKILL");
  }

  const timer = setInterval(() => {
    const mod = place?.mod;
    const checks = mod ? (modChecks.get(mod) ?? 0) + 1 : ++stepChecks;
    if (mod) modChecks.set(mod, checks);
    if (checks > secondsFor(place, options) * CHECKS_PER_SECOND) end({ kind: "hung", place, stderr });
  }, 1000 / CHECKS_PER_SECOND);

  return new Promise<Outcome>((resolve, reject) => {
    child.on("error", reject);
    child.on("close", () => resolve(ending ?? { kind: "crashed", place, stderr }));
    // The bundler's process inherits stderr, and may hold it open for a moment longer.
    child.on("exit", () => setImmediate(() => child.stderr?.destroy()));
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(0, 4000);
    });
    createInterface(child.stdio[PROGRESS_FD] as Readable).on("line", (line) => {
      place = JSON.parse(line);
      stepChecks = 0;
    });
    const listener = { value: (result: unknown) => end({ kind: "done", result }) };
    new Channel<unknown, ToLoader>(child.stdio[CHANNEL_FD] as Duplex, listener).sendValue(message);
  }).finally(() => {
    clearInterval(timer);
    child.kill("SIGKILL");
  });
}

function secondsFor(place: Place, { modSeconds, stepSeconds }: LoaderOptions): number {
  return place?.mod ? modSeconds : stepSeconds;
}

function diagnoseFailure({ kind, place, stderr }: Failure, options: LoaderOptions): Diagnostic {
  const what = place === null ? "the workshop" : `this file${place.mod ? ` of ${place.mod}` : ""}`;
  const file = place?.file ?? "(workshop)";
  const hint = place
    ? "simplify the file, or save it again"
    : "try fewer mods with --mods; if that fails too, report it as a bug";
  if (kind === "hung") {
    return diagnoseFile(file, {
      code: "loader-timeout",
      message: `reading ${what} took over ${secondsFor(place, options)} s`,
      hint,
    });
  }
  const cause = /^(\w*Error\b|FATAL ERROR).*/m.exec(stderr)?.[0] ?? `it may have needed over ${options.memoryMb} MB`;
  return diagnoseFile(file, { code: "loader-crash", message: `reading ${what} crashed the loader: ${cause}`, hint });
}
