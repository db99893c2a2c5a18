import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DATA_LIMITS } from "../../../../host/features/spawners/load/data-limits.ts";
import { FIELDS } from "../../../../host/features/spawners/load/fields.ts";
import { parseRon } from "../../../../host/formats/ron/parse-ron.ts";
import { ronToJson } from "../../../../host/formats/ron/ron-to-json.ts";
import { RON_LIMITS } from "../../../../host/formats/ron/ron-value.ts";
import { packageRoot } from "../../../../host/runtime/package-paths.ts";
import { loadFolder } from "../../../support/loading.ts";
import { mod, workshopWith } from "../../../support/workshop.ts";
import { GREEN } from "../../maps/support.ts";
import { DECLARATIONS, dataMod, inLight, loadData, onBlock, RULES, rule, SPAWNERS, spawner, wild } from "./support.ts";

const withSpawner = (fields) => wild({ [`${SPAWNERS}/glade.ron`]: spawner(fields) });
const withRule = (fields) => wild({ [`${RULES}/boar.ron`]: rule(fields) });

test("an entry with only its required fields gets every default", async () => {
  const { content, codes } = await loadData([wild()]);
  const identity = (path: string) => ({ key: `ada:wild:${path}`, id: `wild:${path}`, mod: "ada:wild" });
  expect(codes).toEqual([]);
  expect(content.population).toEqual({
    categories: [identity("beast")],
    rules: [
      {
        ...identity("spawn/boar"),
        ...{ archetype: "ada:wild/archetype/boar", category: 0, weight: 1, condition: { kind: "all", of: [] } },
        ...{ perRegion: 6, categoryPerRegion: 12, minDistance: 24, maxDistance: 64 },
      },
    ],
    spawners: [
      {
        ...identity("glade"),
        ...{ region: { min: [0, 0, 0], max: [5, 2, 7] }, rules: [0], maxAlive: 4, cadence: 160, attemptsPerEval: 4 },
        ...{ respawnDelay: 1800, catchUpMax: 2, leash: 5, enabled: true },
      },
    ],
  });
});

test("every field can be set, with names and wrappers or without", async () => {
  const light = 'Ext(atom: "manifold:sky_light", args: {"at_most": 3})';
  const { codes, spawners, rules } = await loadData([
    wild({
      [`${SPAWNERS}/glade.ron`]: spawner({
        shape: "Region(min: (9, -2147483648, 1), max: (-9, 2147483647, 1))",
        ...{ policy: "Ambient", max_alive: "65535", cadence: '"4s"', attempts_per_eval: "255", enabled: "false" },
        ...{ respawn: "Respawn(delay: 0, catch_up_max: 1)", leash: "Some(24)" },
      }).replace("Spawner", ""),
      [`${RULES}/boar.ron`]: rule({
        ...{ weight: "4294967295", density: "Density(per_region: 2)", distance: "(min: 0, max: 9.5)" },
        conditions: `Some(Condition(Any([${onBlock("wild:moss")}, All([Not(${light}), ${inLight("at_least: 8")}])])))`,
        persistence: "Ambient",
      }),
    }),
  ]);
  expect(codes).toEqual([]);
  expect(spawners[0]).toMatchObject({
    region: { min: [-9, -(2 ** 31), 1], max: [9, 2 ** 31 - 1, 1] },
    ...{
      maxAlive: 65535,
      cadence: 240,
      attemptsPerEval: 255,
      respawnDelay: 0,
      catchUpMax: 1,
      leash: 24,
      enabled: false,
    },
  });
  const lit = (atLeast, atMost) => ({ kind: "sky_light", atLeast, atMost });
  expect(rules[0]).toMatchObject({
    ...{ weight: 2 ** 32 - 1, perRegion: 2, categoryPerRegion: 12, minDistance: 0, maxDistance: 9.5 },
    condition: {
      kind: "any",
      of: [
        { kind: "surface_block", block: "wild:moss" },
        { kind: "all", of: [{ kind: "not", of: lit(0, 3) }, lit(8, 15)] },
      ],
    },
  });
});

test("a duration is ticks or text, and a file may hold a list of entries in a subfolder", async () => {
  const ticks = { 7: 7, '"500ms"': 30, '"1ms"': 1, '"1.5s"': 90, '"2m"': 7200, '"160t"': 160, '"1 h"': 216_000 };
  const list = Object.keys(ticks).map((cadence, index) => spawner({ id: `"wild:at/${index}"`, cadence }));
  const { spawners } = await loadData([wild({ [`${SPAWNERS}/north/all.RON`]: `[${list}]` })]);
  expect(spawners.map(({ cadence }) => cadence)).toEqual([...Object.values(ticks), 160]);
});

