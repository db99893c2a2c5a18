// What confinement adds to a command, with warm caches: npm run bench -- confinement [PAIRS]
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describeLayers } from "../../host/runtime/confine/layers.ts";
import { distFile, packageRoot } from "../../host/runtime/package-paths.ts";

const pairs = Number(process.argv[2] ?? 21);
const WARM_UP_PAIRS = 2;
const COMMANDS = [["host", "--ticks", "1", "--no-save", "--port", "0"], ["check"]];

/** In milliseconds. The shell's `times` gives the CPU time of every descendant that was waited for. */
function measure(args: readonly string[], confinement: string) {
  const command = [process.execPath, distFile("launcher.js"), ...args, "--workshop", join(packageRoot, "workshop")];
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync("bash", ["-c", '"$@" >&2 && times', "bash", ...command], {
    env: { ...process.env, LC_ALL: "C", MODYARD_CONFINEMENT: confinement },
    encoding: "utf8",
  });
  const wall = performance.now() - start;
  if (status !== 0) throw new Error(stderr);
  const times = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)];
  return { wall, cpu: times.reduce((sum, [, m, s]) => sum + 60_000 * Number(m) + 1000 * Number(s), 0) };
}

function median(values: readonly number[]): number {
  return Math.round(values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN);
}

console.log(describeLayers());
for (const args of COMMANDS) {
  const runs = Array.from({ length: WARM_UP_PAIRS + pairs }, (_, index) =>
    index % 2 === 0
      ? { off: measure(args, "off"), on: measure(args, "on") }
      : { on: measure(args, "on"), off: measure(args, "off") },
  ).slice(WARM_UP_PAIRS);
  for (const kind of ["wall", "cpu"] as const) {
    const [off, on] = [median(runs.map((run) => run.off[kind])), median(runs.map((run) => run.on[kind]))];
    const added = median(runs.map((run) => run.on[kind] - run.off[kind]));
    console.log(`${args[0]}, ${kind}: ${off} ms without, ${on} ms with, median difference of a pair ${added} ms`);
  }
}
