// The loader process: it runs a job on untrusted files, and sends the result. It may be killed at any time.

import { writeSync } from "node:fs";
import { flushCompileCache } from "node:module";
import { Socket } from "node:net";
import type { LoadMonitor } from "../content/workshop.ts";
import { CHANNEL_FD, Channel } from "../runtime/channel.ts";
import { startProcessGuard } from "../runtime/process-guard.ts";
import { createJobContext, type JobContext, jobs } from "./jobs.ts";
import { PROGRESS_FD, type ToLoader } from "./process/loader-protocol.ts";
import { LoadMemo } from "./workshop/load-memo.ts";

const [parentPid, memoryMb] = process.argv.slice(2).map(Number);
let isGuarded = false;

const memo = new LoadMemo();
const socket = new Socket({ fd: CHANNEL_FD }).on("close", () => process.exit());
const channel: Channel<ToLoader, unknown> = new Channel(socket, {
  async value({ job, request, ...earlier }) {
    // The guard's thread is slow to start, and a process that only compiles reads no mod.
    if (!isGuarded && job !== "compile") {
      startProcessGuard(parentPid ?? process.ppid, memoryMb ?? Number.POSITIVE_INFINITY);
      isGuarded = true;
    }
    const monitor: LoadMonitor = {
      ...earlier,
      nowReading: (place) => void writeSync(PROGRESS_FD, `${JSON.stringify(place)}\n`),
    };
    // `runLoader` has matched the request's type to the job's.
    const run: (request: never, context: JobContext) => unknown = jobs[job];
    const result = await run(request as never, createJobContext(monitor, memo));
    // Node would write it on exit, but this process is killed once it has answered.
    flushCompileCache();
    channel.sendValue(result);
  },
});
