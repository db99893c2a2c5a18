import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { TIMESTAMP_STEP_MS } from "../../../host/runtime/cache-files.ts";
import { distFile } from "../../../host/runtime/package-paths.ts";
import { mod } from "../../support/write-mods.ts";
import { summarize } from "../suite/measure.ts";
import { box, writeWorkshop } from "../suite/mods.ts";

const script = (index) => `import { Entity, type InteractEvent, state, type TickEvent } from "modyard/sdk";
export function init() {
  for (let row = 0; row < 10; row++) Entity.spawn("crate", { position: [${index} * 3, 0.5, 3 + row * 3] });
}
export function on_interact({ entity, player }: InteractEvent) {
  state.opened = Number(state.opened ?? 0) + 1;
  player.say("That is crate " + state.opened + " of mod ${index}.");
  entity.despawn();
}
export function on_tick({ tick }: TickEvent) {
  if (tick === 1) console.log("first tick");
}`;

/** From running `modyard host` until every mod's line from the first tick has been printed. The first run fills the cache. */
export async function measure({ mods, runs }) {
  const files = Array.from({ length: mods }, (_, index) =>
    mod(`bench:m${index}`, box("crate", "interact = true"), script(index)),
  );
  const workshop = writeWorkshop(Object.assign({}, ...files));
  // The load of newer files is not cached.
  await sleep(TIMESTAMP_STEP_MS);
  const [times, edited] = [[], []];
  for (let run = 0; run <= runs; run++) times.push(await start(workshop, mods));
  for (let run = 0; run < runs / 3; run++) {
    appendFileSync(join(workshop, "bench/m0/server.ts"), "\n");
    edited.push(await start(workshop, mods));
  }
  return { coldMs: times[0], ms: summarize(times.slice(1)), editedMs: summarize(edited) };
}

async function start(workshop: string, mods: number) {
  const began = performance.now();
  // All that the installed command runs. In a checkout, bin/modyard.js first sees whether dist/ is up to date.
  const args = [distFile("launcher.js"), "host", "--workshop", workshop, "--port", "0", "--no-save"];
  const host = spawn(process.execPath, args, {
    env: { ...process.env, MODYARD_CACHE: `${workshop}.cache` },
    stdio: ["ignore", "pipe", "inherit"],
    timeout: 60_000,
  });
  const closed = once(host, "close");
  try {
    let ticked = 0;
    for await (const line of createInterface(host.stdout)) {
      if (line.endsWith("first tick") && ++ticked === mods) return performance.now() - began;
    }
    throw new Error(`only ${ticked} of ${mods} mods ran in the first tick`);
  } finally {
    host.stdout.resume();
    host.kill();
    await closed;
  }
}
