// `npm run bench -- streaming`: a peer crosses a world of 1,000 levels, in a process of its own. Ticks are unpaced.
import childProcess, { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { listen } from "../../host/server/http/listen.ts";
import { HostSession } from "../../host/server/session.ts";
import { build } from "../../scripts/build.ts";
import { tileset } from "../../scripts/models/dungeon/tileset.ts";
import { room, thing, worldFile, worldToml } from "../support/world.ts";
import { mod, writeFiles } from "../support/write-mods.ts";
import { childRunning, residentKbOf, summarize } from "./suite/measure.ts";
import { liveMb } from "./suite/streaming-memory.js";

const SIDE = 32;
/** She walks along the middle of these rows of levels, and so has all of them loaded. */
const ROWS = 4;
const LANE_Z = (ROWS / 2) * SIDE + 1;
/** Times the walking speed. */
const SPEED = 4;
const STOPS = 10;
const TICK_MS = 1000 / 60;

const MANIFEST = `${worldToml('spawns = "Start"\nkinds = { Chest = "chest", Crate = "crate" }')}
[[declares.archetype]]
id = "chest"
shape = { kind = "box", size = [1, 1, 1] }
[[declares.archetype]]
id = "crate"
shape = { kind = "box", size = [1, 1, 1] }
body = "dynamic"`;

// One chest of each level is opened, so what the session must remember grows all the way.
const SCRIPT = `import { Entity } from "modyard/sdk";
export function on_join({ player }) { player.speed = ${SPEED}; }
export function on_level({ id, edge }) {
  const chest = edge === "loaded" && Entity.byId(id + "/c0");
  if (chest) { chest.data.open = true; console.debug("loaded"); }
}`;

/**
 * `cpuMs` is each tick's CPU time on the main threads of the simulation and the supervisor together, and `ms` its time by the
 * clock. `memory` has the resident MB of each process at every tenth of the way. `live` has their heaps and buffers
 * after a collection, at the first tenth and at the end, and `growthMb` the difference. `objects` is for each level.
 */
export async function measure({ levels = 1000, objects = 20 } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "modyard-bench-"));
  writeWorld(folder, levels, objects);
  let loads = 0;
  const faults = [];
  const simulation = watchSimulation();
  const began = performance.now();
  const session = await HostSession.open({
    ...{
      workshop: folder,
      map: "land",
      save: join(folder, "world.db"),
      config: { session: { gamemode: "bench:land" } },
    },
    onLog: ({ level, message }) => (message === "loaded" ? loads++ : level !== "info" && faults.push(message)),
  });
  const openMs = performance.now() - began;
  const network = { ...session.loaded.config.network, port: 0, bind: "127.0.0.1", banFile: null };
  const listener = await listen(session, network, { logsJoins: false, env: {} });
  const bot = fork(new URL("suite/streaming-bot.ts", import.meta.url), [listener.url]);
  const ask = (question = "position") => {
    bot.send(question);
    return once(bot, "message").then(([report]) => report);
  };
  try {
    let isReady = false;
    bot.once("message", () => {
      isReady = true;
    });
    while (!isReady && bot.connected) await session.step(1, false);
    const pids = { simulation: childRunning("simulation.js"), supervisor: process.pid, peer: bot.pid };
    const cpuMs = () => {
      const { user, system } = process.threadCpuUsage();
      const thread = readFileSync(`/proc/${pids.simulation}/task/${pids.simulation}/schedstat`, "utf8");
      return Number.parseInt(thread, 10) / 1e6 + (user + system) / 1000;
    };
    const length = Math.ceil(levels / ROWS) * SIDE - 2;
    const [times, spent, memory] = [[], [], []];
    const weigh = async () => ({
      simulation: await simulation.liveMb(),
      supervisor: liveMb(),
      peer: await ask("memory"),
    });
    const live = [];
    let report = await ask();
    while (report.position[0] < length) {
      for (let tick = 0; tick < 3; tick++) {
        const [from, before] = [performance.now(), cpuMs()];
        await session.step(1, false);
        spent.push(cpuMs() - before);
        times.push(performance.now() - from);
      }
      report = await ask();
      if (report.position[1] < -0.01 || faults.length > 0) throw new Error(faults[0] ?? "the peer fell");
      if (times.length > length * 10) throw new Error(`the peer is stuck at ${report.position}`);
      if (report.position[0] < ((memory.length + 1) * length) / STOPS) continue;
      const sizes = Object.entries(pids).map(([name, pid]) => [name, Math.round(residentKbOf(pid) / 1024)]);
      memory.push({ loads, peerLevels: report.levels, ...Object.fromEntries(sizes) });
      // No more often, or the ticks would be spared collections that they have in real play.
      if (memory.length === 1 || memory.length === STOPS) live.push(await weigh());
    }
    if (loads < levels) throw new Error(`only ${loads} of ${levels} levels were loaded`);
    const withMax = (samples) => ({ ...summarize(samples), max: samples.reduce((a, b) => Math.max(a, b)) });
    const total = ({ simulation, supervisor, peer }) => simulation + supervisor + peer;
    return {
      ...{ levels, openMs, memory, live, ms: withMax(times), cpuMs: withMax(spent) },
      missed: spent.filter((ms) => ms > TICK_MS).length,
      growthMb: total(live[1]) - total(live[0]),
    };
  } finally {
    bot.kill();
    await listener.close();
    await session.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The next simulation that starts can be asked for its live memory. It is not confined, so that it takes flags. */
function watchSimulation() {
  process.env.MODYARD_CONFINEMENT = "off";
  const { spawn } = childProcess;
  const hook = readFileSync(new URL("suite/streaming-memory.js", import.meta.url), "utf8");
  const source = `${hook}\nprocess.on("SIGUSR2", () => console.error(liveMb()));`;
  let child = null;
  childProcess.spawn = (command, args, options) => {
    if (!args.some((arg) => arg.endsWith("simulation.js"))) return spawn(command, args, options);
    childProcess.spawn = spawn;
    syncBuiltinESMExports();
    child = spawn(
      command,
      ["--expose-gc", `--import=data:text/javascript,${encodeURIComponent(source)}`, ...args],
      options,
    );
    return child;
  };
  syncBuiltinESMExports();
  return {
    async liveMb() {
      child.kill("SIGUSR2");
      return Number.parseFloat((await once(child.stderr, "data"))[0]);
    },
  };
}

/** Each level has 1,024 tiles, scattered walls and steps, and a file of its own. A tenth of its objects are bodies. */
function writeWorld(folder: string, count: number, objects: number) {
  const write = (files) =>
    writeFiles(folder, mod("bench:land", `[declares]\nroles = ["gamemode"]\n${MANIFEST}`, SCRIPT, files));
  const listed = Array.from({ length: count }, (_, index) => {
    const markAt = (x, z) => (z < 3 || z % 2 === 0 ? "." : ("#^"[((x + index) * (z + 3) * 7919) % 11] ?? "."));
    const rows = Array.from({ length: SIDE }, (_, z) => Array.from({ length: SIDE }, (_, x) => markAt(x, z)).join(""));
    const things = Array.from({ length: objects }, (_, at) => {
      const place = [1.5 + ((at * 3) % 29), 4.5 + 2 * ((at * 5) % 13)];
      return thing(`c${at}`, at % 10 === 9 ? "Crate" : "Chest", place, { gold: at, note: `chest ${at} of ${index}` });
    });
    if (index === 0) things.push(thing("start", "Start", [1, LANE_Z]));
    const level = room(`L${index}`, [Math.floor(index / ROWS) * SIDE, (index % ROWS) * SIDE], things, rows, {
      tiled: true,
    });
    write({ [`land/${index}.ldtkl`]: JSON.stringify(level) });
    return { ...level, layerInstances: null, externalRelPath: `land/${index}.ldtkl` };
  });
  write({ "land.ldtk": worldFile(listed), "stone.png": tileset() });
}

if (import.meta.main) {
  await build();
  const [levels, objects] = process.argv.slice(2).map(Number);
  const { memory, live, ms, cpuMs, missed, growthMb, openMs } = await measure({ levels, objects });
  console.log(`The session opened in ${(openMs / 1000).toFixed(1)} s. Resident MB along the way:`);
  console.table(memory);
  console.log(`Live MB after a tenth of the way and at its end, which differ by ${growthMb.toFixed(1)} in all:`);
  console.table(live);
  for (const [name, { median, p99, max }] of Object.entries({ "CPU time": cpuMs, "By the clock": ms }))
    console.log(`${name}: p50 ${median.toFixed(2)}, p99 ${p99.toFixed(2)}, max ${max.toFixed(2)} ms a tick`);
  console.log(`${missed} of ${ms.samples} ticks took more than ${TICK_MS.toFixed(1)} ms of CPU.`);
}
