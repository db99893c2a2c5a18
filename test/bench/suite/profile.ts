import childProcess from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { profileThread } from "./profile-hook.js";

const fileOf = (stem: string, part: string) => `${stem}.${part}.cpuprofile`;

/** From now on a simulation starts with the profiler, and neither confined nor under the permission model, which forbid one. */
export function allowProfiling(stem: string) {
  process.env.MODYARD_CONFINEMENT = "off";
  const { spawn } = childProcess;
  childProcess.spawn = (command, args, options) => {
    if (!args.some((arg) => arg.endsWith("simulation.js"))) return spawn(command, args, options);
    const unconfined = args.filter((arg) => !/^--(permission|allow-)/.test(arg));
    const env = { ...options.env, BENCH_PROFILE: fileOf(stem, "simulation") };
    return spawn(command, [`--import=${import.meta.resolve("./profile-hook.js")}`, ...unconfined], { ...options, env });
  };
  syncBuiltinESMExports();
}

/** Profiles this process, and the simulation if that is another. Gives the function that ends it. */
export async function startProfile(stem: string | undefined, simulationPid?: number) {
  if (!stem) return async () => {};
  const [simulation, supervisor] = [fileOf(stem, "simulation"), fileOf(stem, "supervisor")];
  rmSync(simulation, { force: true });
  const stop = await profileThread(simulationPid ? supervisor : simulation);
  if (simulationPid) process.kill(simulationPid, "SIGUSR2");
  return async () => {
    if (simulationPid) process.kill(simulationPid, "SIGUSR2");
    await stop();
    while (!existsSync(simulation)) await sleep(50);
    printHottest(simulation, 30);
    if (simulationPid) printHottest(supervisor, 12);
  };
}

function printHottest(file: string, count: number) {
  const { nodes, samples, startTime, endTime } = JSON.parse(readFileSync(file, "utf8"));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const totals = new Map();
  const visit = ({ callFrame: { functionName, url, lineNumber }, hitCount = 0, children = [] }, callers) => {
    const name = `${functionName || "(anonymous)"} ${url && `${basename(url)}:${lineNumber + 1}`}`;
    const all = children.reduce((sum, id) => sum + visit(byId.get(id), [...callers, name]), hitCount);
    const [own = 0, within = 0] = totals.get(name) ?? [];
    totals.set(name, [own + hitCount, within + (callers.includes(name) ? 0 : all)]);
    return all;
  };
  visit(nodes[0], []);
  const ms = (hits) => ((hits * (endTime - startTime)) / samples.length / 1000).toFixed(0).padStart(8);
  const hottest = [...totals].sort((a, b) => b[1][0] - a[1][0]).slice(0, count);
  const lines = hottest.map(([name, [own, within]]) => `${ms(own)}${ms(within)}  ${name}`);
  console.error([file, "  own ms  all ms", ...lines, ""].join("\n"));
}
