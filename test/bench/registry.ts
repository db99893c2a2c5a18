// Adding a pack of 50 mods from a Verdaccio on loopback: npm run bench -- registry
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { npmUser } from "../support/registry/npm-user.ts";
import { packageOf, ranges } from "../support/registry/package-of.ts";
import { startVerdaccio } from "../support/registry/verdaccio.ts";
import { seeded } from "../support/seeded.ts";

const [MODS, VERSIONS, RUNS, TARGET_SECONDS] = [50, 3, 5, 10];
const ARCHETYPE = '[[declares.archetype]]\nid = "crate"\nshape = { kind = "box", size = [1, 1, 1] }\n';
const ids = Array.from({ length: MODS }, (_, index) => `ada:mod-${index}`);
const random = seeded(1);
const folder = mkdtempSync(join(tmpdir(), "modyard-bench-"));
const registry = await startVerdaccio();
try {
  for (const [index, id] of ids.entries()) {
    const needs = index > 0 ? ranges("needs", { [ids[index >> 1]]: "^1" }) : "";
    const files = {
      "server.ts": `import { Entity } from "modyard/sdk";\nexport const init = () => void Entity.spawn("crate", { position: [${index}, 1, 3] });\n`,
      "data.bin": Uint8Array.from({ length: 100 * 1024 }, () => random.between(0, 256)),
    };
    for (let minor = 0; minor < VERSIONS; minor++)
      await registry.upload(packageOf(`${id}@1.${minor}.0`, needs + ARCHETYPE, files));
  }
  const all = ranges("needs", Object.fromEntries(ids.map((id) => [id, "^1"])));
  await registry.upload(packageOf("ada:pack@1.0.0", `kind = "pack"\n${all}`));

  const seconds = [];
  for (let run = 0; run < RUNS; run++) {
    const { modyard, workshop } = npmUser(join(folder, `${run}`), registry.url);
    const start = performance.now();
    const { status, stderr } = await modyard("add", "ada:pack");
    seconds.push((performance.now() - start) / 1000);
    if (status !== 0 || readdirSync(join(workshop, "ada")).length !== MODS + 1) throw new Error(stderr);
  }
  const sorted = seconds.toSorted((a, b) => a - b).map((each) => each.toFixed(1));
  const figures = `median ${sorted[RUNS >> 1]} s of ${RUNS} runs, from ${sorted[0]} to ${sorted.at(-1)} s`;
  console.log(
    `modyard add, a pack of ${MODS} mods, with npm's cache empty: ${figures} (target: under ${TARGET_SECONDS} s)`,
  );
} finally {
  await registry.close();
  rmSync(folder, { recursive: true, force: true });
}
