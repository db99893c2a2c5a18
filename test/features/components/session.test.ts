import { expect, test } from "vitest";
import { labMod, labOf } from "../../support/lab.ts";
import { takeLogs } from "../../support/session.ts";
import { component, GAME, HEALTH, NEEDS_GAME, SECRET, ZOMBIE } from "./support.ts";

const LAST_WORDS = `
  export function on_despawn({ entity }) { console.log("despawned", entity.get("health")?.current); }
  export function on_leave({ player }) {
    console.log("left", player.get("health")?.current);
    player.set("secret", { code: 9 });
  }`;
const NAMES = `const H = "${HEALTH}", S = "${SECRET}", Z = "${ZOMBIE}";
  Object.assign(globalThis, { H, S, Z, ids: (query) => Entity.find(query).map((entity) => entity.id).join("") });`;

async function open(options = {}) {
  const addOn = `${NEEDS_GAME}[wants]\n"c:absent" = "*"\n${component("armour", "points = 1")}`;
  const mods = [labMod("a:game", GAME, NAMES + LAST_WORDS), labMod("b:add", addOn, NAMES), labMod("c:far", "", NAMES)];
  const lab = await labOf(mods, options);
  const [game, add, far] = ["game", "add", "far"].map((name) => (code: string) => lab.run(code, name));
  const errorOf = (run, code) => run(`try { ${code} } catch (error) { return error.message }`);
  return { ...lab, game, add, far, errorOf };
}

