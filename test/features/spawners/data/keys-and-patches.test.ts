import { expect, test } from "vitest";
import { explainKey } from "../../../../host/load/explain-job.ts";
import { createLoader } from "../../../../host/load/workshop/load-workshop.ts";
import { GAMEMODE } from "../../../support/loading.ts";
import { workshopWith } from "../../../support/workshop.ts";
import { dataMod, loadData, onBlock, RULES, rule, SPAWNERS, spawner, wild } from "./support.ts";

const needs = (id: string, table = "needs") => `[${table}]\n"${id}" = "^1"\n`;
const patch = (id: string, pass: string, fields: string, manifest = "") =>
  dataMod(id, { [`${SPAWNERS}/a.${pass}.ron`]: `(id: "wild:glade", ${fields})` }, manifest);
const user = (manifest = "", key = "wild:spawn/boar") =>
  dataMod("zoe:park", { [`${SPAWNERS}/a.ron`]: spawner({ id: '"park:a"', source: `Rules(["${key}"])` }) }, manifest);

test("a mod names another's things by its folder, with no [needs] and no script, wherever it loads", async () => {
  const fields = { id: '"early:a"', conditions: onBlock("wild:moss") };
  const spellings = ["wild:boar", "ada:wild:boar", "ada:wild/archetype/boar"].map((name, index) =>
    rule({ ...fields, id: `"early:${index}"`, archetype: `"${name}"` }),
  );
  const { codes, rules } = await loadData([
    dataMod("a:early", { [`${RULES}/a.ron`]: `[${spellings}]` }),
    wild({ [`${RULES}/boar.ron`]: rule({ archetype: '"boar"' }) }),
  ]);
  expect(codes).toEqual([]);
  expect(rules.map(({ archetype }) => archetype)).toEqual(Array(4).fill("ada:wild/archetype/boar"));
});

test("a key means the mod itself, then what it needs, and is ambiguous among the rest", async () => {
  const twins = [wild(), wild({}, "bob")];
  const rulesOf = async (mod) => {
    const { spawners, rules } = await loadData([...twins, mod]);
    return spawners.map((each) => `${each.id} ${rules[each.rules[0]].mod}`);
  };
  const own = ["ada:wild:glade ada:wild", "bob:wild:glade bob:wild"];
  expect(await rulesOf(user(needs("bob:wild")))).toEqual([...own, "park:a bob:wild"]);
  expect(await rulesOf(user("", "ada:wild:spawn/boar"))).toEqual([...own, "park:a ada:wild"]);
  const { places, said } = await loadData([...twins, user()]);
  expect(places).toEqual(["ambiguous-key zoe/park/data/spawners/a.ron:4:18"]);
  expect(said[0]).toMatch(/"ada:wild" or "bob:wild"; name the author too/);
  expect(
    (await loadData([...twins, user(), dataMod("cy:wild", {})], { mods: ["zoe:park", "ada:wild", "cy:wild"] })).codes,
  ).toEqual([]);
});

test("a mod that is installed and not enabled is named as the remedy", async () => {
  const { content, codes, said } = await loadData([wild(), user()], { mods: ["zoe:park"] });
  expect([content, codes]).toEqual([undefined, ["unknown-mod"]]);
  expect(said[0]).toMatch(/ada:wild is installed: list it below \[needs\]/);
});

test("plain files load, then updates, then finals, each in load order, and only named fields change", async () => {
  const mods = [
    patch("a:first", "final", "max_alive: 9, leash: None"),
    patch("a:late", "update", "max_alive: 8, cadence: 8", needs("z:early")),
    patch("z:early", "update", "cadence: 7, respawn: (delay: 7), shape: Region(max: (11, 2, 15))"),
    wild({ [`${SPAWNERS}/glade.ron`]: spawner({ respawn: "(delay: 1, catch_up_max: 5)", leash: "3" }) }),
  ];
  const { codes, spawners } = await loadData(mods);
  expect(codes).toEqual([]);
  expect(spawners).toMatchObject([
    { mod: "ada:wild", maxAlive: 9, cadence: 8, respawnDelay: 7, catchUpMax: 5, leash: 10, rules: [0] },
  ]);

  const explain = (key: string) => explainKey({ workshop: workshopWith(...mods), key }, createLoader());
  const [{ fields, declaredBy }] = (await explain("wild:glade")).entries;
  const byName = Object.fromEntries(fields.map((field) => [field.name, field]));
  expect(declaredBy).toMatchObject({ mod: "ada:wild", line: 2 });
  expect(byName.max_alive).toMatchObject({
    value: 9,
    setBy: { mod: "a:first" },
    replaces: [{ mod: "a:late", text: "8" }],
  });
  expect(byName["respawn.catch_up_max"]).toMatchObject({ value: 5, setBy: { mod: "ada:wild", line: 5, column: 37 } });
  expect(byName.attempts_per_eval).toMatchObject({ value: 4, setBy: null, replaces: [] });
  expect((await explain("wild:glad")).diagnostics).toMatchObject([{ hint: 'did you mean "wild:glade"?' }]);
});

test("two unrelated patches of one pass that set a field differently get a warning that names both", async () => {
  const { places, said } = await loadData([
    wild(),
    patch("a:one", "update", 'max_alive: 5, cadence: "1s"'),
    patch("b:two", "update", "max_alive: 6, cadence: 60"),
  ]);
  expect(places).toEqual(["patch-conflict b/two/data/spawners/a.update.ron:1:31"]);
  expect(said[0]).toMatch(/b:two sets max_alive of "wild:glade", and overrides the value that a:one sets at .*ron:1/);
});

