import { expect, test } from "vitest";
import { explainKey } from "../../host/load/explain-job.ts";
import { validateMods } from "../../host/load/sharing/validate-mods.ts";
import { readTypings } from "../../host/load/typings/read-typings.ts";
import { createLoader } from "../../host/load/workshop/load-workshop.ts";
import { RULES, rule, SPAWNERS, spawner } from "../features/spawners/data/support.ts";
import { gridGlb, Model } from "../support/glb.ts";
import { archetype, loadMods } from "../support/loading.ts";
import { mod, workshopWith } from "../support/workshop.ts";
import { addOn, extend, game, LAWN, modelOf, needs, patch, settings, wants, ZOMBIE } from "./support.ts";

const MODEL = 'scene = "zombie.glb"';
const BALL = 'shape = { kind = "sphere", radius = 0.5 }';
const red = 'material = { color = "#a22" }';

async function load(mods, request = {}) {
  const loaded = await loadMods(mods, request);
  const archetypes = loaded.content?.archetypes ?? [];
  const find = (id: string) => archetypes.find(({ name }) => name.endsWith(`/archetype/${id}`));
  const partsOf = (id: string) => loaded.content.scenes[find(id).form.scene].scene.nodes.map(({ name }) => name);
  const said = loaded.diagnostics.map(({ message, hint }) => `${message}; ${hint}`);
  return { ...loaded, archetypes, find, partsOf, said };
}

test("an archetype takes its base's keys with their patches, then its own, then its own patches", async () => {
  const runner = "bob:fast/archetype/runner";
  const { codes, find, archetypes } = await load([
    game("friction = 1\nrestitution = 0.5"),
    addOn("bob:fast", extend("sprinter", "runner") + extend("runner", ZOMBIE, "friction = 3\nvisible = false")),
    addOn("cy:red", patch(`${red}\nfriction = 2`)),
    mod("a:seen", needs("bob:fast") + patch("visible = true", runner)),
  ]);
  expect(codes).toEqual([]);
  expect(find("zombie")).toMatchObject({ mod: "ada:game", friction: 2, form: { color: 0xaa2222ff } });
  const inherited = { mod: "bob:fast", friction: 3, restitution: 0.5, visible: true, form: find("zombie").form };
  expect([find("runner"), find("sprinter")]).toMatchObject([inherited, inherited]);
  expect(find("sprinter").bases.map((index) => archetypes[index].name)).toEqual([runner, ZOMBIE]);
});

test("a later scene or shape replaces the earlier form, and a path starts in the mod that wrote it", async () => {
  const skin = (...parts: string[]) => addOn("bob:skin", patch(MODEL), { "zombie.glb": modelOf(...parts) });
  const modelled = await load([game(`${red}\nsolid = false`), skin("hat"), addOn("cy:more", extend("runner"))]);
  expect([modelled.codes, modelled.partsOf("runner")]).toEqual([[], ["hat"]]);
  expect(modelled.find("zombie").form).toEqual({ kind: "scene", scene: expect.any(Number), collider: "hull" });
  expect(modelled.modOf("bob:skin").files.map(({ path }) => path)).toEqual(["mod.toml", "zombie.glb"]);

  const other = await load([game(`${red}\nsolid = false`), skin("cap")]);
  expect(other.modOf("bob:skin").hash).not.toBe(modelled.modOf("bob:skin").hash);
  expect(other.modOf("ada:game").hash).toBe(modelled.modOf("ada:game").hash);

  const shaped = await load([game(`${MODEL}\ncollider = "box"`), addOn("bob:ball", extend("ball", ZOMBIE, BALL))]);
  expect([shaped.codes, shaped.find("ball").form]).toMatchObject([
    ["missing-parts"],
    { kind: "shape", shape: { radius: 0.5 } },
  ]);
});

test("a material tints a model, whose default collider follows the patched body", async () => {
  const { codes, find } = await load([game(MODEL), addOn("bob:red", patch(`${red}\nbody = "dynamic"`))]);
  expect([codes, find("zombie").form]).toMatchObject([[], { kind: "scene", color: 0xaa2222ff, collider: "hull" }]);
});

