import { join } from "node:path";
import { expect, test } from "vitest";
import { replaySession } from "../../host/testing/index.ts";
import { script, sessionOf, takeLogs } from "../support/session.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../support/workshop.ts";
import { room, thing, worldFile, worldToml } from "../support/world.ts";
import { addOn, extend, game, LAWN, modelOf, needs, patch, settings, wants, ZOMBIE } from "./support.ts";

const MODEL = 'scene = "zombie.glb"';
const heavy = (lines = "") =>
  addOn("bob:heavy", patch(`${MODEL}\nbody = "dynamic"\n${lines}`), { "zombie.glb": modelOf("arm", "hat") });

test("a peer with its own workshop needs the same patching mod, and then sees what extends the game's", async () => {
  const spawning = script('export function init() { Entity.spawn("runner").setId("r"); }');
  const others = [game(), mod("cy:fast", needs() + extend("runner"), spawning)];
  const session = await sessionOf([...others, heavy()]);
  const joinWith = (...mods) => session.join("ada", { workshop: workshopWith(...others, ...mods) });
  await expect(joinWith()).rejects.toThrow("bob:heavy: missing");
  await expect(joinWith(heavy("mass = 9"))).rejects.toThrow("bob:heavy: mod.toml differs");
  await expect(joinWith(heavy(), { "bob/heavy/zombie.glb": modelOf("arm") })).rejects.toThrow("zombie.glb differs");
  const newer = heavy()["bob/heavy/mod.toml"].replace("1.0.0", "1.1.0");
  await expect(joinWith(heavy(), { "bob/heavy/mod.toml": newer })).rejects.toThrow("the peer has version 1.1.0");
  const ada = await joinWith(heavy());
  const get = async (path: string) => (await fetch(new URL(path, session.url))).json();
  const offer = await get("session.json");
  const { archetypes, scenes } = await get(`content/${offer.catalog}`);
  const { form, body } = archetypes.find(({ name }) => name.endsWith("/runner"));
  const { files } = offer.mods.find(({ id }) => id === "bob:heavy");
  expect([scenes[form.scene].hash, body]).toEqual([files.find(({ path }) => path === "zombie.glb").hash, "dynamic"]);
  expect([ada.entity("r").archetype, ada.warnings]).toEqual(["cy:fast/archetype/runner", []]);
});

test.each([
  ["a map's props", "lawn"],
  ["a level's objects", "land"],
])("%s and spawners' creatures have the patch", async (_, map) => {
  const listing = script(`export function on_chat({ player }) {
    player.say(Entity.find("zombie").map((zombie) => zombie.part("hat").visible).join());
  }`);
  const files = game("", listing, {
    "maps/lawn.json": JSON.stringify({ ...LAWN, props: { a: { kind: "zombie", position: [4, 4] } } }),
    "land.ldtk": worldFile([room("A", [0, 0], [thing("z", "Zombie", [4, 4])])]),
    "stone.png": "",
    "data/spawn_categories/a.ron": '(id: "game:all")',
    "data/spawn_rules/a.ron": '(id: "game:a", archetype: "zombie", category: "game:all", distance: (min: 0.0))',
    "data/spawners/a.ron": `(id: "game:a", shape: Region(min: (10, 0, 10), max: (14, 2, 14)), source: Rules(["game:a"]),
      max_alive: 1, cadence: 1)`,
  });
  files["ada/game/mod.toml"] += worldToml('kinds = { Zombie = "zombie" }');
  const session = await sessionOf([files, heavy()], { map });
  const ada = await session.join("ada");
  await session.stepUntil(() => ada.entities().filter(({ archetype }) => archetype === ZOMBIE).length === 2, {
    within: 600,
  });
  await ada.chat("hats?");
  expect(ada.messages.at(-1)).toBe("true,true");
});

test("a save opens whole with and without a mod that patches the model and the body, or that is extended", async () => {
  const save = join(folderWith(), "world.db");
  const keeper = game(
    MODEL,
    script(`
    export function init() {
      const zombie = Entity.spawn("zombie", { position: [0, 20, 5], data: { age: 7 } }).setId("z");
      for (const part of ["head", "arm"]) zombie.part(part).color = "#ff0000";
      Entity.spawn("zombie", { position: [9, 0, 9] }).setId("walker").moveTo([9, 0, 99], { speed: 1 });
    }
    export function on_start() {
      const zombie = Entity.byId("z");
      const colorOf = (part) => { try { return zombie.part(part).color; } catch { return "none"; } };
      console.log(zombie.data.age, colorOf("head"), colorOf("arm"), colorOf("hat"));
      if (colorOf("hat") === null) zombie.part("hat").color = "#00ff00";
    }`),
  );
  const fast = mod(
    "cy:fast",
    wants("ada:game") + extend("runner"),
    script('export function init() { Entity.spawn("runner", { position: [-9, 0, 0] }).setId("r"); }'),
  );
  const play = async (...mods) => {
    const session = await sessionOf(mods, { save });
    await session.step(20);
    const entities = await session.entities();
    await session.close();
    const height = entities.find(({ id }) => id === "z")?.position[1];
    return { logs: takeLogs(session), ids: entities.map(({ id }) => id), height };
  };
  const ids = ["z", "walker", "r"];
  expect(await play(keeper, fast)).toEqual({ logs: ["7 #ff0000 #ff0000 none"], ids, height: 20 });
  const patched = await play(keeper, fast, heavy());
  expect(patched).toMatchObject({ logs: ["7 none #ff0000 null"], ids });
  expect(patched.height).toBeLessThan(20);
  expect(await play(keeper, fast)).toEqual({ logs: ["7 #ff0000 #ff0000 none"], ids, height: patched.height });
  expect(await play(fast)).toEqual({ logs: [], ids: [], height: undefined });
  expect(await play(keeper, fast, heavy())).toMatchObject({ logs: ["7 none #ff0000 #00ff00"], ids });
});

test("a reload takes an edited patch, or names it if the target cannot start, and a replay names it too", async () => {
  const record = join(folderWith(), "session.rec");
  const greeting = script(`export function init() { Entity.spawn("zombie").setId("z"); }
    export function on_start() { console.log(settings.day, Entity.byId("z").part("head").visible); }`);
  const skin = (day: number, ...parts: string[]) =>
    addOn("bob:skin", patch(MODEL, ZOMBIE) + settings(`day = ${day}`), { "zombie.glb": modelOf(...parts) });
  const workshop = workshopWith(game(MODEL, greeting), skin(20, "head", "arm"));
  const session = await sessionOf([], { workshop, record });
  await session.step(5);
  expect(takeLogs(session)).toEqual(["20 true"]);
  writeFiles(workshop, skin(20, "arm"));
  await expect(session.reload()).rejects.toThrow("ada:game was not edited, but its patches from bob:skin have changed");
  takeLogs(session);
  writeFiles(workshop, skin(30, "arm", "head"));
  await session.reload();
  expect(takeLogs(session, "ada:game")).toEqual(["30 true"]);
  await session.close();
  writeFiles(workshop, skin(30, "head", "arm"));
  expect((await replaySession(record, { workshop })).edited).toEqual(["bob:skin"]);
});