test.each([
  [10, 100, ["multiplied-spawner"]],
  [11, 100, []],
  [2, 99, []],
])("a patch from %i creatures to %i gives %j", async (from, to, expected) => {
  const glade = wild({ [`${SPAWNERS}/glade.ron`]: spawner({ max_alive: `${from}` }) });
  const { codes, said } = await loadData([glade, patch("bob:more", "update", `max_alive: ${to}`)]);
  expect(codes).toEqual(expected);
  if (expected.length > 0)
    expect(said[0]).toMatch(/raises max_alive of "wild:glade" from 10 to 100.*bob:more is charged/s);
});

test("a faulty patch, a patch for no entry and a second plain entry cost their own mods, and not the entry's", async () => {
  const { places, said, order, spawners, rules } = await loadData([
    wild(),
    dataMod("a:copy", { [`${SPAWNERS}/a.ron`]: spawner({ max_alive: "9" }) }),
    patch("b:bad", "update", "max_alive: 9, policy: Persistent"),
    dataMod("c:lost", { [`${SPAWNERS}/a.final.ron`]: '(id: "wild:cave")' }),
    dataMod("d:far", { [`${RULES}/a.update.ron`]: '(id: "wild:spawn/boar", distance: (min: 99))' }),
  ]);
  expect(places).toEqual([
    "duplicate-id a/copy/data/spawners/a.ron:2:7",
    "unavailable-policy b/bad/data/spawners/a.update.ron:1:42",
    "unknown-entry c/lost/data/spawners/a.final.ron:1:6",
    "bad-value d/far/data/spawn_rules/a.update.ron:1:41",
  ]);
  expect(said[0]).toMatch(/already, at .*ada\/wild\/data\/spawners\/glade.ron:2.*\.update\.ron/);
  expect([order, spawners[0].maxAlive, rules[0].minDistance]).toEqual([["ada:wild"], 4, 24]);
});

test("an id under another mod's name loads with a warning", async () => {
  const { codes, spawners } = await loadData([
    wild(),
    dataMod("b:b", { [`${SPAWNERS}/a.ron`]: spawner({ id: '"wild:x"' }) }),
  ]);
  expect([codes, spawners[1]]).toMatchObject([["foreign-id"], { key: "ada:wild:x", mod: "b:b" }]);
});

test("a patch for a wanted mod is skipped while that mod is absent or broken, though its fields are checked", async () => {
  const wanting = (fields: string) => patch("bob:hard", "update", fields, needs("ada:wild", "wants"));
  const sound = wanting('max_alive: 9, source: Rules(["wild:spawn/boar"])');
  expect((await loadData([sound, wild()])).spawners[0].maxAlive).toBe(9);
  expect(await loadData([sound])).toMatchObject({ codes: [], order: ["bob:hard"] });
  expect((await loadData([sound, wild({}, "cy")])).spawners[0].maxAlive).toBe(4);
  const broken = wild({ [`${RULES}/boar.ron`]: rule({ weight: "0" }) });
  expect(await loadData([sound, broken])).toMatchObject({ codes: ["bad-value"], order: ["bob:hard"] });
  expect((await loadData([wanting("max_alve: 9")])).codes).toEqual(["unknown-key"]);
  expect((await loadData([user(needs("ada:wild", "wants"))])).said[0]).toMatch(/from \[wants\] to \[needs\]/);
});

test.each([
  ["ron-syntax", "("],
  ["bad-value", rule({ weight: "0" })],
])("a mod with a %s takes with it those that use it, each with one reason", async (code, text) => {
  const { places, order } = await loadData([
    wild({ [`${RULES}/boar.ron`]: text }),
    user(),
    dataMod("zoe:tour", { [`${SPAWNERS}/a.update.ron`]: '(id: "park:a", max_alive: 1)' }),
    patch("zoe:zoo", "update", "max_alive: 1", needs("ada:wild")),
  ]);
  expect(places.map((place) => place.replace(/:.*/, ""))).toEqual([
    `${code} ada/wild/data/spawn_rules/boar.ron`,
    "broken-dependency zoe/park/data/spawners/a.ron",
    "broken-dependency zoe/tour/data/spawners/a.update.ron",
    "broken-dependency zoe/zoo/mod.toml",
  ]);
  expect(order).toEqual([]);
});

test("a gamemode with faulty data is replaced like any broken one, and its fault is told once", async () => {
  const { codes, content } = await loadData([patch("ada:game", "update", "", GAMEMODE)]);
  expect([codes, content.gamemode]).toEqual([["unknown-mod"], "modyard:freeroam"]);
});

test("explain names the mod to enable, when the key's own is switched off", async () => {
  const request = { workshop: workshopWith(wild()), config: { session: { exclude: ["ada:wild"] } }, key: "wild:glade" };
  expect((await explainKey(request, createLoader())).diagnostics).toMatchObject([
    { code: "unknown-entry", hint: "ada:wild is not enabled (excluded in server.toml): name it in --mods" },
  ]);
});

test("a patch in the folder of another kind is told where it belongs", async () => {
  const stray = dataMod("bob:hard", { [`${SPAWNERS}/a.update.ron`]: '(id: "wild:spawn/boar")' });
  expect((await loadData([wild(), stray])).said).toEqual([
    'ada:wild declares no spawner "spawn/boar"; that is a spawn rule, which is declared and patched in data/spawn_rules',
  ]);
});
