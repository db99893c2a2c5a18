import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { runLoader } from "../../host/load/process/run-loader.ts";
import { packMod } from "../../host/load/sharing/pack-mod.ts";
import { GREEN } from "../features/maps/support.ts";
import { archetype, loadFolder } from "../support/loading.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";
import { room, worldFile, worldToml } from "../support/world.ts";
import { refusalOf } from "./sharing/support.ts";

const HOT = mod("bob:hot", `[[declares.block]]\nid = "lava"\ncolor = "#f40"\n${archetype("rock")}`);
const WANTS = '[wants]\n"bob:hot" = "*"\n';
const ADD = 'add "bob:hot" = "*" below [needs] in mod.toml';
const MOVE = 'move "bob:hot" from [wants] to [needs] in mod.toml';
const LAVA = { legend: { g: "hot:lava" } };
const rock = (kind = "rock") => ({ props: { a: { kind, position: [0, 0] }, b: { kind, position: [2, 0] } } });

function workshopOf(manifest, keys, ...others) {
  const files = { "maps/pit.json": JSON.stringify({ ...GREEN, ...keys }) };
  return workshopWith(mod("ada:park", manifest, undefined, files), HOT, ...others);
}

test.each([
  ["a block", "", LAVA, ADD],
  ["a block by its full name, on no cell", "", { legend: { g: "grass", x: "bob:hot:lava" } }, ADD],
  ["a block set", "", { blockSet: "hot", legend: { g: "lava" } }, ADD],
  ["a wanted mod's block", WANTS, LAVA, MOVE],
  ["a wanted mod's kind", WANTS, rock(), MOVE],
  ["a wanted mod's kind by its full name", WANTS, rock("bob:hot/archetype/rock"), MOVE],
])(
  "check, map check and pack refuse %s, which the mod does not need, and a session still opens",
  async (_, manifest, keys, hint) => {
    const workshop = workshopOf(manifest, keys);
    const found = { severity: "error", code: "unneeded-mod", hint };
    expect((await runLoader("check", { workshop })).diagnostics).toMatchObject([found]);
    expect((await runLoader("checkMap", { workshop, map: "pit" })).diagnostics).toMatchObject([found]);
    const out = folderWith();
    await expect(packMod("ada:park", { workshop, out })).rejects.toMatchObject({ diagnostics: [found] });
    expect(readdirSync(out)).toEqual([]);
    const { content, diagnostics } = await loadFolder(workshop, { map: "pit" });
    expect([content.map.name, diagnostics]).toMatchObject(["ada:park/map/pit", [{ ...found, severity: "warning" }]]);
    expect((await loadFolder(workshop, { map: "pit", mods: ["ada:park"] })).content).toBeUndefined();
  },
);

test("pack refuses a stranger's kind, and any other error in a map", async () => {
  const refusal = (keys) => refusalOf(() => packMod("ada:park", { workshop: workshopOf("", keys), out: folderWith() }));
  expect(await refusal(rock())).toContain(ADD);
  expect(await refusal({ spawns: [[90, 0]] })).toContain("off-map");
});

test("what a mod needs through another is there wherever it is", async () => {
  const middle = mod("bob:warm", '[needs]\n"bob:hot" = "*"');
  const workshop = workshopOf(`[needs]\n"bob:warm" = "*"\n${WANTS}`, { ...LAVA, ...rock() }, middle);
  expect((await runLoader("check", { workshop })).diagnostics).toEqual([]);
  expect((await packMod("ada:park", { workshop, out: folderWith() })).diagnostics).toEqual([]);
});

test("check and pack refuse a world whose objects are a wanted mod's", async () => {
  const toml = WANTS + worldToml('kinds = { Chest = "rock" }');
  const workshop = workshopWith(
    mod("ada:park", toml, undefined, { "land.ldtk": worldFile([room("a", [0, 0])]), "stone.png": "" }),
    HOT,
  );
  expect((await runLoader("check", { workshop })).diagnostics).toMatchObject([{ severity: "error", hint: MOVE }]);
  expect(await refusalOf(() => packMod("ada:park", { workshop, out: folderWith() }))).toContain(MOVE);
});

test("map place refuses a wanted mod's kind", async () => {
  const request = { workshop: workshopOf(WANTS, {}), map: "pit", source: "input", props: JSON.stringify(rock()) };
  expect(await runLoader("placeProps", request)).toEqual({ diagnostics: [expect.objectContaining({ hint: MOVE })] });
});
