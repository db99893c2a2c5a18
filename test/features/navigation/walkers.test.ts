import { expect, test } from "vitest";
import { vec, yawOf } from "../../../sdk/vectors.ts";
import { near } from "../../support/lab.ts";
import { ruleOf, spawnerOf, worldsOf } from "../spawners/support.ts";
import { build, gapTo, pen, yard, yardsOf } from "./support.ts";

const across = (a, b) => Math.hypot(a[0] - b[0], a[2] - b[2]);

test("a walker faces its way, goes on after a restart and from where it is put, and stop() ends it unheard", async () => {
  const begin = await yardsOf();
  const first = begin();
  first.run(`${build(pen(1))} walker("a", 0, 9).navigateTo([0, 0, 0], { speed: 4 })`);
  first.step(150);
  expect(first.run(`return [Entity.byId("a").moving, Math.cos(Entity.byId("a").yaw)]`)).toEqual([
    true,
    expect.closeTo(-1),
  ]);
  first.simulation.checkpoint();
  const { run, follow, step, at, heard, world } = begin({ records: first.records() });
  expect(follow("a")).toMatchObject({ said: ["a null"], end: [0, 0.5, 0] });
  run(`Entity.byId("a").navigateTo([0, 0, 30])`);
  step(20);
  run(`Entity.byId("a").position = [-5, 0.5, 30]`);
  step(60);
  run(`Entity.byId("a").stop()`);
  step(200);
  expect([at("a"), heard()]).toEqual([near([-3, 0.5, 30], 0), []]);
  expect(
    yawOf(world.table.rotation([...world.table.slots()].find((slot) => world.table.position(slot)[2] === 30))),
  ).toBeCloseTo(Math.PI / 2);
  run(`walker("b", 0, 9, "crate").navigateTo([0, 0, 0], { speed: 4 })`);
  expect(follow("b")).toMatchObject({ said: ["b null"], end: near([0, 0.5, 0], 1) });
});

test("a wall that is built or a door that closes changes the way within half a second, and is never crossed", async () => {
  const { run, follow, step, at, heard } = (await yardsOf())();
  for (const [lead, speed] of [
    [6, 4],
    [0.8, 20],
  ]) {
    run(`walker("a", -20, 20).navigateTo([20, 0, 20], { speed: ${speed} })`);
    step(40);
    const wall = [at("a")[0] + lead, 20, 0.1, 10];
    run(`kept.wall = wall(${wall})`);
    step(30);
    expect(Math.abs(at("a")[2] - 20)).toBeGreaterThan(0.5);
    const { said, course } = follow("a");
    expect([said, course.every((point) => gapTo(wall, point) > 0.1)]).toEqual([["a null"], true]);
    run(`kept.wall.despawn(); Entity.byId("a").despawn()`);
  }
  run(`${build(pen(1))} kept.door = wall(2, -4, 1.2, 0.3); walker("a", 0, 9).navigateTo([0, 0, 0])`);
  step(60);
  run("kept.door.moveTo([0, 1.5, -4], { seconds: 1 })");
  step(90);
  expect(heard()).toEqual(["null", "a no-path"]);
  run(`kept.door.despawn(); Entity.byId("a").navigateTo([0, 0, 0], { speed: 9 })`);
  expect(follow("a").said).toEqual(["a null"]);
});

test("it follows a player or an entity until it is beside it, not through a wall, and hears when the target is gone", async () => {
  const { run, follow, step, at, place, heard } = (await yardsOf())();
  place([0, 0, 3.55]);
  run(`${build(pen(1))} walker("a", 0, 4.5).navigateTo(Player.byId("ada"), { speed: 5 })`);
  const chase = follow("a");
  expect([chase.said, across(chase.end, [0, 0, 3.55]), chase.end[2] < 4]).toEqual([
    ["a null"],
    expect.closeTo(0.85, 1),
    true,
  ]);

  run(`kept.b = walker("b", 9, 0); kept.b.walkTo([9, 0, 99]); Entity.byId("a").navigateTo(kept.b, { speed: 4 })`);
  expect(follow("a").said).toEqual(["a null"]);
  expect(across(at("a"), at("b"))).toBeLessThan(1.2);
  run(`kept.b.despawn(); kept.house = wall(30, 30, 9, 9); Entity.byId("a").navigateTo(kept.house, { speed: 9 })`);
  const visit = follow("a");
  expect([visit.said, gapTo([30, 30, 9, 9], visit.end) < 0.7]).toEqual([["a null"], true]);

  run(
    `kept.b = walker("b", 99, 0); Entity.byId("a").navigateTo(kept.b); walker("c", 50, 0).navigateTo(Player.byId("ada"))`,
  );
  step(30);
  run("kept.b.despawn()");
  step(2, { kind: "leave", peer: 0 });
  expect(heard()).toEqual(["a no-path", "c no-path"]);
});