const many = (count: number, item: string) => Array(count).fill(item).join(", ");

test.each([
  [withSpawner, { max_alve: "2" }, "unknown-key", "5:3", /did you mean "max_alive"/],
  [withSpawner, { respawn: "(dealy: 1)" }, "unknown-key", "5:13", /did you mean "delay"/],
  [withSpawner, { id: undefined }, "missing-key", "1:1", /"id"/],
  [withSpawner, { shape: undefined }, "missing-key", "1:1", /write shape: Region\(min/],
  [withSpawner, { source: undefined }, "missing-key", "1:1", /"source"/],
  [withSpawner, { shape: "Region(min: (0, 0, 0))" }, "missing-key", "3:10", /"max"/],
  [withSpawner, { shape: "Sphere(radius: 3)" }, "bad-value", "3:10", /Region/],
  [withSpawner, { shape: "Region(min: (0, 0), max: (1, 1, 1))" }, "bad-value", "3:22", /\(x, y, z\)/],
  [withSpawner, { shape: "Region(min: (0, 0.5, 0), max: (1, 1, 1))" }, "bad-value", "3:26", /the y of "min"/],
  [withSpawner, { shape: "Region(min: (2147483648, 0, 0), max: (1, 1, 1))" }, "bad-value", "3:23", /2147483647/],
  [withSpawner, { id: '"glade"' }, "bad-name", "2:7", /did you mean "wild:glade"/],
  [withSpawner, { id: '"wlid:glade"' }, "unknown-mod", "2:7", /did you mean "wild"/],
  [withSpawner, { source: "Rules([])" }, "bad-value", "4:11", /at least one/],
  [withSpawner, { source: '["wild:spawn/boar"]' }, "bad-value", "4:11", /Rules\(\[/],
  [withSpawner, { source: `Rules([${many(257, '"a:b"')}])` }, "bad-value", "4:11", /at most 256/],
  [withSpawner, { source: 'Rules(["wild:spawn/bore"])' }, "unknown-entry", "4:18", /mean "wild:spawn\/boar"/],
  [withSpawner, { policy: "Encounter" }, "unavailable-policy", "5:11", /Encounter.*write Ambient/],
  [withSpawner, { policy: '"Ambient"' }, "bad-value", "5:11", /no quotes/],
  [withSpawner, { max_alive: "0" }, "bad-value", "5:14", /1 to 65535/],
  [withSpawner, { max_alive: "65536" }, "bad-value", "5:14", /1 to 65535/],
  [withSpawner, { max_alive: "2, max_alive: 3" }, "duplicate-key", "5:17", /twice/],
  [withSpawner, { attempts_per_eval: "256" }, "bad-value", "5:22", /0 to 255/],
  [withSpawner, { cadence: '"0s"' }, "bad-value", "5:12", /from 1/],
  [withSpawner, { cadence: '"4"' }, "bad-value", "5:12", /a duration/],
  [withSpawner, { cadence: "2.5" }, "bad-value", "5:12", /a duration/],
  [withSpawner, { respawn: "(delay: -1)" }, "bad-value", "5:20", /from 0/],
  [withSpawner, { leash: "Some(-1)" }, "bad-value", "5:15", /0 to 65535/],
  [withSpawner, { enabled: "1" }, "bad-value", "5:12", /true or false/],
  [withRule, { archetype: '"wild:baor"' }, "unknown-archetype", "3:14", /did you mean "wild:boar"/],
  [withRule, { archetype: '"wild:pig"' }, "unknown-archetype", "3:14", /declare it .*; it has "boar"/],
  [withRule, { category: '"wild:fish"' }, "unknown-entry", "4:13", /declare SpawnCategory\(id: "wild:fish"\)/],
  [withRule, { weight: "0" }, "bad-value", "5:11", /from 1/],
  [withRule, { persistence: "Persistent" }, "unavailable-policy", "5:16", /Persistent/],
  [withRule, { distance: "(min: 65.0)" }, "bad-value", "5:19", /at least 65 .* at most 64/],
  [withRule, { distance: "(min: 70, max: inf)" }, "bad-value", "5:28", /finite/],
  [withRule, { distance: "(min: NaN)" }, "bad-value", "5:19", /finite/],
  [withRule, { conditions: onBlock("wild:mos") }, "DATA010", "5:65", /did you mean "wild:moss"/],
  [withRule, { conditions: onBlock("nobody:moss") }, "DATA010", "5:65", /no enabled mod/],
  [withRule, { conditions: inLight("at_least: 16") }, "bad-value", "5:64", /0 to 15/],
  [withRule, { conditions: inLight("") }, "missing-key", "5:53", /at_least/],
  [withRule, { conditions: 'Ext(atom: "sky_light")' }, "unknown-atom", "5:25", /mean "manifold:sky_light"/],
  [withRule, { conditions: "Nott(All([]))" }, "bad-value", "5:15", /did you mean "Not"/],
  [withRule, { conditions: `All([${many(128, "All([])")}])` }, "bad-value", "5:15", /at most 128/],
])("a fault has its code, place and remedy: case %#", async (modWith, fields, code, place, words) => {
  const { diagnostics, said, order } = await loadData([modWith(fields)]);
  expect(diagnostics.map((each) => `${each.severity} ${each.code} ${each.line}:${each.column}`)).toEqual([
    `error ${code} ${place}`,
  ]);
  expect(said[0]).toMatch(words);
  expect(order).toEqual([]);
});

test("all faults come at once, and a file that does not parse causes no others", async () => {
  const { places } = await loadData([
    wild({
      "data/spawn_categories/beast.ron": 'SpawnCategory(id: "wild:beast"',
      [`${RULES}/boar.ron`]: rule({ weight: "0", conditions: onBlock("wild:lava") }),
      [`${SPAWNERS}/misfiled.ron`]: rule(),
    }),
  ]);
  expect(places).toEqual([
    "ron-syntax ada/wild/data/spawn_categories/beast.ron:1:14",
    "bad-value ada/wild/data/spawn_rules/boar.ron:5:11",
    "DATA010 ada/wild/data/spawn_rules/boar.ron:6:65",
    "bad-value ada/wild/data/spawners/misfiled.ron:1:1",
  ]);
});

test("what can never spawn, and files that are not read, get warnings and still load", async () => {
  const { places, order, spawners } = await loadData([
    wild({
      [`${RULES}/boar.ron`]: rule({ conditions: `All([${onBlock("wild:moss")}, ${onBlock("greybox:grass")}])` }),
      [`${RULES}/dark.ron`]: rule({ id: '"wild:dark"', conditions: `Not(${inLight("at_least: 0")})` }),
      [`${SPAWNERS}/glade.ron`]: spawner({ source: 'Rules(["wild:dark", "ada:wild:dark"])', attempts_per_eval: "0" }),
      [`${SPAWNERS}/new.ron.txt`]: "",
      [`${SPAWNERS}/README.md`]: "",
      [`${SPAWNERS}/.#glade.ron`]: "",
      "data/spawn-rules/a.ron": "",
      "data/loot/a.ron": "",
    }),
  ]);
  expect(places.map((place) => place.replace("ada/wild/data/", ""))).toEqual([
    "no-effect spawn-rules:1:1",
    "never-spawns spawn_rules/boar.ron:5:15",
    "never-spawns spawn_rules/dark.ron:5:15",
    "no-effect spawners/glade.ron:4:31",
    "never-spawns spawners/glade.ron:5:22",
    "no-effect spawners/new.ron.txt:1:1",
  ]);
  expect([order, spawners[0].rules]).toEqual([["ada:wild"], [0]]);
});

test("a region or a block that the session's map lacks gets a warning, but not on the flat map", async () => {
  const at = (id: string, corner: string) =>
    spawner({ id: `"wild:${id}"`, shape: `Region(min: ${corner}, max: ${corner})` });
  const mods = [
    wild({
      "maps/green.json": JSON.stringify(GREEN),
      [`${SPAWNERS}/far.ron`]: at("far", "(50, 0, 0)"),
      [`${SPAWNERS}/high.ron`]: at("high", "(0, 48, 0)"),
      [`${RULES}/boar.ron`]: rule({ conditions: onBlock("wild:moss") }),
    }),
  ];
  expect((await loadData(mods)).codes).toEqual([]);
  const { codes, said } = await loadData(mods, { map: "green" });
  expect(codes).toEqual(["never-spawns", "off-map", "off-map"]);
  expect(said.join("\n")).toMatch(/has no "wild:moss".*"wild:far".*from \(-4, -\d, -2\) to \(4, 0, 2\).*"wild:high"/s);
});

test("links that go round are read once, and one that leaves the mod is refused", async () => {
  const workshop = workshopWith(wild(), mod("bob:other"));
  const folder = join(workshop, "ada/wild", SPAWNERS);
  for (const name of ["a", "b"]) symlinkSync(folder, join(folder, name));
  expect((await loadFolder(workshop)).codes).toEqual([]);
  symlinkSync(join(workshop, "bob/other/mod.toml"), join(folder, "theirs.ron"));
  expect((await loadFolder(workshop)).codes).toEqual(["outside-mod"]);
});

test("too many entries, bytes or faults cost only their own mod", async () => {
  const { entriesPerMod, bytesPerMod, faultsPerMod } = DATA_LIMITS;
  const half = `[]${" ".repeat(bytesPerMod / 2)}`;
  const { codes, order } = await loadData([
    wild(),
    dataMod("b:entries", { [`${RULES}/a.ron`]: `[${many(entriesPerMod + 1, "()")}]` }),
    dataMod("c:bytes", { [`${RULES}/a.ron`]: half, [`${RULES}/b.ron`]: half }),
    dataMod("d:faults", { [`${RULES}/a.ron`]: `[${many(1000, "1")}]` }),
  ]);
  expect(codes).toEqual([
    "mod-too-large",
    "mod-too-large",
    ...Array(faultsPerMod).fill("bad-value"),
    "too-many-faults",
  ]);
  expect(order).toEqual(["ada:wild"]);
});

test("docs/spawn-data.md has examples that load, and the real defaults, JSON forms and limits", async () => {
  const page = readFileSync(join(packageRoot, "docs/spawn-data.md"), "utf8");
  const files = [...page.matchAll(/```ron\n\/\/ (\S+)\n(.*?)```/gs)].map(([, path, text]) => [path, text]);
  const { codes, spawners } = await loadData([
    dataMod("ada:wild", Object.fromEntries(files.slice(0, -1)), DECLARATIONS),
    dataMod("bob:hard", Object.fromEntries(files.slice(-1))),
  ]);
  expect([codes, spawners]).toMatchObject([[], [{ maxAlive: 12, respawnDelay: 1200, catchUpMax: 1 }]]);

  for (const [name, { usual, text }] of Object.entries(FIELDS)) {
    if (usual !== undefined) expect(page).toMatch(new RegExp(`^\\| \`${name}\` .*\\| \`${text}\` +\\|`, "m"));
  }
  const [, forms, limits] = page.split(/^## (?:RON|Limits)$/m);
  const pairs = [...forms.matchAll(/^\| `(.+?)` +\| `(.+?)` +\|$/gm)];
  expect(pairs.length).toBeGreaterThan(5);
  for (const [, ron, json] of pairs) expect(ronToJson(parseRon(ron).value)).toEqual(JSON.parse(json));
  const stated = [...limits.matchAll(/\| ([\d,]+)( MB)? +\|$/gm)].map(
    ([, digits, unit]) => Number(digits.replaceAll(",", "")) * (unit ? 2 ** 20 : 1),
  );
  expect(stated.sort()).toEqual([...Object.values(RON_LIMITS), ...Object.values(DATA_LIMITS)].sort());
});

test("a hint never leads to another meaning, or to another error", async () => {
  const light = 'Ext(atom: "manifold:sky_light", args: (at_least: 8))';
  const rules = [`And([${light}])`, `Or([${light}])`, onBlock("grass"), onBlock("moss")].map((conditions, index) =>
    rule({ id: `"wild:r${index}"`, conditions }),
  );
  const { diagnostics } = await loadData([wild({ [`${RULES}/more.ron`]: `[${rules.join(",")}]` })]);
  expect(diagnostics.map(({ hint }) => hint)).toEqual([
    "write All([a, b])",
    "write Any([a, b])",
    'did you mean "greybox:grass"?',
    'did you mean "wild:moss"?',
  ]);
});

test("RON that lies loose in data/, or in a folder beside it, is not passed over in silence", async () => {
  const files = { "data/glade.ron": spawner(), "data/notes.txt": "", "spawn_rules/a.json": "{}" };
  const mods = [mod("ada:loose", "", undefined, files), mod("ada:top", "", undefined, { "spawners/a.ron": spawner() })];
  expect((await loadData(mods)).said).toEqual([
    expect.stringMatching(/^"data\/glade.ron" is not read; move it into .*"data\/spawners"/),
    '"spawners" is not read; move it to "data/spawners"',
  ]);
});
