import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { labMod, labOf } from "../support/lab.ts";
import { archetype, loadMods } from "../support/loading.ts";
import { takeLogs } from "../support/session.ts";
import { addOn, extend, game, needs, patch, ZOMBIE } from "./support.ts";

const HEALTH = "ada:game/component/health";
const RUNNER = "bob:fast/archetype/runner";
const logging = (who: string) =>
  ["spawn", "despawn", "interact"]
    .map((hook) => `export function on_${hook}({ entity }) { console.log("${who} ${hook}", entity.archetype); }`)
    .join("\n");

test("an archetype that extends another is found as one, and the base's mod hears of it and may change it", async () => {
  const health = '[[declares.component]]\nid = "health"\nfields = { current = 1, max = 1, armour = 0 }\n';
  const { session, director, run, heard } = await labOf([
    labMod(
      "ada:game",
      health + archetype("zombie", "interact = true\ncomponents = { health = { current = 5, max = 5 } }"),
      logging("game"),
    ),
    labMod(
      "bob:fast",
      needs() + extend("runner", ZOMBIE, `components = { "${HEALTH}" = { current = 2 } }`),
      logging("fast"),
    ),
    addOn("cy:hard", patch(`components = { "${HEALTH}" = { current = 9, armour = 3 } }`)),
  ]);
  await run('Entity.spawn("zombie", { position: [9, 1, 9] })', "game");
  const kinds = `[runner.is("${ZOMBIE}"), runner.is("runner"), Entity.find("${ZOMBIE}").map((each) => each.is("runner"))]`;
  expect(
    await run(`const runner = Entity.spawn("runner", { position: [-20, 1.5, -18] }); return ${kinds}`, "fast"),
  ).toEqual([true, true, [false, true]]);
  await director.use([-20, 1.5, -18]);
  expect(
    await run(
      'return Entity.find({ archetype: "zombie", with: "health" }).map((each) => [each.archetype, each.get("health")])',
      "game",
    ),
  ).toEqual([
    [ZOMBIE, { current: 9, max: 5, armour: 3 }],
    [RUNNER, { current: 2, max: 5, armour: 3 }],
  ]);
  await run('Entity.find("zombie")[1].label = "mine"', "game");
  expect(await run('const [runner] = Entity.find("runner"); runner.despawn(); return runner.label', "fast")).toBe(
    "mine",
  );
  expect(await heard()).toEqual([
    `game spawn ${RUNNER}`,
    `game interact ${RUNNER}`,
    `fast interact ${RUNNER}`,
    `game despawn ${RUNNER}`,
  ]);

  await run(`Entity.find("${ZOMBIE}")[0].label = "theirs"`, "fast");
  expect(takeLogs(session)).toEqual([expect.stringContaining("belongs to another mod")]);
  expect(await run(`Entity.ensure("z", "runner"); return Entity.ensure("z", "${ZOMBIE}").archetype`, "fast")).toBe(
    ZOMBIE,
  );
});

test("a patch that makes bodies of a mod's entities uses the patching mod's colliders", async () => {
  const mods = [labMod("ada:game", archetype("zombie", "solid = false")), addOn("bob:heavy", patch("solid = true"))];
  const { run, session } = await labOf(mods, { config: { limits: { colliders: 2 } } });
  await run('for (let x = 0; x < 5; x++) Entity.spawn("zombie", { position: [3 * x, 1, 9] })', "game");
  await session.step(2);
  expect(session.logs.map(({ mod, level }) => [mod, level])).toEqual([["bob:heavy", "warn"]]);
});

test("a patching mod pays for another mod's component that it gives, and not for an extension that is costlier by itself", async () => {
  const { content } = await loadMods([
    game(
      `shape = { kind = "sphere", radius = 1 }\nsolid = false\n${archetype("rock")}[[declares.component]]\nid = "health"\n`,
    ),
    addOn(
      "bob:patch",
      patch('replication = "high-frequency"') + patch(`components = { "${HEALTH}" = {} }`, "ada:game/archetype/rock"),
    ),
    addOn("cy:more", extend("plain") + extend("heavy", ZOMBIE, 'solid = true\nbody = "dynamic"')),
  ]);
  expect(Object.fromEntries(content.archetypes.map(({ name, payer }) => [name.split("/")[2], payer]))).toMatchObject({
    ...{ zombie: "bob:patch", rock: "bob:patch", plain: "bob:patch", heavy: undefined },
  });
});

test("an extension that lacks its base's parts and animations gets a warning, and the base's mod can still play them", async () => {
  const model = { "zombie.glb": readFileSync("workshop/games/survival/models/zombie.glb") };
  const mods = [
    labMod("ada:game", archetype("zombie", 'scene = "zombie.glb"'), "", model),
    labMod("bob:fast", needs() + extend("runner", ZOMBIE, 'shape = { kind = "sphere", radius = 1 }')),
  ];
  expect((await loadMods(mods)).diagnostics).toMatchObject([
    { code: "missing-parts", message: expect.stringContaining('"lurch"') },
  ]);
  const { run } = await labOf(mods);
  await run('Entity.spawn("runner")', "fast");
  expect(
    await run('const [runner] = Entity.find("zombie"); runner.play("lurch"); return runner.animation', "game"),
  ).toBe("lurch");
});
