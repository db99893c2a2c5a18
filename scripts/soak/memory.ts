import { readdirSync, readFileSync } from "node:fs";

const PARTS = 6;

/** Resident sizes in MB. Only Linux tells the simulation's. */
export interface MemorySample {
  readonly supervisor: number;
  readonly simulation: number | null;
}

export function sampleMemory(): MemorySample {
  return { supervisor: process.memoryUsage.rss() / 2 ** 20, simulation: simulationMb() };
}

/** The median of each sixth of the samples, since garbage comes and goes. */
export function describeGrowth(samples: readonly (number | null)[]): string {
  const known = samples.filter((sample) => sample !== null);
  const size = Math.floor(known.length / PARTS);
  if (size === 0) return "not measured";
  const parts = Array.from({ length: PARTS }, (_, part) => known.slice(part * size, (part + 1) * size));
  return parts.map((part) => Math.round(median(part))).join(", ");
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

function simulationMb(): number | null {
  const read = (path: string): string => readFileSync(`/proc/${path}`, "utf8");
  try {
    const children = readdirSync("/proc/self/task").flatMap((task) => read(`self/task/${task}/children`).split(" "));
    const pid = children.find((child) => child !== "" && read(`${child}/cmdline`).includes("simulation.js"));
    const kb = pid && /VmRSS:\s*(\d+)/.exec(read(`${pid}/status`))?.[1];
    return kb ? Number(kb) / 1024 : null;
  } catch {
    return null;
  }
}
