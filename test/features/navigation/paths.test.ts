import { expect, test } from "vitest";
import { vec } from "../../../sdk/vectors.ts";
import { planMaze, seeded, stepsBetween } from "../../bench/suite/town.ts";
import { glbOf } from "../../support/glb.ts";
import { near } from "../../support/lab.ts";
import { sessionOf, takeLogs } from "../../support/session.ts";
import { mapOf, tiledLand } from "../../support/tiled-land.ts";
import { terrain } from "../spawners/support.ts";
import { build, gapTo, lengthOf, pen, yard, yardsOf } from "./support.ts";

const ON_LAND = { session: { map: "t:yard/map/land" } };

test("a way is straight in the open, goes through a gap that fits, and is null for a goal that is shut in", async () => {
  const { run, path, step, report, heard } = (await yardsOf())();
  run(build(pen(1)));
  expect(report()).toEqual({ tiles: 0, walkers: 0 });
  expect(path([20, 0, 20], [150, 9, 77])).toEqual([
    [20, 0, 20],
    [150, 0, 77],
  ]);
  const way = path([0, 0, 9], [0, 0, 0]);
  expect([way[0], way.at(-1)]).toEqual([
    [0, 0, 9],
    [0, 0, 0],
  ]);
  expect(lengthOf(way)).toBeCloseTo(23.4, 0);
  expect(path([0, 0, 9], [0, 0, 0], 0.4)).not.toBeNull();
  expect([path([0, 0, 9], [0, 0, 0], 0.6), path([0, 0, 0], [0, 0, 9], 0.6)]).toEqual([null, null]);
  run("kept.door = wall(0, -4, 1, 0.2)");
  step(30);
  expect(path([0, 0, 9], [0, 0, 0])).toBeNull();
  run("kept.door.position = [0, 5, -4]");
  step(30);
  expect(path([0, 0, 9], [0, 0, 0])).toEqual(way);

  // The second time, all the tiles that the search took are there.
  for (const _ of [1, 2]) path([0, 0, 9], [3000, 0, 3000]);
  path([0, 0, 0], [1, 0, 1], 3);
  run(`walker("a", 0, 0).navigateTo({ x: 1 })`);
  const tooFar = expect.stringMatching(/findPath has reached its limit of 256 tiles.*use navigateTo/);
  expect(heard()).toEqual([
    tooFar,
    tooFar,
    expect.stringMatching(/radius .*0 to 2/),
    expect.stringMatching(/needs a point/),
  ]);
  step(32 * 60);
  expect(report()).toEqual({ tiles: 0, walkers: 0 });
});

test("a way does not bend at the corner of a tile", async () => {
  const { run, step, path } = (await yardsOf())();
  run("wall(-4, 5, 6, 0.4); wall(4, 5, 6, 0.4)");
  step(30);
  expect(path([5, 0, -8], [3, 0, 10]).filter(([, , z]) => z > -8 && z < 3.5)).toEqual([]);
});

test("among random walls at any place, ways keep clear of them, are short, and walkers of any size and speed follow", async () => {
  const begin = await yardsOf();
  for (let seed = 1; seed <= 12; seed++) {
    const random = seeded(seed);
    const { run, path, follow } = begin();
    const [x, z] = [0, 1].map(() => (random() - 0.5) * [10, 4000, 190_000][seed % 3]);
    const spread = () => (random() - 0.5) * 24;
    const walls = Array.from({ length: 14 }, (_, at) => [
      x + spread(),
      z + spread(),
      1 + 7 * random(),
      0.05 + random(),
      at % 2 ? random() * 3 : 0,
    ]);
    const [radius, speed] = [0.2 + random() ** 2, 2 + 18 * random()];
    const [from, to] = [
      [x - 19, 0, z + spread()],
      [x + 19, 0, z + spread()],
    ];
    run(build(walls));
    const way = path(from, to, radius);
    const gaps = (points) => Math.min(...points.flatMap((point) => walls.map((wall) => gapTo(wall, point))));
    const along = way
      .slice(1)
      .flatMap((end, at) => Array.from({ length: 200 }, (_, part) => vec.lerp(way[at], end, part / 200)));
    // Recast rounds corners off, and simplifies outlines by up to a voxel.
    expect(gaps(along), `seed ${seed}`).toBeGreaterThan(radius * 0.9 - 0.2);
    expect(lengthOf(way), `seed ${seed}`).toBeLessThan(vec.distance(from, to) * 1.4);
    run(
      `const a = walker("a", ${from[0]}, ${from[2]}); a.scale = [${radius / 0.3}, 1, ${radius / 0.3}]; a.navigateTo([${to}], { speed: ${speed} })`,
    );
    const { said, course, end } = follow("a");
    expect([said, end], `seed ${seed}`).toEqual([["a null"], near([to[0], 0.5, to[2]], 6)]);
    expect(gaps(course), `seed ${seed}`).toBeGreaterThan(radius * 0.8 - 0.2);
    expect(Math.max(...course.slice(1).map((point, at) => vec.distance(point, course[at])))).toBeLessThan(
      speed / 60 + 1e-6,
    );
    expect(course.length, `seed ${seed}`).toBeLessThan((lengthOf(way) / speed) * 66 + 45);
  }
});

