import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startSession } from "../../../host/testing/index.ts";
import { simulationsOf } from "../../sandbox/support.ts";
import { box, script, sessionOf, takeLogs } from "../../support/session.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../../support/workshop.ts";
import { room, thing, worldFile, worldToml } from "../../support/world.ts";
import { component, GAME, HEALTH, NEEDS_GAME, SPAWNS, ZOMBIE } from "./support.ts";

test("a save opens whatever has become of the fields, and what was set aside comes back", async () => {
  const game = (fields, given) =>
    mod(
      "a:game",
      component("c", fields) + box("zombie", [1, 1, 1], `components = { c = { ${given} } }`),
      script(SPAWNS),
    );
  const first = game("set = 0, unset = 0, dropped = 0, retyped = 0", "unset = 1");
  const workshop = workshopWith(first, mod("b:add", component("armour", "points = 0")));
  const save = join(folderWith(), "world.db");
  async function visit(mods, act) {
    const session = await startSession({ workshop, save, mods });
    onTestFinished(() => session.close());
    const holders = ["z", await session.join("ada")];
    const set = (name, fields) => Promise.all(holders.map((holder) => session.setComponent(holder, name, fields)));
    await act(set, (name) => Promise.all(holders.map((holder) => session.getComponent(holder, name))));
    expect(takeLogs(session)).toEqual([]);
    await session.close();
  }
  await visit(["a:game", "b:add"], async (set) => {
    await set("c", { set: 0, dropped: 2, retyped: 3 });
    await set("armour", { points: 4 });
  });
  writeFiles(workshop, game('set = 9, unset = 9, added = true, retyped = "text"', "set = 8, unset = 8"));
  await visit(["a:game"], async (set, get) => {
    expect(await get("c")).toEqual([8, 9].map((unset) => ({ set: 0, unset, added: true, retyped: "text" })));
    await set("c", { set: 5, retyped: "new" });
  });
  writeFiles(workshop, first);
  await visit(["a:game", "b:add"], async (_, get) => {
    expect(await get("c")).toEqual([1, 0].map((unset) => ({ set: 5, unset, dropped: 2, retyped: 3 })));
    expect(await get("armour")).toEqual([{ points: 4 }, { points: 4 }]);
  });
});

test("a reset drops the values in that mod's components, and a disabled mod's components go on working", async () => {
  const addOn = `
    const holders = () => [Entity.byId("mine"), ...Player.all()];
    export function init() { Entity.spawn("${ZOMBIE}").setId("mine"); }
    export function on_tick() {
      console.log(holders().map((holder) => holder.get("${HEALTH}")?.current + "/" + holder.get("armour")?.points).join());
      for (const holder of holders()) { holder.set("${HEALTH}", { current: 1 }); holder.set("armour", { points: 2 }); }
    }`;
  const start = await simulationsOf([
    mod("a:game", GAME),
    mod("b:add", NEEDS_GAME + component("armour", "points = 0"), script(addOn)),
  ]);
  const peers = [{ peer: 1, id: "ada", name: "ada" }];
  const first = start({ peers });
  first.step(60);
  const records = first.records();
  const seenAfter = (more) => {
    const it = start({ records, peers, ...more });
    it.step(2);
    return it.logsOf("b:add");
  };
  expect(seenAfter({ reset: ["a:game"] })).toEqual(["50/2,undefined/2", "1/2,1/2"]);
  expect(seenAfter({ reset: ["b:add"] })[0]).toBe("50/undefined,1/undefined");
  expect(seenAfter({ disabled: ["a:game"] })).toEqual(["1/2,1/2", "1/2,1/2"]);
});

test("a level's object has its archetype's components, and keeps what was set while its level is unloaded", async () => {
  const land = worldFile([
    room("West", [0, 0], [thing("s", "Start", [2, 2])]),
    room("East", [100, 0], [thing("a", "Zombie", [2, 4])]),
  ]);
  const world = worldToml('load_radius = 8\nspawns = "Start"\n[declares.world.kinds]\nZombie = "zombie"');
  const code = `export function on_chat() {
    for (const zombie of Entity.find({ with: "health" })) zombie.set("health", { current: zombie.get("health").current - 1 });
  }`;
  const session = await sessionOf(mod("a:game", GAME + world, script(code), { "land.ldtk": land }), { map: "land" });
  const ada = await session.join("ada");
  await ada.teleport([104, 0, 2]);
  await ada.chat("hit");
  await ada.teleport([2, 0, 2]);
  await session.stepUntil(async () => (await session.entities()).every(({ archetype }) => archetype !== ZOMBIE), {
    every: 30,
  });
  await ada.teleport([104, 0, 2]);
  await ada.chat("hit");
  expect(await session.getComponent("east/a", "health")).toEqual({ current: 48, max: 50 });
});

test("props and creatures have their archetype's components, and a creature's last on_despawn reads what was set", async () => {
  const yard = { version: 1, cellSize: 8, legend: { g: "grass" }, cells: ["gg", "gg"], spawns: [{ position: [0, 0] }] };
  const files = {
    "maps/yard.json": JSON.stringify({ ...yard, props: { guard: { kind: "zombie", position: [-4, -4] } } }),
    "data/spawn_categories/foe.ron": 'SpawnCategory(id: "game:cat/foe")',
    "data/spawn_rules/zombie.ron":
      'SpawnRule(id: "game:spawn/zombie", archetype: "game:zombie", category: "game:cat/foe", distance: (min: 1.0))',
    "data/spawners/den.ron": `Spawner(id: "game:spawner/den", shape: Region(min: (3, 0, 3), max: (6, 0, 6)),
      source: Rules(["game:spawn/zombie"]), max_alive: 1, cadence: "200ms")`,
  };
  const code = `
    export function on_spawn({ entity }) {
      console.log(Entity.find({ with: "health" }).map((each) => each.get("health").max).join());
      entity.set("health", { current: 3 });
    }
    export function on_despawn({ entity }) { console.log(entity.get("health").current); }`;
  const start = await simulationsOf([mod("a:game", GAME, script(code), files)], {
    session: { map: "a:game/map/yard" },
  });
  const first = start({ peers: [{ peer: 1, id: "ada", name: "ada" }] });
  first.step(60);
  const second = start({ records: first.records() });
  second.step();
  expect([first.logsOf("a:game"), second.logsOf("a:game")]).toEqual([["50,50"], ["3"]]);
});
