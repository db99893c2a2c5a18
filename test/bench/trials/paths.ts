import { mod } from "../../support/write-mods.ts";
import { simulate } from "../suite/in-process.ts";
import { cpuMsOf, summarize } from "../suite/measure.ts";
import { startProfile } from "../suite/profile.ts";
import { planMaze, planTrips } from "../suite/town.ts";

const script = (trips, half) => `import { findPath, vec } from "modyard/sdk";
const trips = ${JSON.stringify(trips)};
let ways;
export function on_tick({ tick }) {
  if (tick % 2 === 1) ways = trips.map(([a, b, c, d]) => findPath([a - ${half}, 0, b - ${half}], [c - ${half}, 0, d - ${half}]));
  else console.log(JSON.stringify(ways.map((way) => Math.round(way.reduce((sum, corner, at) => sum + vec.distance(corner, way[at - 1] ?? corner), 0)))));
}`;

/** What a script's `findPath` costs it, the crossing of the sandbox included. As for Luanti, it is the CPU time of all threads. */
export async function measure({ side, trips: count, warm, rounds, profile }) {
  const maze = planMaze(side);
  const trips = planTrips(maze, count);
  const heights = maze.map((row) => row.map((wall) => (wall ? 7 : 1)).join(""));
  const map = { legend: { g: "grass" }, cells: maze.map(() => "g".repeat(side)), heights };
  const files = mod("bench:maze", "", script(trips, side >> 1), { "maps/maze.json": JSON.stringify(map) });
  using it = await simulate(files, { tick_ms: 10_000, map: "bench:maze/map/maze" });
  function sample() {
    const before = cpuMsOf(process.pid);
    it.step(1);
    const ms = (cpuMsOf(process.pid) - before) / count;
    // The next tick measures the ways.
    it.step(1);
    it.check();
    for (const [at, length] of JSON.parse(it.logs.pop().message).entries()) {
      // A way cuts corners, so it is somewhat shorter than the steps from cell to cell.
      const steps = trips[at][4];
      if (length > steps || length < 0.7 * steps - 1) throw new Error(`a way of ${steps} steps came to ${length} m`);
    }
    return ms;
  }
  const coldMs = sample() * count;
  Array.from({ length: warm }, sample);
  const endProfile = await startProfile(profile);
  const samples = Array.from({ length: rounds }, sample);
  await endProfile();
  return { ms: summarize(samples), coldMs };
}
