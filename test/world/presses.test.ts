import { expect, test } from "vitest";
import { glbOf } from "../support/glb.ts";
import { LOG_PRESSES, LOG_TOUCHES, labMod, labOf, near } from "../support/lab.ts";
import { box } from "../support/session.ts";

const ARCHETYPES = [
  box("button", [0.4, 0.4, 0.4], "interact = true"),
  box("zone", [4, 4, 4], "contact = true", "solid = false"),
  box("solid-zone", [1, 4, 1], "contact = true"),
  box("wall", [3, 4, 0.1]),
  box("glass", [3, 4, 0.1], "visible = false"),
  box("coin", [0.4, 0.4, 0.1], "interact = true", "solid = false"),
  '[[declares.archetype]]\nid = "panel"\nscene = "panel.glb"\ninteract = true',
].join("\n");
const PANEL = glbOf([
  { name: "left", position: [-1, 0, 0], children: [{ name: "key", box: [0.4, 0.4, 0.1] }] },
  { name: "right", position: [1, 0, 0], children: [{ name: "key", box: [0.4, 0.4, 0.1] }] },
  { children: [{ name: "lever", box: [0.4, 0.4, 0.1] }] },
]);
const AHEAD = [0, 1.6, 2] as const;

test("a press reaches the first solid within 3 m, if that asks for presses", async () => {
  const { session, run, heard } = await labOf(labMod("test:lab", ARCHETYPES, LOG_PRESSES, { "panel.glb": PANEL }));
  const ada = await session.join("ada");
  const pressWith = async (code: string, at: readonly number[] = AHEAD) => {
    await run(`kept.extra?.despawn(); kept.extra = ${code}`);
    await ada.use(at);
    return heard();
  };
  const between = (archetype: string) => `Entity.spawn("${archetype}", { position: [0, 1.6, 1] })`;

  expect(await pressWith('Entity.spawn("button", { position: [0, 1.6, 2] })'), "unnamed").toEqual(['pressed ""']);
  await run('Entity.ensure("go", "button", { position: [0, 1.6, 2] })');
  expect(await pressWith("undefined"), "named").toEqual(['pressed "go"']);
  expect(await pressWith("undefined", [1, 1.6, 2]), "aimed beside it").toEqual([]);
  expect(await pressWith('Entity.spawn("zone", { position: [0, 2, 2.5] })'), "inside a zone").toEqual(['pressed "go"']);
  expect(await pressWith(between("wall")), "behind a wall").toEqual([]);
  expect(await pressWith(between("glass")), "behind an invisible wall").toEqual([]);
  expect(await pressWith(between("solid-zone")), "behind a solid zone").toEqual([]);
  expect(await pressWith(`${between("coin")}.setId("coin")`), "behind a pick-up").toEqual(['pressed "go"']);

  await run('Entity.byId("go").position = [0, 1.6, 3.15]');
  expect(await pressWith("undefined"), "just within reach").toEqual(['pressed "go"']);
  await run('Entity.byId("go").position = [0, 1.6, 3.25]');
  expect(await pressWith("undefined"), "just out of reach").toEqual([]);

  expect(await pressWith(`${between("coin")}.setId("coin")`), "a pick-up alone").toEqual(['pressed "coin"']);
  await run('kept.wall = Entity.spawn("wall", { position: [0, 1.6, 2] })');
  expect(await pressWith(`${between("coin")}.setId("coin")`), "a pick-up before a wall").toEqual(['pressed "coin"']);
  expect(await pressWith('Entity.spawn("coin", { position: [0, 1.6, 2.5] })'), "a pick-up behind a wall").toEqual([]);

  await run("kept.wall.despawn()");
  const panel = 'Entity.spawn("panel", { position: [0, 1.6, 2] })';
  expect(await pressWith(panel), "a part with a unique name").toEqual(['pressed "" lever']);
  expect(await pressWith(panel, [1, 1.6, 2]), "a part whose name is shared").toEqual(['pressed "" right/key']);
});

test("a press tells where it landed, and counts once in 100 ms", async () => {
  const hook =
    "export function on_interact({ point, distance, player }) { (state.presses ??= []).push({ point, distance, by: player.name }) }";
  const { session, run } = await labOf(labMod("test:lab", ARCHETYPES, hook, { "panel.glb": PANEL }));
  const ada = await session.join("ada");
  await run('Entity.spawn("button", { position: [0, 1.6, 2] })');
  await ada.use(AHEAD);
  expect(await run("return state.presses")).toEqual([
    { point: near([0, 1.6, 1.8]), distance: expect.closeTo(1.8), by: "ada" },
  ]);

  await session.step(10);
  await Promise.all([ada.use(AHEAD), ada.use(AHEAD), ada.use(AHEAD)]);
  expect(await run("return state.presses.length")).toBe(2);
});

test("a mod spawns another's archetype by its full name, and each hears of it under its own id", async () => {
  const pad = box("pad", [1, 1, 1], "interact = true", "contact = true");
  const naming = 'export function on_spawn({ entity, by }) { entity.setId("from " + by) }';
  const { session, run, heard } = await labOf([
    labMod("test:maker", pad, LOG_PRESSES + LOG_TOUCHES + naming),
    labMod("test:lab", '[needs]\n"test:maker" = "^1"', LOG_PRESSES + LOG_TOUCHES),
    labMod("test:stranger", "", LOG_PRESSES + LOG_TOUCHES),
  ]);
  const ada = await session.join("ada");
  await run('Entity.spawn("test:maker/archetype/pad", { position: [0, 0.5, 2] }).setId("mine")');
  await ada.use([0, 0.5, 2]);
  await ada.walkTo([0, 0, 2]);
  await session.step(2);

  expect(session.logs.splice(0).map(({ mod, message }) => `${mod} ${message.trim()}`)).toEqual([
    'test:maker pressed "from test:lab"',
    'test:lab pressed "mine"',
    "test:maker started from test:lab ada",
    "test:lab started mine ada",
  ]);
  expect(await session.entities()).toContainEqual({
    archetype: "test:maker/archetype/pad",
    id: "mine",
    position: [0, 0.5, 2],
  });

  await run('Entity.spawn("test:maker/archetype/pad")', "stranger");
  expect(await heard()).toEqual([expect.stringContaining('add "test:maker" to [needs] or [wants]')]);
});
