// `npm run bench -- joins`: the memory that the host takes when 100 peers join at once, with 60,000 labelled entities in view.
import { fork } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "../../host/server/http/listen.ts";
import { HostSession } from "../../host/server/session.ts";
import { build } from "../../scripts/build.ts";
import { mod } from "../support/write-mods.ts";
import { childRunning, residentKbOf } from "./suite/measure.ts";
import { box, LIMITS, writeWorkshop } from "./suite/mods.ts";
import { DT } from "./suite/scene.ts";
import { checkQuiet } from "./suite/stage.ts";

const [PEERS, ROWS, COLUMNS] = [100, 200, 300];
const SCRIPT = `import { Entity } from "modyard/sdk";
export function on_tick({ tick }) {
  if (tick <= ${ROWS}) for (let at = 0; at < ${COLUMNS}; at++)
    Entity.spawn("sign", { position: [at / 2 - 75, 1, tick / 2 - 50], label: (tick + " " + at).padEnd(200, ".") });
}`;

await build();
const workshop = writeWorkshop(mod("bench:signs", box("sign", "solid = false"), SCRIPT));
const logs = [];
const session = await HostSession.open({
  ...{ workshop, save: `${workshop}/world.db`, config: { limits: LIMITS } },
  onLog: (entry) => logs.push(entry),
});
const network = { ...session.loaded.config.network, port: 0, bind: "127.0.0.1", banFile: null };
const listener = await listen(session, network, { logsJoins: false, env: {} });
try {
  while (session.tick < 2 * ROWS) await session.step(1, false);
  const simulation = childRunning("simulation.js");
  // Each rise is from the process's lowest point, so that garbage from the set-up hides none of it.
  const sizes = [process.pid, simulation].map((pid) => ({ pid, lowestKb: residentKbOf(pid), riseKb: 0 }));
  const began = performance.now();
  const joiners = fork(new URL("suite/joiners.ts", import.meta.url), [listener.url, `${PEERS}`, `${ROWS * COLUMNS}`]);
  let code: number | undefined;
  void once(joiners, "exit").then(([status]) => (code = status));
  while (code === undefined) {
    await Promise.all([session.step(1, false), sleep(DT * 1000)]);
    for (const size of sizes) {
      const kb = residentKbOf(size.pid);
      size.lowestKb = Math.min(size.lowestKb, kb);
      size.riseKb = Math.max(size.riseKb, kb - size.lowestKb);
    }
  }
  if (code !== 0) throw new Error("not every peer got its view");
  checkQuiet(logs, session.loaded.diagnostics);
  const [supervisorMb, simulationMb] = sizes.map(({ riseKb }) => Math.round(riseKb / 1024));
  console.log(
    `${PEERS} joins into ${ROWS * COLUMNS} entities took ${((performance.now() - began) / 1000).toFixed(1)} s,`,
    `and added ${supervisorMb} MB to the supervisor and ${simulationMb} MB to the simulation`,
  );
} finally {
  await listener.close();
  await session.close();
  rmSync(workshop, { recursive: true });
}
