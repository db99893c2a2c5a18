import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packMod } from "../../../../host/load/sharing/pack-mod.ts";
import { validateMods } from "../../../../host/load/sharing/validate-mods.ts";
import { createLoader } from "../../../../host/load/workshop/load-workshop.ts";
import { distFile } from "../../../../host/runtime/package-paths.ts";
import { planReload } from "../../../../host/server/plan-reload.ts";
import { replaySession, startSession } from "../../../../host/testing/index.ts";
import { loadFolder } from "../../../support/loading.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../../../support/workshop.ts";
import { DECLARATIONS, dataMod, loadData, RULES, rule, SPAWNERS, spawner, wild } from "./support.ts";

const withGlade = (text: string) => wild({ [`${SPAWNERS}/glade.ron`]: text });

test("spawn data is in no file and no hash that peers get", async () => {
  const [full, bare] = [await loadData([wild()]), await loadData([mod("ada:wild", DECLARATIONS)])];
  const { hash, files } = bare.modOf("ada:wild");
  expect(full.modOf("ada:wild")).toMatchObject({ hash, files });
  expect([...full.loaded.files.keys()]).toEqual([...bare.loaded.files.keys()]);
});

test("a peer whose copy differs or lacks it joins and sees the creatures, and a replay names the mod whose data has changed", async () => {
  const [workshop, record] = [workshopWith(wild()), join(folderWith(), "session.rec")];
  const session = await startSession({ workshop, record });
  try {
    const ada = await session.join("ada", { workshop: workshopWith(withGlade("not RON")) });
    const bob = await session.join("bob", { workshop: workshopWith(mod("ada:wild", DECLARATIONS)) });
    expect([ada.warnings, bob.warnings]).toEqual([[], []]);
    for (const player of [ada, bob]) await player.teleport([40, 0, 0]);
    await session.step(500);
    expect(bob.entities().filter(({ archetype }) => archetype.endsWith("/boar"))).toHaveLength(4);
  } finally {
    await session.close();
  }
  writeFiles(workshop, withGlade(spawner({ max_alive: "1" })));
  expect((await replaySession(record, { workshop })).edited).toEqual(["ada:wild"]);
});

test("an edit of a value rebuilds the world, and one of a comment changes nothing", async () => {
  const workshop = workshopWith(wild());
  const { loaded } = await loadFolder(workshop);
  const planAfter = async (text: string) => {
    writeFiles(workshop, withGlade(text));
    return planReload(loaded, (await loadFolder(workshop)).loaded);
  };
  expect(await planAfter(`// a note\r\n${spawner()}`)).toEqual({ edited: [], scripts: [], rebuilds: false });
  expect(await planAfter(spawner({ max_alive: "1" }))).toEqual({ edited: ["ada:wild"], scripts: [], rebuilds: true });
});

test("pack includes it, and holds a mod to its own names but not to other mods'", async () => {
  const { files } = await packMod("ada:wild", { workshop: workshopWith(wild()), out: folderWith() });
  expect(files).toContain(`${SPAWNERS}/glade.ron`);
  const fields = { id: '"park:a"', archetype: '"park:deer"', weight: "0" };
  const workshop = workshopWith(dataMod("zoe:park", { [`${RULES}/a.ron`]: rule(fields) }));
  const { diagnostics } = await validateMods({ workshop, mods: ["zoe:park"] }, createLoader());
  expect(diagnostics.map(({ code }) => code)).toEqual(["unknown-archetype", "bad-value"]);
});

test("explain and inspect answer from the command line", () => {
  const workshop = workshopWith(
    wild(),
    dataMod("bob:hard", { [`${SPAWNERS}/a.update.ron`]: '(id: "wild:glade", cadence: "2s")' }),
    {
      "odd.ron": "(__proto__: 18446744073709551615)",
    },
  );
  const modyard = (...args: string[]) =>
    spawnSync(process.execPath, [distFile("cli.js"), ...args], { cwd: workshop, encoding: "utf8" });
  const { stdout } = modyard("explain", "wild:glade", "--workshop", ".");
  expect(stdout).toMatch(/cadence +"2s" \(120 ticks\) +bob\/hard\/data\/spawners\/a.update.ron:1\n/);
  expect(stdout).toMatch(/max_alive +4 +\(default\)\n/);
  const unknown = modyard("explain", "wild:glade", "--workshop", ".", "--mods", "modyard:greybox", "--json");
  expect([unknown.status, JSON.parse(unknown.stdout).diagnostics[0].code]).toEqual([1, "unknown-entry"]);
  expect(modyard("inspect", "odd.ron", "--json").stdout).toContain('"__proto__": "18446744073709551615"');
});
