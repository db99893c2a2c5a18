// `npm run bench -- recovery`: what a crash and a save cost in a world of 10,000 entities, all moved in every tick.
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { HostSession } from "../../host/server/session.ts";
import { build } from "../../scripts/build.ts";

const RUNS = 3;
/** The worst moment: the most ticks that there can be to play again. */
const CRASH_TICK = 359;
const BOMBS = {
  hang: "new Array(2 ** 32 - 1).indexOf(1)",
  memory: "new Array(1e9).fill(0)",
  abort: '"x".repeat(2e8).split("")',
};
const SWARM = `import { Entity, state } from "modyard/sdk";
let all;
export function init() { for (let i = 0; i < 10000; i++) Entity.spawn("box", { position: [i % 100 * 2, 5, Math.floor(i / 100) * 2] }); }
export function on_start() { console.log("started"); all = Entity.find("box"); }
export function on_tick({ tick }) {
  state.ticks = (state.ticks ?? 0) + 1;
  if (tick === ${CRASH_TICK}) console.log(state.ticks);
  for (const box of all) { const [x, , z] = box.position; box.position = [x, 5 + Math.sin(tick / 30), z]; }
}`;

await build();
for (const [name, bomb] of Object.entries(BOMBS)) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) runs.push(await measure(bomb));
  const median = (key) => Math.round(runs.map((run) => run[key]).sort((a, b) => a - b)[RUNS >> 1]);
  console.log(
    `${name}: noticed after ${median("noticed")} ms, restored ${median("restored")} ms later, caught up after ${median("total")} ms in all;`,
    `${median("lost")} ticks undone; a checkpoint adds ${median("checkpoint")} ms to its tick; the save is ${median("kb")} KB`,
  );
}

async function measure(bomb: string) {
  const workshop = mkdtempSync(join(tmpdir(), "modyard-bench-"));
  const save = join(workshop, "world.db");
  writeMod(workshop, "swarm", SWARM);
  writeMod(workshop, "bomb", `export function on_tick({ tick }) { if (tick === ${CRASH_TICK}) ${bomb}; }`);
  const at = { crash: 0, restored: 0 };
  let ticksKept = 0;
  const session = await HostSession.open({
    ...{ workshop, save },
    onLog: ({ mod, message }) => {
      if (mod === "bench:bomb") at.crash = performance.now();
      else if (message === "started") at.restored = performance.now();
      else ticksKept = Number(message);
    },
  });
  try {
    session.join({ id: "ada", name: "ada", send() {} });
    const times = [];
    while (session.tick < CRASH_TICK - 1) {
      const before = performance.now();
      await session.step(1, false);
      times.push(performance.now() - before);
    }
    // Against the ticks on either side that also send. The first checkpoints write more than transforms.
    const extras = [180, 240, 300].map((tick) => times[tick - 1] - (times[tick - 4] + times[tick + 2]) / 2);
    const checkpoint = extras.sort((a, b) => a - b)[1];
    const began = performance.now();
    await session.step(1, true);
    const total = performance.now() - began;
    if (!at.crash || [...session.disabled].join() !== "bench:bomb") throw new Error("the bomb alone was to be stopped");
    const [noticed, restored] = [at.crash - began, at.restored - at.crash];
    return { noticed, restored, total, checkpoint, lost: CRASH_TICK - ticksKept, kb: statSync(save).size / 1024 };
  } finally {
    await session.close();
    rmSync(workshop, { recursive: true });
  }
}

function writeMod(workshop: string, name: string, script: string) {
  const folder = join(workshop, "bench", name);
  mkdirSync(folder, { recursive: true });
  const box = '[[declares.archetype]]\nid = "box"\nshape = { kind = "box", size = [1, 1, 1] }';
  writeFileSync(join(folder, "mod.toml"), `[mod]\nversion = "1.0.0"\n${box}\n`);
  writeFileSync(join(folder, "server.ts"), script);
}
