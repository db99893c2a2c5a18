// `npm run bench -- fleet`: the CPU time and memory that a session costs a fleet's node. Linux only.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { joinSession, type Peer } from "../../host/node-peer/index.ts";
import { bundledWorkshop } from "../../host/runtime/package-paths.ts";
import { build } from "../../scripts/build.ts";
import { type Node, startFleetNode } from "../support/fleet.ts";
import { familyOf } from "./suite/measure.ts";

const SESSIONS = 4;
const BOTS = 4;
const WINDOW_MS = 10_000;
const CLOCK_HZ = Number(execFileSync("getconf", ["CLK_TCK"], { encoding: "utf8" }));
const KINDS = {
  "Flat ground, no mods": '[session]\nmods = ["modyard:freeroam"]',
  "`games:football`": '[session]\nmods = ["games:football"]',
  "The bundled village": readFileSync(join(bundledWorkshop, "server.toml"), "utf8"),
};

await build();
console.log(
  "| Kind | CPU for a session | Sessions per core | Per node | Memory for a session |\n| - | - | - | - | - |",
);
for (const [name, config] of Object.entries(KINDS)) console.log(`| ${name} | ${(await measure(config)).join(" | ")} |`);

async function measure(config: string) {
  const kinds = mkdtempSync(join(tmpdir(), "modyard-bench-"));
  writeFileSync(join(kinds, "kind.toml"), config);
  const node = await startFleetNode(["--workshop", bundledWorkshop, "--kinds", kinds, "--metrics"]).finally(() =>
    rmSync(kinds, { recursive: true }),
  );
  const bots: Peer[] = [];
  let turn = 0;
  const walking = setInterval(() => {
    turn += 0.05;
    for (const [index, bot] of bots.entries()) bot.walk([Math.sin(turn + index), 0, Math.cos(turn + index)]);
    // As often as a page sends its moves.
  }, 1000 / 60);
  try {
    const idleMb = memoryMb(node.pid);
    for (let session = 0; session < SESSIONS; session++) {
      const first = await joinSession(node.url, { create: "kind" });
      bots.push(first, ...(await Promise.all(Array.from({ length: BOTS - 1 }, () => joinSession(first.url)))));
    }
    await sleep(WINDOW_MS);
    const before = await read(node);
    await sleep(WINDOW_MS);
    const after = await read(node);
    const played = (after.ticks - before.ticks) / 60;
    const share = (after.all - before.all) / played;
    const mb = (familyOf(node.pid).reduce((sum, pid) => sum + memoryMb(pid), 0) - idleMb) / SESSIONS;
    const perNode = Math.floor(played / (after.own - before.own));
    return [`${(share * 100).toFixed(1)}%`, Math.floor(1 / share), perNode, `${Math.round(mb)} MB`];
  } finally {
    clearInterval(walking);
    await Promise.all(bots.map((bot) => bot.leave()));
    await node.signal("SIGINT");
  }
}

async function read({ url, pid }: Node) {
  const metrics = await (await fetch(`${url}metrics`)).text();
  const ticks = Number(/^modyard_tick_seconds_count\S* (\d+)/m.exec(metrics)?.[1]);
  return { ticks, own: cpuSeconds(pid), all: familyOf(pid).reduce((sum, each) => sum + cpuSeconds(each), 0) };
}

function cpuSeconds(pid: number) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  return (Number(user) + Number(system)) / CLOCK_HZ;
}

function memoryMb(pid: number) {
  return Number(/^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1]) / 1024;
}
