import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { renderSpawners } from "../../../host/server/console/print-spawners.ts";
import { replaySession, startSession } from "../../../host/testing/index.ts";
import { box, script } from "../../support/session.ts";
import { folderWith, mod, workshopWith, writeFiles } from "../../support/workshop.ts";

const WANDER = script(`
  const wander = (sheep) => sheep.walkTo(vec.add(sheep.position, [Math.random() * 30 - 15, 0, Math.random() * 30 - 15]), { speed: 9 });
  export function on_spawn({ entity }) { state.count = (state.count ?? 0) + 1; wander(entity); }
  export function on_despawn() { state.count--; }
  export function on_arrive({ entity }) { wander(entity); }
  export function on_chat({ text, player }) {
    if (text === "cull") { Entity.find("sheep")[0].despawn(); state.count--; }
    player.say(state.count + " counted, " + Entity.find("sheep").length + " found");
  }`);
const BOMB = script(`export function on_chat({ text }) { if (text === "bang") "x".repeat(2e8).split(""); }`);

const spawner = (more: string) => ({
  "data/spawners/field.ron": `Spawner(id: "farm:field", shape: Region(min: (30, 0, 0), max: (45, 0, 15)),
    source: Rules(["farm:sheep"]), cadence: 10, respawn: (delay: "10m"), ${more})`,
});
const farm = (more: string) =>
  mod("t:farm", box("sheep", [0.6, 1, 1]), WANDER, {
    "data/spawn_categories/all.ron": 'SpawnCategory(id: "farm:all")',
    "data/spawn_rules/sheep.ron": 'SpawnRule(id: "farm:sheep", archetype: "farm:sheep", category: "farm:all")',
    ...spawner(more),
  });

test("a spawner and its script's count stay right through a crash, a restart and an edit, and it replays", async () => {
  const workshop = workshopWith(farm("max_alive: 4"), mod("t:bomb", "", BOMB));
  const [save, record] = ["world.db", "world.rec"].map((name) => join(folderWith(), name));
  const open = async (more) => {
    const session = await startSession({ workshop, save, ...more });
    onTestFinished(() => session.close());
    const ada = await session.join("ada");
    const count = async () => {
      await session.step(90);
      await ada.chat("count");
      return [ada.messages.at(-1), (await session.spawners())[0].waiting];
    };
    return { session, ada, count };
  };

  const { session, ada, count } = await open({ record });
  expect(await count()).toEqual(["4 counted, 4 found", 0]);
  await ada.chat("cull");
  expect(await count()).toEqual(["3 counted, 3 found", 1]);
  await ada.chat("bang");
  expect(session.mods).toContainEqual({ id: "t:bomb", status: "disabled" });
  expect(await count()).toEqual(["3 counted, 3 found", 1]);
  await session.close();
  expect((await replaySession(record, { workshop })).differences).toEqual([]);

  const next = await open({});
  expect(await next.count()).toEqual(["3 counted, 3 found", 1]);
  writeFiles(workshop, farm("max_alive: 6"));
  await next.session.reload();
  expect(await next.count()).toEqual(["5 counted, 5 found", 1]);
  const reports = await next.session.spawners();
  expect(renderSpawners(reports, "t:farm:field")).toEqual([
    expect.stringMatching(
      /^farm:field is respawning: 5 of 6 alive, 1 waiting to respawn, 5 spawned in \d+ attempts, next/,
    ),
    expect.stringMatching(/^ {2}the first of its dead may be replaced in 59\d/),
  ]);
  expect(() => renderSpawners(reports, "farm:feild")).toThrow('did you mean "farm:field"');
  const many = Array.from({ length: 50 }, (_, at) => ({ ...reports[0], id: `farm:s${at}` }));
  expect(renderSpawners(many, "").slice(40)).toEqual([
    "And 10 more. For the reasons, name one, as in: spawners farm:s0",
  ]);
});
