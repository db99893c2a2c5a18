import { expect, test } from "vitest";
import { glbOf } from "../../support/glb.ts";
import { box } from "../../support/session.ts";
import { build, pen, yard, yardsOf } from "./support.ts";

const cage = (x, z) =>
  build(
    [-0.35, 0.35].flatMap((side) => [
      [x + side, z, 0.05, 0.75],
      [x, z + side, 0.75, 0.05],
    ]),
  );

test("a walker that starts off the mesh steps clear of a wall, but not out of a cage or up to a deck", async () => {
  const { run, step, heard, at } = (await yardsOf())();
  run(`${cage(8, 8)} ${cage(24, 8)} ${build([
    [8, 20, 6, 0.2],
    [8, 30, 6, 0.5],
  ])}
    Entity.spawn("slab", { position: [24, 1.2, 24], scale: [8, 0.2, 8] });
    Entity.spawn("slab", { position: [24, 3, 8], scale: [5, 0.2, 5] })`);
  run(`walker("caged", 8, 8).navigateTo([12, 0, 8], { speed: 9 }); walker("roofed", 24, 8).navigateTo([25, 3.1, 8], { speed: 9 });
    walker("under", 24, 24).navigateTo([26, 1.3, 24], { speed: 9 });
    walker("beside", 8, 20.3).navigateTo([8, 0, 17], { speed: 9 }); walker("within", 8, 30.1).navigateTo([8, 0, 34], { speed: 9 })`);
  step(150);
  expect(heard().sort()).toEqual(["beside null", "caged no-path", "roofed no-path", "under no-path", "within null"]);
  expect(["caged", "under"].map(at)).toEqual([
    [8, 0.5, 8],
    [24, 0.5, 24],
  ]);
});

test("stuck walkers squeeze past neither a dynamic body nor a player, even in a crush", async () => {
  const begin = await yardsOf([
    yard("yard", box("barricade", [1.6, 1, 0.3], 'body = "dynamic"') + box("ghost", [0.6, 1, 0.6], "solid = false")),
  ]);
  for (const isPlayer of [false, true]) {
    const { run, step, place, simulation, follow } = begin();
    if (isPlayer) place([0, 0, -4]);
    else run(`kept.bar = walker("", 0, -4.3, "barricade")`);
    run(
      `${build(pen(1))} for (let at = 0; at < 20; at++) walker("w" + at, (at % 5) - 2, -7 - Math.floor(at / 5), "ghost").navigateTo([0, 0, 1], { speed: 6 })`,
    );
    step(600);
    expect(simulation.entities().filter(({ id, position }) => id && position[2] > -4)).toEqual([]);
    if (isPlayer) place([30, 0, 30]);
    else run("kept.bar.despawn()");
    expect(follow("w0", 20).said.filter((line) => !line.endsWith(" null"))).toEqual([]);
  }
});

test("a walker pushes a swinging door open, and gives up at one that it cannot move", async () => {
  const manifest = box("door", [1.5, 2, 0.1], 'body = "dynamic"') + box("ghost", [0.6, 1, 0.6], "solid = false");
  const begin = await yardsOf([yard("yard", manifest)]);
  const swings = 'kind: "hinge", anchor: [-0.75, 1.1, -4], motor: { target: 0, force: 40 }';
  for (const [joint, kind, x, speed, outcome, within] of [
    [swings, "walker", 0, 3, "null", 400],
    [swings, "walker", -3, 1.5, "null", 800],
    [swings, "walker", 3, 6, "null", 400],
    [swings, "ghost", 0, 3, "no-path", 800],
    ['kind: "fixed"', "walker", 0, 3, "no-path", 800],
  ]) {
    const { run, follow } = begin();
    run(`${build(pen(1.6))} joints.add("door", { a: Entity.spawn("door", { position: [0, 1.1, -4] }), ${joint} });
      walker("a", ${x}, -7, "${kind}").navigateTo([0, 0, 1], { speed: ${speed} })`);
    const { said, end } = follow("a", 1, within);
    expect([said, end[2] > -4]).toEqual([[`a ${outcome}`], outcome === "null"]);
  }
});

test("a walker goes through the arch of a model whose part keeps turning", async () => {
  const mill = glbOf([
    { box: [1, 4, 3], position: [-2, 2, 0] },
    { box: [1, 4, 3], position: [2, 2, 0] },
    { name: "sail", box: [2, 0.2, 0.2], position: [0, 5, 0] },
  ]);
  const manifest = '[[declares.archetype]]\nid = "mill"\nscene = "mill.glb"\n';
  const { run, follow, step } = (await yardsOf([yard("yard", manifest, { "mill.glb": mill })]))();
  run(`const sail = Entity.spawn("mill", { position: [8, 0, 8] }).part("sail"); let turn = 0;
    kept.tick = () => { turn += 0.01; sail.rotation = [0, 0, Math.sin(turn), Math.cos(turn)]; }`);
  step(20);
  run(`walker("a", 8, 3).navigateTo([8, 0, 13], { speed: 2 })`);
  const { said, course } = follow("a", 1, 600);
  expect([said, course.length < 310]).toEqual([["a null"], true]);
});

test("an entity that has walked stays out of the mesh, also if that was before the mesh or a restore", async () => {
  const begin = await yardsOf();
  const first = begin();
  first.run(`${build(pen(1))} walker("a", 0, -5).walkTo([0, 0, -4], { speed: 9 })`);
  first.follow("a");
  first.step(20);
  const way = first.path([0, 0, -9], [0, 0, 0]);
  expect(way).toHaveLength(2);
  first.simulation.checkpoint();
  expect(begin({ records: first.records() }).path([0, 0, -9], [0, 0, 0])).toEqual(way);
});

test("the walkers of a mod that is held back in every other tick take turns, although some always want a new way", async () => {
  const { run, step, world, host, at } = (await yardsOf())();
  run(`for (let at = 0; at < 400; at++) (kept[at] = walker("", at % 20, 20 + Math.floor(at / 20))).navigateTo([0, 0, 60], { speed: 0.01 });
    let count = 0; kept.tick = () => { count++; for (let at = 0; at < 400; at++) kept[at].position = [at % 20 + (count % 2) / 10, 0.5, 20 + Math.floor(at / 20)]; }`);
  step(30);
  run(`walker("last", 4, 4).navigateTo([9, 0, 4], { speed: 9 })`);
  for (let round = 0; round < 60; round++) {
    world.heldBack.add(host.named("t:yard").index);
    step(2);
  }
  expect(at("last")).toEqual([9, 0.5, 4]);
});
