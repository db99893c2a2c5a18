// `npm run bench -- spawners`: the CPU time of a whole tick of a world with spawners and one player, and no scripts.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadWorkshop } from "../../host/load/workshop/load-workshop.ts";
import { loadPhysics } from "../../host/physics/physics.ts";
import { Simulation } from "../../host/simulation/simulation.ts";
import { Tracer } from "../../host/simulation/trace/tracer.ts";
import { mod, writeFiles } from "../support/workshop.ts";

const MANIFEST = '[[declares.archetype]]\nid = "sheep"\nshape = { kind = "box", size = [0.6, 1, 1] }\n';
const GREED = "max_alive: 65535, cadence: 1, attempts_per_eval: 255, respawn: (catch_up_max: 255)";
const far = (at) => [1000 + (at % 32) * 100, Math.floor(at / 32) * 100];
const CASES = [
  { title: "No spawners", count: 0 },
  { title: "1,000 spawners with no player near", count: 1000, place: far },
  { title: "1,000 greedy spawners around her, every attempt refused", count: 1000, more: GREED, light: 0 },
  { title: "2,000 creatures standing", count: 1, more: GREED },
  { title: "2,000 solid creatures walking", count: 1, more: GREED, walking: true },
];

await loadPhysics();
for (const { title, count, place = () => [-150, -150], more = "", light = 15, walking } of CASES) {
  const files = {
    "data/spawn_categories/all.ron": '(id: "farm:all")',
    "data/spawn_rules/sheep.ron": `(id: "farm:sheep", archetype: "farm:sheep", category: "farm:all",
      conditions: Ext(atom: "manifold:sky_light", args: (at_most: ${light})),
      density: (per_region: 9999, category_per_region: 9999), distance: (min: 0, max: 200))`,
  };
  for (let at = 0; at < count; at++) {
    const [x, z] = place(at);
    files[`data/spawners/s${at}.ron`] = `(id: "farm:s${at}", source: Rules(["farm:sheep"]),
      shape: Region(min: (${x}, 0, ${z}), max: (${x + 299}, 0, ${z + 299})), ${more})`;
  }
  const simulation = await simulationOf(mod("bench:farm", MANIFEST, undefined, files));
  const { world } = simulation.host;
  const step = (ticks) => simulation.step({ ticks, flush: false, inputs: [] });
  step(count > 0 && more ? 600 : 30_000);
  if (walking) {
    for (const slot of simulation.host.named("bench:farm").entities) {
      const [x, , z] = world.table.position(slot);
      world.setField(slot, "journey", { to: [x + 99, 0, z], speed: 1, face: true, walk: true }, -1);
    }
  }
  const ticks = more ? 600 : 60_000;
  const began = process.threadCpuUsage();
  step(ticks);
  const { user, system } = process.threadCpuUsage(began);
  const alive = simulation.systems.spawners.report().reduce((sum, spawner) => sum + spawner.alive, 0);
  console.log(`${title}: ${((user + system) / ticks / 1000).toFixed(3)} ms a tick, ${alive} alive`);
  simulation.host.close();
}

async function simulationOf(files) {
  const workshop = mkdtempSync(join(tmpdir(), "modyard-bench-"));
  try {
    writeFiles(workshop, files);
    const { loaded, diagnostics } = await loadWorkshop({ workshop });
    if (diagnostics.length > 0) throw new Error(diagnostics[0].message);
    const content = { ...loaded.content, mods: loaded.content.mods.map((each) => ({ ...each, script: null })) };
    const peers = [{ peer: 0, id: "ada", name: "ada" }];
    return new Simulation(
      { activity: { enter() {} }, tracer: new Tracer(), emit() {} },
      { content, rules: loaded.config, seed: 1, records: [], reason: "restore", peers, disabled: [], epoch: 0 },
    );
  } finally {
    rmSync(workshop, { recursive: true, force: true });
  }
}
