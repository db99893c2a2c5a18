// vitest runs this before each test file. If the file lies in a mod, its sessions get that mod's defaults and are strict.
import { AsyncLocalStorage } from "node:async_hooks";
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { aroundAll, aroundEach, expect, inject } from "vitest";
import { enclosingMod } from "../content/enclosing-mod.ts";
import type { Log } from "../server/start-host.ts";
import type { SessionOptions } from "./session-options.ts";
import { setTracker, type TrackedSession } from "./session-tracker.ts";

interface TestedMod {
  readonly id: string;
  readonly root: string;
}

declare module "vitest" {
  interface ProvidedContext {
    /** Keyed by the folder as vitest sees it, which does not show the mod's id if the path has a link. */
    modyardMods?: Record<string, TestedMod>;
  }
}

const MOST_REPORTED = 5;

setTracker(undefined);
const folder = enclosingMod(dirname(resolve(expect.getState().testPath ?? ".")));
if (folder !== undefined) {
  const id = `${basename(dirname(folder))}:${basename(folder)}`;
  trackSessions(inject("modyardMods")?.[folder] ?? { id, root: dirname(dirname(folder)) });
}

function trackSessions(mod: TestedMod): void {
  /** The sessions started outside any test, as in `beforeAll`. */
  const shared: TrackedSession[] = [];
  const ofThisTest = new AsyncLocalStorage<TrackedSession[]>();
  setTracker({
    complete: (options) => withDefaults(options, mod),
    adopt: (session) => void (ofThisTest.getStore() ?? shared).push(session),
  });
  aroundEach(async (runTest) => {
    const own: TrackedSession[] = [];
    await ofThisTest.run(own, runTest);
    await finish(own, [...own, ...shared]);
  });
  aroundAll(async (runFile) => {
    await runFile();
    await finish(shared, shared);
  });
}

/** The workshop's server.toml is left out, so that a host's choices cannot break a mod's tests. */
function withDefaults(options: SessionOptions, { id, root }: TestedMod): SessionOptions {
  if (options.workshop !== undefined && realPathOf(options.workshop) !== realPathOf(root)) return options;
  const { config = {} } = options;
  const choosesMods = typeof config === "string" || Object.hasOwn(Object(config.session), "mods");
  return { ...options, workshop: root, config, mods: options.mods ?? (choosesMods ? undefined : [id]) };
}

function realPathOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}

async function finish(toClose: readonly TrackedSession[], toCheck: readonly TrackedSession[]): Promise<void> {
  await Promise.all(toClose.map((session) => session.close()));
  const failures = toCheck.flatMap(({ faults }) => {
    const { unexpected, unmet } = faults.takeMismatches();
    return [...unexpected.slice(0, MOST_REPORTED).map(failureOf), ...unmet];
  });
  if (failures.length > 1) throw new AggregateError(failures, failures.map(({ message }) => message).join("\n"));
  if (failures[0]) throw failures[0];
}

/** Builds an error whose stack is the mod's own lines, so that vitest shows the code. */
function failureOf({ mod, message, tick }: Log): Error {
  const failure = new Error(
    `${mod || "A mod"} failed on tick ${tick}: ${message}\nIf it is meant to, call session.expectError(/a part of this/).`,
  );
  const places = [...message.matchAll(/(?:\(at|called from) (.+?:\d+:\d+)/g)];
  failure.stack = [`Error: ${failure.message}`, ...places.map(([, at = ""]) => `at ${resolve(at)}`)].join("\n    ");
  return failure;
}
