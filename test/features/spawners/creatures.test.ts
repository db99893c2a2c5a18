import { expect, test } from "vitest";
import { box } from "../../support/session.ts";
import { farm, regionOf, ruleOf, spawnerOf, worldsOf } from "./support.ts";

const PEN = spawnerOf("pen", { region: regionOf([19, 0, -1], [20, 0, 0]), maxAlive: 1, leash: 6, respawnDelay: 9999 });
const strayed = ({ position }) => Math.hypot(position[0] - 20, position[2]);

test("the leash walks a stray back, and its script's journey then ends once, saying so", async () => {
  const begin = await worldsOf();
  for (const call of ["walkTo([60, 0, 0], { speed: 4 })", "moveTo([60, 0.5, 0], { speed: 4 })"]) {
    const { step, run, heard, creatures, world } = begin([PEN]);
    step(2);
    heard();
    run(`Entity.find("sheep")[0].${call}`);
    const course = Array.from({ length: 300 }, () => step() && strayed(creatures()[0]));
    expect(Math.max(...course)).toBeGreaterThan(6);
    expect(Math.max(...course)).toBeLessThan(7.1);
    expect(Math.max(...course.slice(1).map((each, at) => Math.abs(each - course[at])))).toBeLessThan(0.07);
    expect(course.at(-1)).toBeLessThanOrEqual(3);
    expect(heard()).toEqual(["arrive leash"]);
    expect(world.table.read(creatures()[0].slot).journey).toBeNull();
  }
});

test("a stray that cannot walk back is put home, or is replaced if that is built over", async () => {
  const begin = await worldsOf();
  const { step, run, heard, creatures, report } = begin([PEN]);
  step(2);
  const [{ position: home }] = creatures();
  const exile = `Entity.find("sheep")[0].position = [32, 0.5, 0];`;
  run(`Entity.spawn("slab", { position: [29, 1, 0], scale: [1, 2, 30] }); ${exile}`);
  step(120);
  expect(creatures()[0].position).toEqual(home);
  expect(heard()).toEqual([expect.stringMatching(/^spawn/)]);
  run(`Entity.spawn("slab", { position: [20, 1, 0], scale: 4 }); ${exile}`);
  step(120);
  expect(heard()).toEqual(["despawn farm:sheep"]);
  expect(report()).toMatchObject({ status: "trying", alive: 0, waiting: 0 });
});

test("one that is spawned beyond the leash, or is being carried, is no stray", async () => {
  const begin = await worldsOf();
  const { step, run, creatures } = begin([spawnerOf("wide", { leash: 1 })]);
  step(12);
  const before = creatures().map(({ position }) => position);
  run(`Entity.find("sheep")[0].attach(Entity.spawn("slab", { position: [-50, 0.5, 0] }))`);
  step(200);
  expect(creatures().map(({ position }) => position)).toEqual([[-50, 0.5, 0], ...before.slice(1)]);
});

test("creatures stop for each other, and two that overlap can part", async () => {
  const { step, run, heard } = (await worldsOf())([spawnerOf("field", { maxAlive: 2 })]);
  step(2);
  heard();
  const pair = `const [a, b] = Entity.find("sheep"); a.position = [20, 0.5, 20]; b.position = [20.1, 0.5, 20];`;
  run(pair);
  step();
  run(`Entity.find("sheep")[0].walkTo([17, 0, 20])`);
  step(100);
  run(`Entity.find("sheep")[0].walkTo([23, 0, 20])`);
  step(100);
  expect(heard()).toEqual(["arrive null", "arrive wall"]);
});

const SLOW = spawnerOf("field", { cadence: 50, catchUpMax: 4, respawnDelay: 500 });
const kinds = (records) => records.filter(([kind]) => kind === "spawner").map(([, key]) => key);

test("a spawner's timers outlast a restart and a change of its data, and go with a reset or with the spawner", async () => {
  const begin = await worldsOf();
  const first = begin([SLOW]);
  first.step(10);
  first.kill(first.creatures()[0].slot);
  first.step(10);
  const records = first.saved();

  const second = begin([SLOW], undefined, { records });
  second.step();
  expect(second.report()).toMatchObject({ alive: 0, waiting: 1, nextRespawn: 489, nextCheck: 30 });
  second.step(30);
  expect(second.creatures()).toHaveLength(3);

  const changed = begin([{ ...SLOW, respawnDelay: 100, cadence: 30 }], undefined, { records });
  changed.step();
  expect(changed.report()).toMatchObject({ waiting: 1, nextRespawn: 89, nextCheck: 10 });

  const reset = begin([SLOW], undefined, { records, reset: ["t:farm"] });
  reset.step();
  expect(reset.report()).toMatchObject({ alive: 4, waiting: 0 });
  expect(reset.heard()).toEqual([]);

  expect(kinds(records)).toEqual(["t:farm:field"]);
  const absent = ["spawner", "t:away:pen", Buffer.from('{"mod":"t:away","checked":1,"deaths":[]}')];
  const removed = begin([], [], { records: [...records, absent] });
  expect(removed.changes().filter(([kind]) => kind === "spawner")).toEqual([["spawner", "t:farm:field", null]]);
});

test("after a restart creatures are gone, their touches end, their mod hears of it, and what they held is free", async () => {
  const begin = await worldsOf([farm(box("nettle", [1, 1, 1], "contact = true", "solid = false"))]);
  const first = begin([{ ...SLOW, maxAlive: 1 }], [ruleOf("nettle")]);
  first.step();
  first.run(`Entity.spawn("slab").attach(Entity.find("nettle")[0].setId("sting"), { offset: [0, 5, 0] })`);
  const [x, , z] = first.creatures()[0].position;
  first.place([x, 0, z]);
  first.step(3);
  expect(first.heard().at(-1)).toBe("started");

  const records = first.saved();
  const second = begin([], [], { records });
  expect(second.creatures()).toEqual([]);
  second.step(3);
  expect(second.heard()).toEqual(["ended", "despawn farm:nettle sting"]);
  const slab = second.simulation.entities().find(({ archetype }) => archetype.endsWith("slab"));
  expect(second.world.table.read(second.world.table.slotOf(slab.uid)).attachment).toBeNull();
  expect(
    second
      .saved()
      .map(([, , bytes]) => Buffer.from(bytes).toString())
      .join(),
  ).not.toContain("nettle");
});

test("a reload of the script alone keeps the creatures, and the script can still find and walk them", async () => {
  const begin = await worldsOf();
  const { step, simulation, host, run, heard, creatures } = begin([SLOW]);
  step(2);
  heard();
  expect(simulation.swapScripts([{ mod: "t:farm", script: host.named("t:farm").definition.script }])).toEqual([]);
  run(`for (const sheep of Entity.find("sheep")) sheep.walkTo(sheep.position)`);
  step(2);
  expect(heard()).toEqual(Array(4).fill("arrive null"));
  expect(creatures()).toHaveLength(4);
});
