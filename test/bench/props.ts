// `npm run bench -- props`: what a map's props cost, in the loader and at a session's start.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { load } from "../../host/load/load.ts";
import { evaluateViews } from "../../host/server/http/views.ts";
import { startSession } from "../../host/testing/index.ts";
import { build } from "../../scripts/build.ts";

const SCRIPT = `import { box, defineMapObject } from "modyard/sdk";
import * as z from "zod/mini";
const part = (height) => ({ shape: box({ size: [0.2, height, 0.2] }), offset: [0, height / 2, 0] });
defineMapObject("post", {
  fields: z.strictObject({ height: z._default(z.number(), 2) }),
  build: ({ fields }) => ({ collider: part(fields.height) }),
  view: ({ fields }) => [part(fields.height + Math.random())],
});`;

await build();
const workshop = mkdtempSync(join(tmpdir(), "modyard-bench-"));
try {
  const folder = join(workshop, "bench/props");
  mkdirSync(join(folder, "maps"), { recursive: true });
  writeFileSync(join(folder, "mod.toml"), '[mod]\nversion = "1.0.0"\n');
  writeFileSync(join(folder, "server.ts"), SCRIPT);
  for (const count of [100, 10_000, 100_000]) {
    const entryAt = (index) => [`p${index}`, { kind: "post", position: [(index % 400) - 200, index / 400 - 125] }];
    const props = Object.fromEntries(Array.from({ length: count }, (_, index) => entryAt(index)));
    const map = { legend: { g: "grass" }, cellSize: 4, cells: Array(100).fill("g".repeat(100)), props };
    writeFileSync(join(folder, "maps/posts.json"), JSON.stringify(map));
    const [loading, loaded] = await timed(() => load({ workshop, map: "posts" }));
    const [viewing] = await timed(() => evaluateViews(loaded, console.warn));
    const [starting, session] = await timed(() => startSession({ workshop, map: "posts" }));
    for (const { message } of session.logs) console.warn(message);
    await session.close();
    console.log(`${count} props: load ${loading} s, views ${viewing} s, a session's whole start ${starting} s`);
  }
} finally {
  rmSync(workshop, { recursive: true, force: true });
}

async function timed(work) {
  const began = performance.now();
  const result = await work();
  return [((performance.now() - began) / 1000).toFixed(1), result];
}