test.each([
  ["[[patches.archetype]]\nsolid = false", "missing-key", 'add target = "'],
  [patch("", "ada:game/archetype/zombi"), "unknown-name", `did you mean "${ZOMBIE}"`],
  [patch("", "zombie"), "unknown-name", `did you mean "${ZOMBIE}"?`],
  [patch("", "ada:game/zombie"), "bad-name", `write "${ZOMBIE}"`],
  [patch("", "zoe:zoo/archetype/ape"), "unneeded-mod", "below [needs] or [wants]"],
  [patch('id = "ghoul"'), "unknown-key", '"target"'],
  [patch('extends = "ghoul"'), "unknown-key", "[[declares.archetype]]"],
  [patch("friction = -1"), "bad-value", "from 0 to 100"],
  [patch('scene = "zombie.glb"'), "missing-file", "zombie.glb"],
  [patch("friction = 1").repeat(9), "mod-too-large", "merge them"],
  [extend("a", "ada:game/archetype/ghoul"), "unknown-name", `it has "${ZOMBIE}"`],
  [extend("a", "a"), "extends-cycle", "bob:bad/archetype/a -> bob:bad/archetype/a;"],
  [extend("c", "a") + extend("a", "b") + extend("b", "a"), "extends-cycle", "/a -> bob:bad/archetype/b -> bob:bad/"],
  [settings("dey = 20"), "unknown-key", 'did you mean "day"?'],
  [settings("day = 5"), "bad-value", "at least 10"],
  [settings("day = [20]"), "bad-value", "one plain value"],
  ['[patches.settings."zoe:zoo"]\napes = 1', "unneeded-mod", "below [needs] or [wants]"],
  ['[settings."ada:game"]\nday = 20', "bad-name", '[patches.settings."ada:game"]'],
])("the fault in %j is one %s error, which leaves out only its own mod", async (manifest, code, words) => {
  const { places, said, order, find } = await load([game(), addOn("bob:bad", `${manifest}\n${patch(red)}`)]);
  expect(places.slice(0, code === "mod-too-large" ? 1 : undefined)).toEqual([
    expect.stringMatching(`^${code} bob/bad/mod.toml:`),
  ]);
  expect(said[0]).toContain(words);
  expect([order, find("zombie").form.color]).toEqual([["ada:game"], 0xa0a0a0ff]);
});

test("a circle through two mods is reported in each, and a chain may be 16 long", async () => {
  const side = (id: string, other: string) => mod(id, wants(other) + extend("x", `${other}/archetype/x`));
  const { places } = await load([side("a:a", "b:b"), side("b:b", "a:a")]);
  expect(places).toEqual(["extends-cycle a/a/mod.toml:7:11", "extends-cycle b/b/mod.toml:7:11"]);
  const chain = (length: number) =>
    mod("a:a", archetype("x0") + Array.from({ length }, (_, at) => extend(`x${at + 1}`, `x${at}`)).join(""));
  expect([(await load([chain(16)])).codes, (await load([chain(500)])).codes]).toEqual([[], ["extends-too-deep"]]);
});

test("while a wanted mod is absent or broken, all that rests on it is left out quietly", async () => {
  const manifest = [wants("ada:game"), archetype("own"), extend("runner"), extend("sprinter", "runner")];
  const wild = mod("bob:wild", [...manifest, patch(red), settings("day = 20")].join(""), undefined, {
    "data/spawn_categories/a.ron": 'SpawnCategory(id: "wild:beast")',
    [`${RULES}/a.ron`]: `[${rule({ archetype: '"runner"' })}, ${rule({ id: '"wild:own"', archetype: '"own"' })}]`,
    [`${RULES}/a.update.ron`]: '(id: "wild:own", archetype: "sprinter")',
    [`${SPAWNERS}/a.ron`]: `[${spawner()}, ${spawner({ id: '"wild:b"', source: 'Rules(["wild:spawn/boar", "wild:own"])' })}]`,
  });
  const onTop = mod("cy:top", needs("bob:wild") + patch(red, "bob:wild/archetype/runner"));
  const alone = await load([wild, onTop]);
  expect([alone.codes, alone.order]).toEqual([[], ["bob:wild", "cy:top"]]);
  expect([alone.find("runner"), alone.find("sprinter")]).toEqual([undefined, undefined]);
  expect(alone.content.population).toMatchObject({
    rules: [{ archetype: "bob:wild/archetype/own" }],
    spawners: [{ id: "wild:b", rules: [0] }],
  });
  expect(await load([wild, game("mass = 0")])).toMatchObject({ codes: ["bad-value"], order: ["bob:wild"] });
  expect((await load([wild, game()])).content.population.spawners).toHaveLength(2);
});

test("a map that places an archetype whose base is only wanted gets a warning", async () => {
  const map = JSON.stringify({ ...LAWN, props: { a: { kind: "runner", position: [0, 0] } } });
  const { codes } = await load([
    game(),
    mod("bob:town", wants("ada:game") + extend("runner"), undefined, { "maps/town.json": map }),
  ]);
  expect(codes).toEqual(["unneeded-mod"]);
});