test("mods read and write components of entities and players, within what the declaring mod allows", async () => {
  const { session, director, game, add, far, errorOf, heard } = await open();
  await game(`kept.z = Entity.spawn("zombie").setId("z"); kept.r = Entity.spawn("rock").setId("r")`);
  expect(await game(`return [kept.z.get("health"), kept.z.get(H), kept.r.get(H) ?? 0, player.get(H) ?? 0]`)).toEqual([
    ...Array(2).fill({ current: 50, max: 50 }),
    ...[0, 0],
  ]);

  const copies =
    `const items = [[1]]; kept.r.set("bag", { items }); items[0].push(2); kept.r.get("bag").items[0].push(3);
    kept.r.get("bag").counts.gold++; return kept.r.get("bag")`.replace("\n", "");
  expect(await game(copies), "copies go in and out").toEqual({
    label: "",
    open: false,
    items: [[1]],
    counts: { gold: 0 },
  });

  await add(`const [z] = Entity.find(Z); z.set(H, { current: 20 }); z.set("armour"); player.set(H, { max: 5 })`);
  expect(await game("kept.z.set(H, { max: 60 }); return [kept.z.get(H), player.get(H)]")).toEqual([
    { current: 20, max: 60 },
    { current: 100, max: 5 },
  ]);
  expect(await add(`const [z] = Entity.find(Z); return [z.get(H), z.get("armour")]`)).toEqual([
    { current: 20, max: 60 },
    { points: 1 },
  ]);
  expect(
    await game("kept.z.remove(H); const gone = !kept.z.get(H); kept.z.set(H); return [gone, kept.z.get(H)]"),
  ).toEqual([true, { current: 50, max: 50 }]);
  const ensure = (current) => `Entity.ensure("e", "rock", { components: { health: { current: ${current} } } })`;
  expect(await game(`${ensure(1)}; return ${ensure(2)}.get(H).current`), "ensure sets them once").toBe(1);

  const absent = '"c:absent/component/x"';
  expect(await add(`return [player.get(${absent}) ?? 0, Entity.find({ with: ${absent} })]`)).toEqual([0, []]);
  for (const [run, code, message] of [
    [add, `player.set(${absent}, {})`, /its mod is absent; check mods.has/],
    [add, "player.set(S, { code: 1 })", /only a:game may write .*write = "dependents"/],
    [add, "player.remove(S)", /only a:game may write/],
    [add, 'player.get("health")', /did you mean "a:game\/component\/health"/],
    [far, "player.get(H)", /add "a:game" to \[needs] or \[wants]/],
    [game, 'Entity.find({ with: "helth" })', /no component "helth"; did you mean "health"/],
    [game, "kept.z.set(H, { curent: 1 })", /no field "curent"; it has current, max/],
    [
      game,
      'kept.z.set(H, { max: 1, current: "1" })',
      /current of .* must be a finite number, like its default, not "1"/,
    ],
    [game, "kept.z.set(H, { max: NaN })", /must be a finite number/],
    [game, "kept.z.set(H, 5)", /must be an object such as { current/],
    [game, 'kept.z.set("bag", { items: [player] })', /JSON cannot hold/],
    [game, 'kept.z.set("bag", { label: "x".repeat(17000) })', /over its limit of 16 KB/],
    [game, "kept.z.remove()", /an entity is removed with despawn\(\)/],
  ])
    expect(await errorOf(run, code), code).toMatch(message);
  expect(await session.getComponent("z", "health"), "a write that throws changes nothing").toEqual({
    current: 50,
    max: 50,
  });

  await session.setComponent("z", HEALTH, { current: 7 });
  await session.setComponent(director, "health", null);
  await session.setComponent(
    (await session.entities()).find(({ id }) => id === "r"),
    "secret",
  );
  expect(await game("return [kept.z.get(H).current, player.get(H) ?? 0, kept.r.get(S)]")).toEqual([7, 0, { code: 7 }]);
  await expect(session.setComponent("z", "health", { max: "" })).rejects.toThrow("must be a finite number");
  await expect(session.getComponent("y", "health")).rejects.toThrow('No entity has the id "y"');
  await expect(session.getComponent("z", "mana")).rejects.toThrow('no component "mana"');

  await add("const z = Entity.spawn(Z); z.set(H, { current: 3 }); z.lifetime = 0");
  await game("kept.z.lifetime = 0.1");
  await add("Entity.find(Z).at(0).set(H, { current: 4 })");
  await session.step(6);
  expect(await heard()).toEqual(["despawned 3", "despawned 4"]);
  expect(await game("return kept.z.get(H).current"), "what was last read stays").toBe(4);
  expect(await errorOf(game, "kept.z.set(H)")).toMatch(/has been despawned/);

  const ada = await session.join("ada");
  await session.setComponent(ada, "health", { current: 8 });
  await ada.leave();
  expect(takeLogs(session)).toEqual(["left 8"]);
  const back = await session.join("ada");
  expect([await session.getComponent(back, "health"), await session.getComponent(back, "secret")]).toEqual([
    { current: 8, max: 100 },
    { code: 9 },
  ]);
});

test("find({ with }) sees the call's own changes, and combines with the other filters", async () => {
  const { game, add, session } = await open();
  await game(`for (const id of "abcd") Entity.spawn(id < "c" ? Z : "rock", { position: [0, 0, 0] }).setId(id)`);
  await add(`Entity.spawn(Z, { position: [9, 0, 0] })`);
  await game(`Entity.find(Z)[2].setId("x")`);
  const changes = `Entity.byId("a").remove(H); Entity.byId("c").set(H); Entity.spawn(Z).setId("e"); Entity.spawn(Z).despawn();`;
  expect(await game(`const before = ids({ with: H }); ${changes} return [before, ids({ with: H })]`)).toEqual([
    "abx",
    "bcxe",
  ]);
  const filters = `[{}, { archetype: Z }, { archetype: "rock" }, { near: [9, 0, 0], within: 1 }, { idPrefix: "a" }, { idPrefix: "c" }]`;
  expect(
    await game(`Entity.byId("b").position = [9, 0, 0]; return ${filters}.map((more) => ids({ with: H, ...more }))`),
  ).toEqual([...["bcxe", "bxe", "c", "bx", "", "c"]]);
  expect(await add(`Entity.find({ with: H })[0].remove(H); return Entity.find({ with: H }).length`)).toBe(3);
  expect(await game(`Entity.byId("x").despawn(); return ids({ with: H })`)).toBe("ce");
  expect(takeLogs(session)).toEqual([]);
});

test("what a mod writes counts against its own limit, and never against that of the component's mod", async () => {
  const { game, add, errorOf, session } = await open({ config: { limits: { total_data_kb: 8 } } });
  await game("for (let n = 0; n < 200; n++) Entity.spawn(Z)");
  const fill = 'for (const z of Entity.find(Z)) z.set("a:game/component/bag", { label: "x".repeat(64) })';
  expect(await errorOf(add, fill)).toMatch(/limit of 8 KB.*total_data_kb/);
  expect(await add('return Entity.find({ with: "a:game/component/bag" }).length')).toBe(64);
  expect(
    await errorOf(game, 'for (const z of Entity.find({ with: "bag" })) z.set("bag", { open: true, items: [1] })'),
  ).toBe(undefined);

  await game("for (const z of Entity.find(Z).slice(1)) z.despawn()");
  const long = 'set("a:game/component/bag", { label: "x".repeat(200) })';
  expect(await errorOf(add, `Entity.find(Z)[0].${long}`)).toMatch(/counts 100 times past 64 characters/);
  expect(await errorOf(add, `player.${long}`)).toBe(undefined);
  expect(await errorOf(game, `Entity.find(Z)[0].${long}`)).toBe(undefined);
  expect(takeLogs(session)).toEqual([]);
});
