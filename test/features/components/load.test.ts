import { expect, test } from "vitest";
import { componentsStep } from "../../../host/features/components/load.ts";
import { checkTypes, TYPE_CHECK_LIMITS } from "../../../host/load/typings/check-types.ts";
import { createLoader, loadWorkshop } from "../../../host/load/workshop/load-workshop.ts";
import { archetype, loadMods } from "../../support/loading.ts";
import { mod, workshopWith } from "../../support/workshop.ts";
import { component, GAME, HEALTH, NEEDS_GAME, SECRET } from "./support.ts";

const said = ({ code, message, hint }) => `${code}: ${message}; ${hint}`;
const numbered = (count, write) => Array.from({ length: count }, (_, index) => write(`n${index}`));

test("each fault in a component or in an archetype's components leaves out only the mod that wrote it", async () => {
  const giving = (components) => NEEDS_GAME + component("own", "x = 1") + archetype("a", `components = ${components}`);
  const cases = {
    [giving("{ onw = {} }")]: /^unknown-name: .* no component "onw"; did you mean "own"/,
    [giving('{ "a:game/component/helth" = {} }')]: /did you mean "a:game\/component\/health"/,
    [giving('{ "c:other/component/x" = {} }')]: /^unneeded-mod: .*\[needs] or \[wants]/,
    [giving(`{ "${HEALTH}" = { curent = 1 } }`)]: /^unknown-field: .* no field "curent"; did you mean "current"/,
    [giving(`{ "${HEALTH}" = { max = "5" } }`)]: /^bad-value: "max" must be a number.*without the quotes/,
    [giving('{ "a:game/component/bag" = { items = {} } }')]: /"items" must be a list/,
    [giving("{ own = 5 }")]: /"own" must be a table/,
    [giving('["own"]')]: /"components" must be a table/,
    [component("c", "when = 2020-01-01")]: /"when" must be a value that JSON can hold, not a date/,
    [component("c", "far = [inf]")]: /"far" must be a value that JSON can hold/,
    [component("c", "__proto__ = 1")]: /^bad-name: "__proto__" is not a field's name/,
    [component("c", `long = "${"x".repeat(1024)}"`)]: /1026 characters as JSON, and the limit is 1024/,
    [component("c", "", 'write = "all"')]: /"write" must be "owner" or "dependents"/,
    [component("c", numbered(65, (name) => `${name} = 0`).join())]: /65 fields, and the limit is 64/,
    [numbered(257, (name) => component(name, "")).join("")]: /257 components, and the limit is 256/,
  };
  const mods = Object.keys(cases).map((manifest, index) => mod(`b:m${index + 10}`, manifest));
  const { diagnostics, places, order } = await loadMods([mod("a:game", GAME), ...mods]);
  expect(diagnostics.map(said)).toEqual(Object.values(cases).map((pattern) => expect.stringMatching(pattern)));
  expect(places[3]).toMatch(/^unknown-field b\/m13\/mod.toml:\d+:46$/);
  expect(order).toEqual(["a:game"]);
});

test("an archetype takes a dependency's component without write, and skips one of a wanted mod that is absent", async () => {
  const components = `components = { "${SECRET}" = { code = 1 }, "c:absent/component/any" = { what = 1 } }`;
  const addOn = mod("b:add", `${NEEDS_GAME}[wants]\n"c:absent" = "*"\n${archetype("safe", components)}`);
  const { codes, content } = await loadMods([mod("a:game", GAME), addOn]);
  expect(codes).toEqual([]);
  expect(content.components.given.get("b:add/archetype/safe")).toEqual({ [SECRET]: { code: 1 } });
});

test("an archetype's tables merge field by field, each with its own mod's names", () => {
  const later = archetype("later", `components = { "${HEALTH}" = { max = 80 }, own = {} }`);
  const root = workshopWith(mod("a:game", GAME), mod("b:add", NEEDS_GAME + component("own", "") + later));
  const mods = createLoader().openWorkshop(root).getAll(["a:game", "b:add"]);
  const tables = mods.map(({ id, manifest }) => ({ mod: id, node: manifest.archetypes[0].node }));
  const load = {
    content: { mods },
    loadable: { enabled: new Map(mods.map((each) => [each.id, each])) },
    archetypeTables: new Map(Object.entries({ both: tables, first: tables.slice(0, 1) })),
  };
  componentsStep.build(load);
  expect(Object.fromEntries(load.content.components.given)).toEqual({
    both: { [HEALTH]: { current: 50, max: 80 }, "b:add/component/own": {} },
    first: { [HEALTH]: { current: 50, max: 50 } },
  });
});

test("check reports a wrong component, field or type in a script, and passes what is right", async () => {
  const cases = {
    'entity.get("armor")': /no component "armor" here; did you mean "armour"/,
    'player.remove("health")': /no component "health" here; did you mean "a:game\/component\/health"/,
    'Entity.find({ with: "armor" })': /no component "armor" here; did you mean "armour"/,
    'player.set("a:game/component/helth", {})': /did you mean "a:game\/component\/health"/,
    'entity.set("armour", { pionts: 1 })': /no key "pionts"; did you mean "points"/,
    'entity.set("armour", { points: "1" })': /type number/,
    [`entity.get("${HEALTH}")?.curent`]: /no "curent"; did you mean "current"/,
    'Entity.spawn("a", { components: { armor: {} } })': /no key "armor"; did you mean "armour"/,
    'entity.set("tag", { any: 1 })': /never|undefined/,
  };
  const right = `
    const total: number = (entity.get("armour")?.points ?? 0) + (player.get("${HEALTH}")?.max ?? 0);
    entity.set("b:add/component/armour", { points: total }); entity.set("tag"); entity.get("c:absent/component/x")?.y;
    entity.get("a:game/component/bag")?.items.push(1);
    player.set("a:game/component/bag", { items: entity.position, counts: { gold: 1 } });
    Entity.find({ with: "tag", archetype: "a" }); Entity.spawn("a", { components: { armour: { points: 1 }, tag: {} } });`;
  const prelude =
    'import { Entity, Player } from "modyard/sdk"; const entity = Entity.spawn("a"), player = Player.all()[0]!;';
  const declared = component("armour", "points = 0") + component("tag", "") + archetype("a");
  const script = [prelude, ...Object.keys(cases), right].join(";\n");
  const addOn = mod("b:add", `${NEEDS_GAME}[wants]\n"c:absent" = "*"\n${declared}`, script);
  const check = async (selected, reader) =>
    [...(await checkTypes(selected, reader, TYPE_CHECK_LIMITS)).values()].flat();
  const { diagnostics } = await loadWorkshop({ workshop: workshopWith(mod("a:game", GAME), addOn) }, { check });
  expect(diagnostics.map((each) => [each.line, each.severity, said(each)])).toEqual(
    Object.values(cases).map((pattern, index) => [index + 2, "error", expect.stringMatching(pattern)]),
  );
});