test("two patches that set one key differently get a warning that names both, and the later counts", async () => {
  const health = "ada:game/component/health";
  const one = `${red}\nfriction = 1\n${BALL}\ncomponents = { "${health}" = { max = 1, now = 1 }, own = { a = 1 } }`;
  const two = `friction = 1\nmaterial = { color = "#00f" }\ncomponents = { "${health}" = { max = 2 }, own = { a = 2 } }`;
  const component = (id: string) => `[[declares.component]]\nid = "${id}"\nfields = { a = 0, max = 0, now = 0 }\n`;
  const target = game(component("health"));
  const first = addOn("bob:one", patch(one) + settings("day = 20") + component("own"));
  const second = (more = "") => addOn("cy:two", more + patch(two) + settings("day = 30") + component("own"));
  const { said, find, modOf } = await load([target, first, second(), addOn("dee:more", extend("runner"))]);
  expect(said.filter((text) => text.includes("overrides")).map((text) => text.replace(/ at .*?toml|;.*/g, ""))).toEqual(
    [
      `cy:two sets material.color of ${ZOMBIE}, and overrides the value that bob:one sets:7`,
      `cy:two sets ${health}.max of ${ZOMBIE}, and overrides the value that bob:one sets:10`,
      "cy:two sets day of ada:game, and overrides the value that bob:one sets:12",
    ],
  );
  expect([find("zombie").form.color, modOf("ada:game").settings]).toEqual([0x0000ffff, { day: 30 }]);
  expect((await load([target, first, second(wants("bob:one"))])).codes).not.toContain("patch-conflict");
});

test("models clash by their bytes, and with a shape", async () => {
  const skin = (id: string, part: string) => addOn(id, patch(MODEL), { "zombie.glb": modelOf(part) });
  const codesOf = async (other) => (await load([game(), skin("bob:a", "hat"), other])).codes;
  expect(await codesOf(skin("cy:b", "hat"))).toEqual([]);
  expect(await codesOf(skin("cy:b", "cap"))).toEqual(["patch-conflict"]);
  expect(await codesOf(addOn("cy:b", patch(BALL)))).toEqual(["patch-conflict"]);
});

test("server.toml outranks settings patches, and settles their conflict", async () => {
  const mods = [game(), addOn("bob:one", settings("day = 20")), addOn("cy:two", settings("day = 30"))];
  const { codes, modOf } = await load(mods, { config: { settings: { "ada:game": { day: 40 } } } });
  expect([codes, modOf("ada:game").settings]).toEqual([[], { day: 40 }]);
});

test.each([
  ["visible = false", patch("contact = true"), "invisible-wall bob/odd/mod.toml:7:1"],
  ['replication = "static"', extend("a", ZOMBIE, 'body = "dynamic"'), "static-body bob/odd/mod.toml:8:1"],
  ["", patch('collider = "box"') + extend("a"), "no-effect bob/odd/mod.toml:7:1"],
  ["", patch("interact = true"), "missing-hook bob/odd/mod.toml:7:1"],
  ["", patch('scene = "fine.glb"'), "fine-mesh bob/odd/mod.toml:7:1"],
  ["mass = 2", patch(red) + extend("a"), "no-effect ada/game/mod.toml:6:1"],
  ['body = "dynamic"', patch("mass = 2") + extend("a", ZOMBIE, "mass = 3"), undefined],
])("over %j, %j has the warning %s", async (lines, manifest, place) => {
  const files = manifest.includes("fine.glb") ? { "fine.glb": gridGlb(101, 2) } : {};
  expect((await load([game(lines), addOn("bob:odd", manifest, files)])).places).toEqual(place ? [place] : []);
});

test("a patch's model that lacks parts or animations gets a warning that lists them", async () => {
  const model = new Model();
  model.json.scene = model.add("scenes", { nodes: ["head", "arm"].map((name) => model.add("nodes", { name })) });
  const samplers = [{ input: model.accessor("SCALAR", [0, 1]), output: model.accessor("VEC3", [0, 0, 0, 0, 1, 0]) }];
  const channels = [{ sampler: 0, target: { node: 0, path: "translation" } }];
  model.add("animations", { name: "walk", samplers, channels });
  const { codes, said } = await load([
    game(MODEL, undefined, { "zombie.glb": model.glb() }),
    addOn("bob:skin", patch(MODEL), { "zombie.glb": modelOf("hat", "head") }),
  ]);
  expect(codes).toEqual(["missing-parts"]);
  expect(said[0]).toContain(`lacks the part "arm", and the animation "walk", which ${ZOMBIE} has`);
});

