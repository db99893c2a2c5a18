import type { JobRefusal } from "../../content/loading/request.ts";
import { type Diagnostic, diagnoseFile } from "../../formats/diagnostic.ts";
import { distFile } from "../../runtime/package-paths.ts";
import { type Runtime, resolveRuntime } from "../../runtime/resolve-runtime.ts";
import { checkAnswer } from "./check-answer.ts";
import { compileLoader } from "./compile-loader.ts";
import { needsOfJob } from "./job-needs.ts";
import { type AttemptResult, type Failure, type LoaderOptions, LoaderProcess, secondsFor } from "./loader-process.ts";
import type { JobName, JobRequest, JobResult, ToLoader } from "./loader-protocol.ts";

export const LOADER_DEFAULTS: LoaderOptions = {
  program: distFile("loader.js"),
  modSeconds: 30,
  stepSeconds: 30,
  memoryMb: 4096,
  abandonedMods: 8,
};

/**
 * Does a job in a disposable process. When a mod's file hangs or crashes it, the job starts again with that mod marked
 * as broken, so it is treated like any other fault of that mod.
 */
export async function runLoader<Name extends JobName>(
  job: Name,
  request: JobRequest<Name>,
  options: LoaderOptions = LOADER_DEFAULTS,
): Promise<JobResult<Name> | JobRefusal> {
  return runWithRetries(job, request, options, async (message, runtime) => {
    const loader = new LoaderProcess(runtime, needsOfJob(job, request), options);
    return loader.attempt(message).finally(() => loader.close());
  });
}

/** Retries a job, without each mod that hung or crashed it, until it succeeds or no mod can be left out. */
export async function runWithRetries<Name extends JobName>(
  job: Name,
  request: JobRequest<Name>,
  options: LoaderOptions,
  attempt: (message: ToLoader, runtime: Runtime) => Promise<AttemptResult>,
): Promise<JobResult<Name> | JobRefusal> {
  const runtime = await resolveRuntime();
  const compiling = compileLoader(LOADER_DEFAULTS);
  const abandoned = new Map<string, Diagnostic>();
  let oneAtATime = false;
  for (;;) {
    const outcome = await attempt({ job, request, abandoned, oneAtATime }, runtime).finally(() => compiling);
    if (outcome.kind === "done") {
      const diagnostics = checkAnswer(job, request, outcome.result);
      return diagnostics.length > 0 ? { diagnostics } : (outcome.result as JobResult<Name>);
    }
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