test("on terrain a way takes the steps, and goes round water and cliffs", async () => {
  const lanes = ["111234444444", "111111114444", "111111114444", "100000111111", "111111111111"];
  const heights = lanes.flatMap((row) => [row, row]);
  const { run, path, follow } = (await yardsOf([yard("yard", "", terrain(heights, { water: 1 }))], ON_LAND))();
  expect(lengthOf(path([-3, 0, 4], [-3, 0, 0]))).toBeGreaterThan(6);
  expect(path([-3, 0, 4], [20, 0, 4])).toBeNull();
  run(`walker("a", 4, 4).navigateTo([4, 0, -1], { speed: 6 })`);
  const { said, course, end } = follow("a");
  expect([said, end]).toEqual([["a null"], near([4, 2, -1])]);
  expect([...new Set(course.map(([, y]) => Math.round(y * 50) / 50))]).toEqual([0.5, 1, 1.5, 2]);
});

test("on a glTF map a walker goes from under a deck, up a ramp, to the same place on top", async () => {
  const angle = Math.atan2(3, 8);
  const scene = glbOf([
    { box: [60, 1, 60], position: [0, -0.5, 0] },
    { box: [8, 0.2, 6], position: [0, 2.9, 0] },
    {
      box: [Math.hypot(3, 8), 0.02, 2],
      position: [-8, 1.5, 0],
      rotation: [0, 0, Math.sin(angle / 2), Math.cos(angle / 2)],
    },
  ]);
  const files = { "maps/land.glb": scene, "maps/land.json": '{ "scene": "land.glb", "spawns": [[0, 0, -9]] }' };
  const { run, follow } = (await yardsOf([yard("yard", "", files)], ON_LAND))();
  run(`walker("a", 2, 0).navigateTo([2, 3, 0], { speed: 5 })`);
  const { said, course, end } = follow("a");
  expect([said, end]).toEqual([["a null"], near([2, 3.5, 0], 1)]);
  const onRamp = course.filter(([x, y]) => x < -5 && y > 1.2);
  expect(Math.max(...onRamp.map(([x, y]) => Math.abs(y - 0.5 - ((x + 12) * 3) / 8)))).toBeLessThan(0.08);
  run(`Entity.byId("a").navigateTo([2, 0, 0], { speed: 5 })`);
  expect(follow("a").end).toEqual(near([2, 0.5, 0], 1));
});

test("in a streamed world a way crosses the levels that are loaded", async () => {
  const open = mapOf(Array(6).fill("1".repeat(20)));
  const walled = mapOf(["1".repeat(20), "1".repeat(20), ...Array(4).fill("11112111111111111111")]);
  const script = `import { Entity, findPath } from "modyard/sdk";
    export function on_chat() {
      console.log(findPath([2, 0, 5], [38, 0, 5])?.some(([, , z]) => z < 2) ?? "none");
      Entity.spawn("crate", { position: [2, 0.5, 5] }).navigateTo([38, 0, 5], { speed: 20 });
    }
    export function on_arrive({ entity, blockedBy }) { console.log(blockedBy, Math.round(entity.position[0])); entity.despawn(); }`;
  const land = tiledLand(
    [
      [open, 0, 0],
      [walled, 20, 0],
    ],
    { script, toml: "load_radius = 4\nunload_radius = 6" },
  );
  const session = await sessionOf(land, { map: "land" });
  const ada = await session.join("ada");
  for (const [x, lines] of [
    [5, ["none", "no-path 2"]],
    [19, ["true", "null 38"]],
    [5, ["none", "no-path 2"]],
  ]) {
    await ada.teleport([x, 0, 3]);
    await session.step(400);
    await ada.chat("go");
    await session.step(200);
    expect(takeLogs(session, "a:land")).toEqual(lines);
  }
});

test("in mazes with loops and shut parts, a way is found just when there is one, and is nearly the shortest", async () => {
  for (const seed of [1, 2]) {
    const random = seeded(seed);
    const rows = planMaze(35, seed);
    for (let change = 0; change < 50; change++) {
      const [x, z] = [1 + 2 * Math.floor(random() * 16), 1 + 2 * Math.floor(random() * 16)];
      rows[z + (change % 2)][x + 1 - (change % 2)] ^= 1;
    }
    const heights = rows.map((row) => row.map((wall) => (wall ? 7 : 1)).join(""));
    const { run, follow, step } = (await yardsOf([yard("yard", "", terrain(heights))], ON_LAND))();
    const place = () => 1 + 2 * Math.floor(random() * 17);
    const trips = Array.from({ length: 150 }, () => [place(), place(), place(), place()]);
    const lengths =
      run(`return ${JSON.stringify(trips)}.map(([a, b, c, d]) => findPath([a - 17, 0, b - 17], [c - 17, 0, d - 17])
      ?.reduce((sum, [x, , z], at, way) => sum + (at && Math.hypot(x - way[at - 1][0], z - way[at - 1][2])), 0))`);
    const steps = trips.map((trip) => stepsBetween(rows, trip) ?? null);
    expect(steps).toContain(null);
    expect(lengths.map((length) => length === null)).toEqual(steps.map((count) => count === null));
    expect(trips.filter((_, at) => lengths[at] > steps[at] * 1.05 || lengths[at] < steps[at] * 0.7)).toEqual([]);
    run(`for (const [at, [a, b, c, d]] of ${JSON.stringify(trips.slice(0, 30))}.entries())
      Object.assign(walker("w" + at, a - 17, b - 17), { ignoreGroups: [${seed === 1 ? 0 : ""}] }).navigateTo([c - 17, 0, d - 17], { speed: 12 })`);
    // The player is off this map, and would fall, respawn in a corridor and block it.
    step(1, { kind: "leave", peer: 0 });
    const wanted = steps.slice(0, 30).map((count, at) => `w${at} ${count === null ? "no-path" : null}`);
    expect(follow("w0", 30).said.sort()).toEqual(wanted.sort());
  }
});