test.each([
  ["", 'body = "dynamic"', true],
  ["", "contact = true", true],
  ["", 'replication = "high-frequency"', true],
  ["solid = false", "solid = true", true],
  ["", MODEL, true],
  [`${MODEL}\ncollider = "box"`, 'collider = "hull"', true],
  ["", 'shape = { kind = "box", size = [40, 1, 40] }', true],
  ["", `${BALL}\n${red}\nfriction = 9\nreplication = "static"`, false],
  [MODEL, MODEL, false],
  [MODEL, BALL, false],
  ["solid = false", MODEL, false],
  ['body = "dynamic"', 'body = "dynamic"', false],
])("over %j, the patch %j makes its mod the payer: %s", async (lines, patched, pays) => {
  const { find } = await load([game(lines), addOn("bob:b", patch(patched), { "zombie.glb": modelOf("arm", "head") })]);
  expect(find("zombie").payer).toBe(pays ? "bob:b" : undefined);
});

test("the payer is the last mod whose costly change lasts, also for what extends the archetype", async () => {
  const heavy = addOn("bob:heavy", patch('body = "dynamic"'));
  const more = addOn("dee:more", extend("runner") + extend("statue", ZOMBIE, 'body = "scripted"'));
  const payersWith = async (lines: string) => {
    const { find } = await load([game(), heavy, addOn("cy:last", patch(lines)), more]);
    return ["zombie", "runner", "statue"].map((id) => find(id).payer);
  };
  expect(await payersWith(`${red}\nbody = "dynamic"`)).toEqual(["bob:heavy", "bob:heavy", undefined]);
  expect(await payersWith("contact = true")).toEqual(["cy:last", "cy:last", "cy:last"]);
  expect(await payersWith('body = "scripted"')).toEqual([undefined, undefined, undefined]);
});

test("explain shows which file set each key, and takes any short name that is unambiguous", async () => {
  const workshop = workshopWith(
    game(`${red}\nfriction = 1`),
    addOn("bob:hard", patch("friction = 2") + settings("day = 20") + extend("runner", ZOMBIE, MODEL), {
      "zombie.glb": modelOf("hat"),
    }),
    mod("cy:other", archetype("zombie")),
    { "server.toml": '[settings."ada:game"]\nday = 30' },
  );
  const explain = (key: string) => explainKey({ workshop, key }, createLoader());
  const [{ fields }] = (await explain("runner")).entries;
  expect(Object.fromEntries(fields.map((field) => [field.name, field]))).toMatchObject({
    extends: { value: ZOMBIE },
    scene: { text: '"zombie.glb"', replaces: [{ text: 'material.color = "#a22"' }, { mod: "ada:game" }] },
    collider: { value: "mesh", setBy: null },
    friction: { value: 2, setBy: { mod: "bob:hard", line: 7 }, replaces: [{ mod: "ada:game", text: "1" }] },
  });
  expect((await explain("ada:game/setting/day")).entries[0].fields).toMatchObject([
    { value: 30, setBy: { mod: "", line: 2 }, replaces: [{ mod: "bob:hard" }, { mod: "ada:game", text: "600" }] },
  ]);
  for (const key of ["game:zombie", "ada:game/zombie", "game/archetype/zombie"])
    expect((await explain(key)).entries).toMatchObject([{ kind: "archetype", key: ZOMBIE }]);
  expect((await explain("ada:game/settings/day")).entries).toMatchObject([{ kind: "setting" }]);
  expect((await explain("zombie")).diagnostics).toMatchObject([
    { code: "ambiguous-key", hint: `give "${ZOMBIE}" or "cy:other/archetype/zombie"` },
  ]);
  expect((await explain("runer")).diagnostics[0].hint).toContain('"bob:hard/archetype/runner"');
});

test("an extending archetype's types have its base's parts, through any number of mods", async () => {
  const workshop = workshopWith(
    game(MODEL),
    addOn("bob:fast", extend("runner")),
    mod(
      "cy:top",
      needs("bob:fast") +
        wants("zoe:zoo") +
        extend("sprinter", "bob:fast/archetype/runner") +
        extend("ape", "zoe:zoo/archetype/ape"),
    ),
  );
  const { typings } = await readTypings({ workshop, mods: ["cy:top"], onlyScripted: false }, createLoader());
  expect(typings[0].declarations).toContain('"sprinter": { parts: "head" | "arm"; animations: never };');
  expect(typings[0].declarations).toContain('"ape": { parts: string; animations: string };');
});

test("pack and install find a patch's faults, as far as the installed mods show them", async () => {
  const faulty = mod("bob:bad", wants("ada:game") + extend("a", "a") + patch("", `${ZOMBIE}s`) + settings("day = 1"));
  const codesIn = async (...mods) => {
    const { diagnostics } = await validateMods({ workshop: workshopWith(...mods), mods: ["bob:bad"] }, createLoader());
    return diagnostics.map(({ code }) => code).sort();
  };
  expect(await codesIn(faulty)).toEqual(["extends-cycle"]);
  expect(await codesIn(faulty, game())).toEqual(["bad-value", "extends-cycle", "unknown-name"]);
});
