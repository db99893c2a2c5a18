import { expect, test } from "vitest";
import { labMod, labOf, near } from "../support/lab.ts";
import { box } from "../support/session.ts";

const THINGS = box("crate", [1, 1, 1], "solid = false") + box("lamp", [1, 1, 1], "solid = false", "visible = false");

test("an entity reads back what was written, in the same call, in later ones, and on a peer", async () => {
  const { session, run, heard } = await labOf(labMod("test:lab", THINGS));
  const ada = await session.join("ada");
  const READ =
    "const e = kept.e; return [e.position, e.yaw, e.scale, e.visible, e.color, e.label, e.id, e.archetype, e.alive]";
  expect(await run(`kept.e = Entity.spawn("lamp"); ${READ}`)).toEqual([
    [0, 0, 0],
    0,
    [1, 1, 1],
    false,
    null,
    "",
    "",
    "test:lab/archetype/lamp",
    true,
  ]);

  const written = [
    [0.1, 2, -3],
    expect.closeTo(1),
    [2, 2, 2],
    true,
    "#ffaa00",
    "hi",
    "x",
    "test:lab/archetype/lamp",
    true,
  ];
  expect(
    await run(
      `Object.assign(kept.e.setId("x"), { position: [0.1, 2, -3], yaw: 1, scale: 2, visible: true, color: "#FA0", label: "hi" }); ${READ}`,
    ),
  ).toEqual(written);
  expect(await run(READ)).toEqual(written);
  expect(ada.entity("x")).toMatchObject({
    position: [0.1, 2, -3],
    rotation: near([0, Math.sin(0.5), 0, Math.cos(0.5)], 4),
    scale: [2, 2, 2],
    visible: true,
    color: "#ffaa00",
    label: "hi",
  });

  expect(await run("kept.e.position[1] = 50; return kept.e.position"), "a vector is a copy").toEqual([0.1, 2, -3]);
  expect(
    await run(
      'return [kept.e.is("lamp"), kept.e.is("test:lab/archetype/lamp"), kept.e.is("crate"), kept.e.is("no:mod/archetype/x")]',
    ),
  ).toEqual([true, true, false, false]);
  expect(await heard()).toEqual([]);
});

test("entities are found by id, by uid, by archetype and by distance", async () => {
  const { run, heard } = await labOf([labMod("test:lab", THINGS), labMod("test:other", '[needs]\n"test:lab" = "*"')]);
  await run(
    'for (const x of [0, 5, 10]) Entity.spawn("crate", { position: [x, 0, 0] }).setId("c" + x); Entity.spawn("lamp").setId("l")',
  );
  await run('Entity.spawn("test:lab/archetype/crate", { position: [6, 0, 0] }).setId("c0")', "other");
  const xs = (query: string) => run(`return Entity.find(${query}).map((e) => e.position[0])`);

  expect(await xs('"crate"')).toEqual([0, 5, 10, 6]);
  expect(await xs('{ archetype: "crate", near: [7, 0, 0], within: 2 }')).toEqual([5, 6]);
  expect(await xs('{ idPrefix: "c" }')).toEqual([0, 5, 10]);
  expect(
    await run(
      'const e = Entity.byId("c0"); return [e.position[0], Entity.byUid(e.uid) === e, Entity.byId("no") ?? null, Entity.byUid(999) ?? null]',
    ),
  ).toEqual([0, true, null, null]);
  expect(await run('return Entity.byId("c0").position[0]', "other"), "each mod has its own ids").toBe(6);

  await run('Entity.byId("l").setId("c5")');
  expect(await heard()).toEqual([expect.stringContaining('the id "c5" already names a test:lab/archetype/crate')]);
});

test("ensure spawns once and then updates, and a despawned entity stays readable", async () => {
  const { session, run, heard } = await labOf(labMod("test:lab", THINGS));
  const own = async () => (await session.entities()).filter(({ archetype }) => archetype.startsWith("test:"));
  const first = await run('return Entity.ensure("a", "crate", { position: [1, 0, 0], data: { n: 1 } }).uid');
  expect(
    await run(
      'const e = Entity.ensure("a", "crate", { position: [2, 0, 0], data: { n: 9 } }); return [e.uid, e.data.n]',
    ),
  ).toEqual([first, 1]);
  expect(await own()).toEqual([{ archetype: "test:lab/archetype/crate", id: "a", position: [2, 0, 0] }]);
  expect(await run('return Entity.ensure("a", "lamp", { position: [3, 0, 0] }).uid')).toBeGreaterThan(first);
  expect(await own()).toEqual([{ archetype: "test:lab/archetype/lamp", id: "a", position: [3, 0, 0] }]);

  const despawn =
    'const e = kept.e = Entity.byId("a"); e.despawn(); e.despawn(); Entity.spawn("crate").despawn(); return [e.alive, e.id, e.position, Entity.byId("a") ?? null]';
  expect(await run(despawn)).toEqual([false, "a", [3, 0, 0], null]);
  expect(await own()).toEqual([]);
  expect(await heard()).toEqual([]);

  await run('kept.other = Entity.spawn("crate"); kept.e.despawn(); kept.e.position = [9, 9, 9]');
  expect(await heard()).toEqual([expect.stringContaining("has been despawned; check alive")]);
  expect(await run("return kept.other.position"), "a stale handle does not reach its row's next entity").toEqual([
    0, 0, 0,
  ]);

  await run('Entity.spawn("crate", { label: "x", colour: "#f00" })');
  await run('Entity.spawn("crate", { label: "x", color: "red" })');
  expect(await heard()).toEqual([
    expect.stringContaining('no key "colour"'),
    expect.stringContaining("a colour must be hex"),
  ]);
  expect(await own(), "a spawn that throws leaves nothing").toHaveLength(1);
});

test("what an archetype's own mod does to another's instance shows to its spawner", async () => {
  const hooks =
    "export function on_despawn({ entity, target, by }) { console.log('gone', target, by, entity.position, entity.data.n) }";
  const { run, heard } = await labOf([
    labMod("test:maker", THINGS, hooks),
    labMod("test:lab", '[needs]\n"test:maker" = "*"', hooks),
  ]);
  await run('kept.e = Entity.spawn("test:maker/archetype/crate", { label: "mine", data: { n: 1 } }).setId("x")');
  await run('const [e] = Entity.find("crate"); e.position = [1, 2, 3]; e.label += "!"; e.data.n = 2', "maker");
  expect(await run("return [kept.e.position, kept.e.label, kept.e.data]")).toEqual([[1, 2, 3], "mine!", { n: 1 }]);

  await run('Entity.find("crate")[0].despawn()', "maker");
  expect(await heard()).toEqual(["gone x test:maker [1, 2, 3] 1"]);
  expect(await run('return [kept.e.alive, Entity.byId("x") ?? null]')).toEqual([false, null]);
});
