// `npm run bench -- load`: how long the loader takes, from the start of its process to its answer.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runLoader } from "../../host/load/process/run-loader.ts";
import { build } from "../../scripts/build.ts";

const RUNS = 6;
const SCRIPT = `import { Entity } from "modyard/sdk";
export function init() { Entity.spawn("a0"); }`;

const CASES = [
  { title: "1 mod", mods: 1 },
  { title: "1 mod with a script", mods: 1, script: SCRIPT },
  { title: "100 mods, 1,000 archetypes", mods: 100 },
  { title: "1,000 mods, 10,000 archetypes", mods: 1000 },
  { title: "100 mods with scripts", mods: 100, script: SCRIPT },
];

await build();
for (const { title, mods, script } of CASES) {
  const workshop = mkdtempSync(join(tmpdir(), "modyard-bench-"));
  process.env.MODYARD_CACHE = join(workshop, ".cache");
  try {
    for (let index = 0; index < mods; index++) writeMod(workshop, index, script);
    const times = [];
    for (let run = 0; run < RUNS; run++) {
      const start = performance.now();
      const { diagnostics } = await runLoader("load", { workshop });
      times.push(performance.now() - start);
      if (diagnostics.length > 0) throw new Error(diagnostics[0].message);
    }
    const [first, ...later] = times.map(Math.round);
    console.log(`${title}: first ${first} ms, then ${later.sort((a, b) => a - b)[later.length >> 1]} ms`);
  } finally {
    rmSync(workshop, { recursive: true });
  }
}

/** Ten shapes, and a need of the mod before it. */
function writeMod(workshop: string, index: number, script?: string) {
  const folder = join(workshop, "bench", `m${index}`);
  const needs = index > 0 ? `[needs]\n"bench:m${index - 1}" = "^1"\n` : "";
  const shape = (id: number) => `[[declares.archetype]]\nid = "a${id}"\nshape = { kind = "box", size = [1, 2, 3] }\n`;
  const shapes = Array.from({ length: 10 }, (_, id) => shape(id)).join("");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "mod.toml"), `[mod]\nversion = "1.0.0"\n${needs}${shapes}`);
  if (script) writeFileSync(join(folder, "server.ts"), `${script}\nexport const index = ${index};`);
}
