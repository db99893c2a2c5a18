// `npm run bench -- maps [--cpu]`: how long a map of 1,024 by 1,024 cells takes to open, on the host and in the page.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { Terrain } from "../../host/content/ground/terrain.ts";
import { readMap } from "../../host/features/maps/file/read-map.ts";
import { startHost } from "../../host/index.ts";
import { loadPhysics, Physics } from "../../host/physics/physics.ts";
import { findOnPath } from "../../host/runtime/package-managers.ts";
import { TerrainRenderer } from "../../host/web/render/terrain-renderer.ts";
import { packTerrain } from "../../host/wire/map-listing.ts";
import { build } from "../../scripts/build.ts";
import { island } from "../features/maps/support.ts";

await loadPhysics();
for (const map of ["hills", "rough"]) {
  const text = JSON.stringify(island(1024, map === "rough"));
  const blocks = ["grass", "sand", "stone", "snow"].map((id) => ({ id, color: 0 }));
  const [read, { terrain: grid }] = cpu(() => readMap("map.json", text, [{ id: "modyard:greybox", blocks }]));
  const terrain = new Terrain(grid);
  const physics = new Physics([], terrain);
  const [collided] = cpu(() => physics.map.chunks.cover([0, 0, 0], 100, true));
  const view = new TerrainRenderer(terrain, null, { value: 0 });
  const [meshed] = cpu(() => {
    while (view.waiting > 0) view.update(0, 0, 240);
  });
  const each = (collided / physics.map.chunks.count).toFixed(1);
  const sent = Math.round(packTerrain(grid).length / 1024);
  console.log(
    `${map}: CPU to read ${read} ms, for a chunk's collider ${each} ms, to mesh the view ${meshed} ms; ${sent} kB sent`,
  );
  physics.free();
}
if (process.argv.includes("--cpu")) process.exit();

await build();
const workshop = mkdtempSync(join(tmpdir(), "modyard-bench-"));
const browser = await chromium.launch({
  executablePath: process.env.MODYARD_CHROMIUM ?? findOnPath("chromium"),
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
});
try {
  for (const map of ["flat", "hills", "rough"]) {
    const folder = join(workshop, map, "bench/maps");
    mkdirSync(join(folder, "maps"), { recursive: true });
    writeFileSync(join(folder, "mod.toml"), '[mod]\nversion = "1.0.0"\n');
    if (map !== "flat") writeFileSync(join(folder, `maps/${map}.json`), JSON.stringify(island(1024, map === "rough")));
    let began = performance.now();
    const seconds = () => `${((performance.now() - began) / 1000).toFixed(1)} s`;
    const host = await startHost({ workshop: join(workshop, map), map, port: 0 });
    const opened = seconds();
    const page = await browser.newPage({ viewport: { width: 640, height: 360 } });
    try {
      const reached = async (condition) => {
        const check = `Boolean(window.modyard && modyard.snapshot().playing && ${condition})`;
        while (!(await page.evaluate(check))) {
          if (performance.now() - began > 120_000) throw new Error(`The page never reached ${condition}`);
          await page.waitForTimeout(50);
        }
        return seconds();
      };
      began = performance.now();
      await page.goto(`${host.url}?name=ada&quality=low`);
      const [playing, drawn] = [await reached("true"), await reached("!modyard.snapshot().chunksWaiting")];
      console.log(`${map}: host open in ${opened}; page playing in ${playing}, all in view drawn in ${drawn}`);
    } finally {
      await page.close();
      await host.close();
    }
  }
} finally {
  await browser.close();
  rmSync(workshop, { recursive: true });
}

function cpu(work) {
  const before = process.cpuUsage();
  const result = work();
  const { user, system } = process.cpuUsage(before);
  return [Math.round((user + system) / 1000), result];
}
