import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { distFile } from "../../../host/runtime/package-paths.ts";
import { mod } from "../../support/write-mods.ts";
import { cpuMsOf, familyOf } from "../suite/measure.ts";
import { box, writeWorkshop } from "../suite/mods.ts";

const PERIOD = 10;
const SCRIPT = `import { Entity, timers } from "modyard/sdk";
export function init() {
  for (let at = 0; at < 100; at++) Entity.spawn("crate", { position: [at * 3, 0.5, 3] });
  timers.every("beat", ${PERIOD});
}
export function on_timer() { console.log("beat " + Math.round((Date.now() - Date.UTC(2000)) * 0.06)); }`;

/** The command as a host runs it, with a save. CPU is counted from the second beat, when V8 has done with the start. */
export async function measure({ seconds }) {
  const workshop = writeWorkshop(mod("bench:idle", box("crate"), SCRIPT));
  const args = [distFile("launcher.js"), "host", "--workshop", workshop, "--port", "0", "--save", `${workshop}.db`];
  const host = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"], timeout: 200_000 });
  const closed = once(host, "close");
  const beats = [];
  try {
    for await (const line of createInterface(host.stdout)) {
      const tick = Number(/beat (\d+)$/.exec(line)?.[1]);
      if (!tick) continue;
      if (tick !== (beats.length + 1) * PERIOD * 60) throw new Error(`a timer fired in tick ${tick}`);
      beats.push({ at: performance.now(), cpuMs: familyOf(host.pid).reduce((sum, pid) => sum + cpuMsOf(pid), 0) });
      if ((beats.length - 2) * PERIOD < seconds) continue;
      const [ms, cpuMs] = ["at", "cpuMs"].map((key) => beats.at(-1)[key] - beats[1][key]);
      if (Math.abs(ms - (beats.length - 2) * PERIOD * 1000) > 200) throw new Error(`its timers took ${ms} ms`);
      return { percent: (100 * cpuMs) / ms };
    }
    throw new Error("the host ended");
  } finally {
    host.stdout.resume();
    host.kill();
    await closed;
  }
}
