// For the quick tests: all sessions of a worker use one loader process, since starting one is half of a session's cost.
import { tmpdir } from "node:os";
import { ContentError } from "../../host/load/content-error.ts";
import { restoreProps } from "../../host/load/flat-props.ts";
import { LoaderProcess } from "../../host/load/process/loader-process.ts";
import { LOADER_DEFAULTS, runWithRetries } from "../../host/load/process/run-loader.ts";
import { packageRoot } from "../../host/runtime/package-paths.ts";
import { resolveRuntime } from "../../host/runtime/resolve-runtime.ts";
import { TaskQueue } from "../../host/runtime/task-queue.ts";
import { HostSession } from "../../host/server/session.ts";

const queue = new TaskQueue();
let loader: LoaderProcess | undefined;

async function attempt(message) {
  const needs = { read: [tmpdir(), packageRoot], list: [], tools: ["esbuild" as const] };
  if (!loader || loader.hasEnded) loader = new LoaderProcess(await resolveRuntime(), needs, LOADER_DEFAULTS);
  return loader.attempt(message);
}

HostSession.prototype.load = async function () {
  const result = await queue.run(() => runWithRetries("load", this.loadRequest, LOADER_DEFAULTS, attempt));
  if ("content" in result) return restoreProps(result);
  throw new ContentError(result.diagnostics);
};
