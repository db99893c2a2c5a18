import { expect, test } from "vitest";
import { SEGMENTS_PER_TICK } from "../../host/features/movement/system/walks.ts";
import { yawOf } from "../../sdk/vectors.ts";
import { FILL_RAPIER, farm, ON_LAND, terrain, worldsOf } from "../features/spawners/support.ts";
import { archetypeOf, bareWorld, lattice } from "../support/bare-world.ts";
import { glbOf } from "../support/glb.ts";
import { near } from "../support/lab.ts";
import { box } from "../support/session.ts";

const CRATE = box("crate", [0.6, 1, 0.6], 'body = "dynamic"');

/** Spawns a walker at `from`, sends it to `to`, and steps until its mod hears that it has stopped. */
function walk({ run, step, heard, world }, from, to, { archetype = "sheep", speed = 3, before = "" } = {}) {
  run(`for (const old of Entity.find({ idPrefix: "walker" })) old.despawn(); ${before}`);
  step();
  const uid = world.table.nextUid;
  run(`Entity.spawn("${archetype}", { position: [${from}] }).setId("walker").walkTo([${to}], { speed: ${speed} })`);
  const course = [];
  for (let lines = []; course.length < 1000; lines = heard()) {
    const slot = world.table.slotOf(uid);
    if (lines.length > 0)
      return { said: lines.join(), at: course.at(-1), course, yaw: yawOf(world.table.rotation(slot)) };
    step();
    course.push(world.table.position(world.table.slotOf(uid)));
  }
  throw new Error("it never stopped");
}

test("on terrain a walker takes steps up and down at its speed, and stops before a wall, a cliff, water or the edge", async () => {
  // Each lane is three rows, from z = -9; a row begins at x = -6.
  const lanes = ["111234432111", "111111333333", "444444111111", "111111001111", "111111111111", "111111111111"];
  const heights = lanes.flatMap((row) => [row, row, row]);
  const begin = await worldsOf([farm(CRATE, terrain(heights, { water: 1 }))], ON_LAND);
  const running = begin([], [], { at: [5, 0, 8] });
  for (const archetype of ["sheep", "crate"]) {
    const stairs = walk(running, [-5, 0.5, -7.5], [5, 99, -7.5], { archetype });
    expect(stairs, archetype).toMatchObject({
      said: "arrive null",
      at: near([5, 0.5, -7.5], 1),
      yaw: expect.closeTo(Math.PI / 2, 1),
    });
    expect(Math.max(...stairs.course.map(([, y]) => y))).toBeCloseTo(2, 1);
    if (archetype === "sheep") expect(stairs.course).toHaveLength(201);
  }
  for (const [z, y, said, least, most] of [
    [-4.5, 0.5, "wall", -0.9, -0.44],
    [-1.5, 2, "cliff", -0.5, 0],
    [1.5, 0.5, "water", -0.9, -0.44],
    [4.5, 0.5, "cliff", 5.1, 5.6],
  ]) {
    const { at, ...outcome } = walk(running, [-5, y, z], [9, 0, z]);
    expect(outcome.said).toBe(`arrive ${said}`);
    expect(at[0], said).toBeGreaterThan(least);
    expect(at[0], said).toBeLessThan(most);
    expect(at[1]).toBeCloseTo(y, 6);
  }
  expect(walk(running, [0.5, 0, 1.5], [4, 0, 1.5])).toMatchObject({ said: "arrive null", at: near([4, 0.5, 1.5]) });
  for (const y of [0, 9]) expect(walk(running, [-5, y, 4.5], [-3, 0, 4.5]).at).toEqual(near([-3, 0.5, 4.5]));
});

test("it walks over a low solid and up a ramp, and a thin fence stops it at any speed", async () => {
  const ramp = (z, angle) => ({
    box: [12, 0.2, 3],
    position: [0, -0.1, z],
    rotation: [0, 0, Math.sin(angle / 2), Math.cos(angle / 2)],
  });
  const scene = glbOf([{ box: [40, 1, 40], position: [0, -0.5, 0] }, ramp(5, 0.6), ramp(10, 1.1)]);
  const files = { "maps/land.glb": scene, "maps/land.json": '{ "scene": "land.glb", "spawns": [[0, 0, -9]] }' };
  const running = (await worldsOf([farm("", files)], ON_LAND))([], [], { at: [0, 0, -19] });
  const up = walk(running, [-5, 0.5, 5], [4, 0, 5]);
  expect(up).toMatchObject({ said: "arrive null", at: near([4, 0.5 + 4 * Math.tan(0.6), 5], 1) });
  expect(walk(running, up.at, [-5, 0, 5])).toMatchObject({ said: "arrive null", at: near([-5, 0.5, 5]) });
  expect(walk(running, [-5, 0.5, 10], [4, 0, 10]).said).toBe("arrive wall");

  const before = `${FILL_RAPIER} Entity.spawn("slab", { position: [0, 0.2, 0], scale: [3, 0.4, 3] }); Entity.spawn("slab", { position: [5, 1, 0], scale: [0.02, 2, 3] })`;
  for (const speed of [1, 20]) {
    const { said, at, course } = walk(running, [-4, 0.5, 0], [9, 0, 0], { speed, before });
    expect([said, at[0] < 4.55, at[0] > 4]).toEqual(["arrive wall", true, true]);
    expect(Math.max(...course.map(([, y]) => y))).toBeCloseTo(0.9, 3);
  }
});

test("a walk goes on after a restart and from where a script puts it, and stop() ends it unheard", async () => {
  const begin = await worldsOf();
  const first = begin();
  first.run(`Entity.spawn("sheep", { position: [5, 0.5, 0] }).setId("a").walkTo([5, 0, 9])`);
  first.step(60);
  const { step, run, heard, simulation } = begin([], [], { records: first.saved() });
  const position = () => simulation.entities().find(({ id }) => id === "a").position;
  step(60);
  expect(position()).toEqual(near([5, 0.5, 4]));
  run(`Entity.byId("a").position = [9, 0.5, 9]`);
  step(60);
  expect(position()).toEqual(near([7, 0.5, 9]));
  run(`Entity.byId("a").stop()`);
  step(200);
  expect([position(), heard()]).toEqual([near([7, 0.5, 9]), []]);
  run(`Entity.byId("a").walkTo([0, 0, 0], { speed: 21 })`);
  step();
  expect(heard()).toEqual([expect.stringMatching(/speed .*0.01 to 20/)]);
});

test("a mod with too many walkers has them take turns, and another's keep their pace", () => {
  using bare = bareWorld([archetypeOf({ solid: false })]);
  const { world, spawn, step } = bare;
  const crowd = spawn(4 * SEGMENTS_PER_TICK, 0, lattice(1024, 2));
  const [other] = spawn(1, 0, () => [0, 0.5, -9], { mod: 1 });
  step();
  const starts = [other, ...crowd].map((slot) => world.table.position(slot));
  for (const [index, slot] of [other, ...crowd].entries())
    world.setField(slot, "journey", { to: [999, 0, starts[index][2]], speed: 15, face: true, walk: true }, 0);
  step(8);
  const [own, ...ways] = [other, ...crowd].map((slot, index) => world.table.position(slot)[0] - starts[index][0]);
  expect([own, [...new Set(ways)]]).toEqual([2, [0.5]]);
});
