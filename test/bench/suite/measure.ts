import { readdirSync, readFileSync } from "node:fs";
import { startStopwatch } from "../../../host/sandbox/stopwatch.ts";

/** A peer that is not installed. */
export class Absent extends Error {}

export function importPeer(name: string) {
  return import(name).catch((error) => {
    throw error.code === "ERR_MODULE_NOT_FOUND" ? new Absent(`npm install ${name}`) : error;
  });
}

/** By nearest rank, so each is a value that was measured. */
export function summarize(samples: number[]) {
  if (samples.length === 0) throw new Error("nothing was measured");
  const sorted = samples.toSorted((a, b) => a - b);
  const rank = (share) => sorted[Math.ceil(share * sorted.length) - 1];
  return { median: rank(0.5), p99: rank(0.99), samples: sorted.length };
}

/** The milliseconds of each run after the first `warm`, by the clock that a mod's call is charged by. */
export function timeRuns(warm: number, runs: number, work: () => void) {
  const times = Array.from({ length: warm + runs }, () => {
    const elapsed = startStopwatch();
    work();
    return elapsed();
  });
  return summarize(times.slice(warm));
}

const read = (path: string) => readFileSync(`/proc/${path}`, "utf8");

/** Of all its threads. The scheduler counts in nanoseconds, where /proc/PID/stat counts in hundredths of a second. */
export function cpuMsOf(pid: number) {
  if (pid === process.pid) return Object.values(process.cpuUsage()).reduce((sum, micros) => sum + micros / 1000, 0);
  const threads = readdirSync(`/proc/${pid}/task`);
  return threads.reduce((sum, id) => sum + Number.parseInt(read(`${pid}/task/${id}/schedstat`), 10) / 1e6, 0);
}

export const residentKbOf = (pid: number) => Number(/VmRSS:\s*(\d+)/.exec(read(`${pid}/status`))[1]);

/** The id of this process's child that runs `script`. */
export function childRunning(script: string) {
  const children = read(`self/task/${process.pid}/children`).split(" ").filter(Boolean);
  const pid = children.find((child) => read(`${child}/cmdline`).includes(script));
  if (!pid) throw new Error(`no child process runs ${script}`);
  return Number(pid);
}

/** A process and its children. */
export function familyOf(pid: number) {
  const lists = readdirSync(`/proc/${pid}/task`).map((task) => read(`${pid}/task/${task}/children`));
  return [pid, ...lists.join(" ").split(" ").filter(Boolean).map(Number)];
}
