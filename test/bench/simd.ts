// `npm run bench -- simd`: a tick of 2,000 stacked crates on each of Rapier's builds.
import { rmSync } from "node:fs";
import { HostSession } from "../../host/server/session.ts";
import { mod } from "../support/write-mods.ts";
import { summarize } from "./suite/measure.ts";
import { box, LIMITS, writeWorkshop } from "./suite/mods.ts";
import { checkQuiet } from "./suite/stage.ts";

const [WARM, TICKS] = [300, 600];
/** Stacks of four. Each bottom crate is kicked twice a second, so that none sleeps. */
const SCRIPT = `import { Entity } from "modyard/sdk";
const bottoms = [];
export function init() {
  for (let index = 0; index < 2000; index++) {
    const stack = index >> 2;
    const crate = Entity.spawn("crate", { position: [(stack % 25) * 4, 0.5 + (index % 4), Math.floor(stack / 25) * 4] });
    if (index % 4 === 0) bottoms.push(crate);
  }
}
export function on_tick({ tick }) {
  for (let index = tick % 30; index < bottoms.length; index += 30) bottoms[index].applyImpulse([0, 2, 0]);
}`;

const workshop = writeWorkshop(mod("bench:crates", box("crate", 'body = "dynamic"'), SCRIPT));
console.log("| Build | A tick, at the median |\n| - | - |");
for (const physics of ["plain", "simd"]) {
  const logs = [];
  const config = { limits: LIMITS, session: { physics } };
  const session = await HostSession.open({ workshop, seed: 1, config, onLog: (entry) => logs.push(entry) });
  await session.step(WARM, false);
  const times = [];
  while (times.length < TICKS) {
    const began = performance.now();
    await session.step(1, false);
    times.push(performance.now() - began);
  }
  await session.close();
  checkQuiet(logs, session.loaded.diagnostics);
  console.log(`| \`${physics}\` | ${summarize(times).median.toFixed(1)} ms |`);
}
rmSync(workshop, { recursive: true });