test("an order that is repeated in every tick does not stall the walker, even to a point that moves", async () => {
  const { run, step, at, place } = (await yardsOf())();
  place([60, 0, 0]);
  run(`const all = [walker("a", 0, 0), walker("b", 0, 5), walker("c", 0, 10)]; let x = 60;
    kept.tick = () => [Player.byId("ada"), [60, 0, 5], [(x += 0.1), 0, 10]].forEach((to, at) => all[at].navigateTo(to, { speed: 6 }))`);
  step(300);
  for (const id of "abc") expect(at(id)[0], id).toBeGreaterThan(29);
});

test("walkers go round each other, players and bodies, and those on a walkTo no longer stop each other", async () => {
  const { run, step, at, place, heard, follow } = (await yardsOf())();
  place([0, 0, 10]);
  run(`walker("a", -5, 0).navigateTo([5, 0, 0]); walker("b", 5, 0).navigateTo([-5, 0, 0]);
    walker("c", -5, 10).navigateTo([5, 0, 10]); walker("d", -5, 20).navigateTo([5, 0, 20]); walker("crate", 0, 20, "crate")`);
  let least = Infinity;
  for (let tick = 0; tick < 380; tick++) {
    step();
    least = Math.min(least, across(at("a"), at("b")), across(at("c"), [0, 0, 10]), across(at("d"), [0, 0, 20]));
  }
  expect([heard().sort(), least > 0.58]).toEqual([["a null", "b null", "c null", "d null"], true]);
  run(`Entity.byId("a").walkTo([-9, 0, 0]); Entity.byId("b").walkTo([9, 0, 0])`);
  expect(follow("a", 2).said).toEqual(["a null", "b null"]);
});

test("crowds pass a doorway, both ways at once too, and gather round one point", async () => {
  const begin = await yardsOf();
  for (const [gap, speed, leaving] of [
    [1, 3, 0],
    [1.2, 2, 12],
    [2, 8, 20],
  ]) {
    const { run, follow, simulation } = begin();
    run(`${build(pen(gap))}
      for (let at = 0; at < 30; at++) walker("in" + at, (at % 6) - 3, -7 - Math.floor(at / 6)).navigateTo([0, 0, 1], { speed: ${speed} });
      for (let at = 0; at < ${leaving}; at++) walker("out" + at, (at % 5) - 2, Math.floor(at / 5)).navigateTo([0, 0, -20], { speed: ${speed} })`);
    const { said } = follow("in0", 30 + leaving, 1500);
    expect(said.filter((line) => !line.endsWith(" null"))).toEqual([]);
    const inside = simulation
      .entities()
      .filter(({ id }) => id.startsWith("in"))
      .map(({ position }) => position);
    expect(Math.max(...inside.map((point) => across(point, [0, 0, 1]))), `gap ${gap}`).toBeLessThan(4);
    const nearest = inside.map((point) => Math.min(...inside.map((other) => vec.distance(point, other) || 9)));
    expect(nearest.sort()[15], `gap ${gap}`).toBeGreaterThan(0.5);
  }
});

test("a mod that churns solids pays for the rebuilding, and another's walkers and doors are not held up", async () => {
  const { run, step, follow, world, host } = (await yardsOf([yard(), yard("churn")]))();
  run(
    `for (let at = 0; at < 100; at++) walker("", (at % 10) * 16 - 72, Math.floor(at / 10) * 16 - 72).navigateTo([999, 0, 0], { speed: 0.01 })`,
    "churn",
  );
  run(
    `let old = []; kept.tick = () => { for (const each of old) each.despawn();
    old = Array.from({ length: 100 }, (_, at) => wall((at % 10) * 16 - 70 + Math.random(), Math.floor(at / 10) * 16 - 70, 1, 1)); }`,
    "churn",
  );
  step(60);
  const spent = host.mods.map(() => 0);
  const nextTick = world.workload.nextTick.bind(world.workload);
  world.workload.nextTick = () => {
    for (const { mod, otherMs } of world.workload.loads()) spent[mod] += otherMs;
    nextTick();
  };
  run(`${build(pen(1))} walker("a", 0, 9).navigateTo([0, 0, 0], { speed: 8 })`);
  const { said, course } = follow("a");
  expect([said, course.length < 24 * 7.5 + 30]).toEqual([["a null"], true]);
  // In estimated milliseconds a tick.
  const [churn, own] = ["t:churn", "t:yard"].map((id) => spent[host.named(id).index] / course.length);
  expect(own).toBeLessThan(0.5);
  expect(churn).toBeGreaterThan(2);
  expect(churn).toBeLessThan(6);
});

test("a spawner's leash leads a creature back from a navigateTo", async () => {
  const { run, step, heard } = (await worldsOf())([spawnerOf("field", { maxAlive: 1, leash: 15 })], [ruleOf()]);
  run("kept.onSpawn = (sheep) => sheep.navigateTo([200, 0, 20], { speed: 10 })");
  step(600);
  expect(heard().slice(1)).toEqual(["arrive leash"]);
});
