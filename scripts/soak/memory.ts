import { readdirSync, readFileSync } from "node:fs";

/** Resident sizes in MB. The bots live in the supervisor's process. Only Linux tells the simulation's. */
export interface MemorySample {
  readonly supervisor: number;
  readonly simulation: number | null;
}

export function sampleMemory(): MemorySample {
  return { supervisor: process.memoryUsage.rss() / 2 ** 20, simulation: simulationMb() };
}

/** From the median of the first third of the samples to that of the last third, since garbage comes and goes. */
export function describeGrowth(samples: readonly (number | null)[]): string {
  const known = samples.filter((sample) => sample !== null);
  const third = Math.floor(known.length / 3);
  if (third === 0) return "not measured";
  const median = (part: number[]): number => Math.round(part.sort((a, b) => a - b)[third >> 1] as number);
  const [from, to] = [median(known.slice(0, third)), median(known.slice(-third))];
  return `${to >= from ? "+" : ""}${to - from} MB (${from} to ${to})`;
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
