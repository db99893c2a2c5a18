import { expect, test } from "vitest";
import { withLevelBytes } from "../../../host/server/runner/level-bytes.ts";
import { glbOf } from "../../support/glb.ts";
import { room, worldFile, worldToml } from "../../support/world.ts";
import { FILL_RAPIER, farm, ON_LAND, regionOf, ruleOf, spawnerOf, terrain, worldsOf } from "./support.ts";

const EAGER = { maxAlive: 40, cadence: 1, attemptsPerEval: 8, catchUpMax: 8 };
const light = (atLeast, atMost = 15) => ({ kind: "sky_light", atLeast, atMost });
const on = (block) => ({ kind: "surface_block", block: `greybox:${block}` });

/** Where one eager spawner has put creatures after a while, and why not elsewhere. */
function fill(begin, region, rule = {}, code = "") {
  const { step, run, creatures, report } = begin([spawnerOf("field", { ...EAGER, region })], [ruleOf("goat", rule)]);
  run(code);
  step(40);
  return { places: creatures().map(({ position }) => position), ...report() };
}

test("on terrain they stand on dry ground within the region's heights, clear of its steps, on the right block", async () => {
  // From x = -8, two metres each: a hole, a pond, sand, and levels 1, 3, 5, 1 and 1.
  const rows = (row) => Array(8).fill(row);
  const land = terrain(rows("10113511"), { cellSize: 2, cells: rows(".gsggggg"), water: rows(".1......") });
  const begin = await worldsOf([farm("", land)], ON_LAND);
  const { places, refused } = fill(begin, regionOf([-8, -3, -8], [3, 1, 7]));
  expect(places).toHaveLength(40);
  for (const [x, y] of places) {
    expect(y).toBeCloseTo(x < 0 ? 0.3 : 1.3, 6);
    expect((x >= -4 && x <= -0.2) || (x >= 0 && x <= 1.8), `x = ${x}`).toBe(true);
  }
  expect(new Set(places.map(([x]) => x < 0)).size).toBe(2);
  expect(Object.keys(refused).sort()).toEqual(["no_ground", "solid", "water"]);

  const dry = regionOf([-4, 0, -8], [-1, 0, 7]);
  const sides = (condition) => [
    ...new Set(fill(begin, dry, { condition }).places.map(([x]) => (x < -2 ? "sand" : "grass"))),
  ];
  expect(sides(on("sand"))).toEqual(["sand"]);
  expect(sides({ kind: "not", of: on("sand") })).toEqual(["grass"]);
  expect(sides({ kind: "any", of: [on("ice"), { kind: "all", of: [on("grass"), light(15)] }] })).toEqual(["grass"]);
  expect(fill(begin, regionOf([-4, 0, 0], [-3, 0, 7]), { condition: on("ice") }).why[1]).toMatch(
    /^surface_block \(\d+ of \d+ attempts\): the ground was greybox:sand; /,
  );
  expect(fill(begin, regionOf([4, 48, 0], [7, 84, 7])).why[1]).toMatch(/from y = 48 to 84.*it was at y = 0/);
});

test("none is made inside a solid, a model's hollow, or another, even one that is new in the same tick", async () => {
  const files = { "rock.glb": glbOf([{ box: [10, 6, 20], position: [0, 2, 0] }]) };
  const begin = await worldsOf([farm('[[declares.archetype]]\nid = "rock"\nscene = "rock.glb"\n', files)]);
  const region = regionOf([10, 0, 10], [29, 0, 29]);
  const solids = [
    `Entity.spawn("slab", { position: [15, 2, 20], scale: [10, 6, 20] })`,
    `Entity.spawn("rock", { position: [15, 0, 20] })`,
  ];
  for (const code of [...solids, ...solids.map((solid) => FILL_RAPIER + solid)]) {
    const { places, refused } = fill(begin, region, {}, code);
    expect(places).toHaveLength(40);
    expect(Math.min(...places.map(([x]) => x))).toBeGreaterThan(20.19);
    expect(refused.solid).toBeGreaterThan(20);
  }
  const { places } = fill(begin, regionOf([10, 0, 10], [10, 0, 10]));
  const gaps = places.flatMap((a, at) => places.slice(at + 1).map((b) => Math.hypot(a[0] - b[0], a[2] - b[2])));
  expect(Math.min(...gaps)).toBeGreaterThanOrEqual(0.4);
  expect(gaps.length).toBeGreaterThan(0);
});

test("a solid entity overhead dims the sky, and more so further from its eaves", async () => {
  const begin = await worldsOf();
  const roof = `Entity.spawn("slab", { position: [20, 4, 20], scale: [20, 1, 100] })`;
  const xs = (condition) => {
    const { step, run, creatures, place } = begin(
      [spawnerOf("field", { ...EAGER, region: regionOf([0, 0, 10], [19, 0, 29]) })],
      [ruleOf("goat", { condition })],
    );
    run(roof);
    place([0, 0, 0]);
    step(100);
    expect(creatures()).toHaveLength(40);
    return creatures().map(({ position }) => position[0]);
  };
  expect(Math.max(...xs(light(8)))).toBeLessThan(10);
  expect(xs(light(5, 7)).every((x) => x > 10 && x < 13)).toBe(true);
  expect(Math.min(...xs(light(0, 0)))).toBeGreaterThan(17);
});

test("on a glTF map they take every floor in the region, and never the inside of a block", async () => {
  const scene = glbOf([
    { box: [40, 1, 40], position: [0, -0.5, 0] },
    { box: [10, 0.5, 20], position: [15, 2.75, 0] },
    { box: [10, 9, 20], position: [-15, 4, 0] },
    { box: [12, 0.2, 6], position: [0, 2, 14], rotation: [0, 0, Math.sin(0.2), Math.cos(0.2)] },
  ]);
  const files = { "maps/land.glb": scene, "maps/land.json": '{ "scene": "land.glb", "spawns": [[0, 0, 0]] }' };
  const begin = await worldsOf([farm("", files)], ON_LAND);
  const heights = (...args) => [...new Set(fill(begin, ...args).places.map(([, y]) => y.toFixed(2)))].sort();
  const loft = regionOf([11, 0, -9], [18, 3, 8]);
  expect(heights(loft)).toEqual(["0.30", "3.30"]);
  expect(heights(loft, { condition: light(8) })).toEqual(["3.30"]);
  expect(heights(loft, { condition: light(0, 7) })).toEqual(["0.30"]);
  expect(heights(regionOf([-19, 0, -9], [-12, 3, 8]))).toEqual([]);
  const { places } = fill(begin, regionOf([0, 2, 12], [3, 5, 15]));
  expect(places.length).toBeGreaterThan(5);
  for (const [x, y] of places) expect(y - 0.3).toBeCloseTo(2 + x * Math.tan(0.4) + 0.1 / Math.cos(0.4), 2);
});

test("in a streamed world they spawn only on the floors of loaded levels, and go with their level", async () => {
  const rows = Array(16).fill("........########");
  const files = {
    "land.ldtk": worldFile([room("Near", [0, 0], [], rows), room("Far", [80, 0], [], rows)]),
    "stone.png": "",
  };
  const mods = [farm(worldToml("load_radius = 8\nunload_radius = 12"), files)];
  const begin = await worldsOf(mods, { session: { map: "land" } });
  const eager = {
    region: regionOf([0, 0, 0], [95, 0, 15]),
    maxAlive: 8,
    cadence: 1,
    attemptsPerEval: 30,
    respawnDelay: 9999,
  };
  const { step, place, events, loaded, creatures, report } = begin([spawnerOf("halls", eager)], undefined, {
    at: [4, 0, 8],
  });
  const xsAfterAWhile = () => {
    for (let tick = 0; tick < 400; tick++) {
      const wanted = events.splice(0).flatMap((event) => (event.type === "files" ? event.ids : []));
      step(
        1,
        ...withLevelBytes(
          wanted.map((id) => ({ kind: "file", peer: 0, id, bytes: new Uint8Array() })),
          loaded,
        ),
      );
    }
    expect(creatures()).toHaveLength(8);
    return creatures().map(({ position }) => position[0]);
  };
  expect(xsAfterAWhile().filter((x) => x > 7.7)).toEqual([]);
  expect(report().refused.not_loaded).toBeGreaterThan(0);
  place([84, 0, 8]);
  expect(xsAfterAWhile().filter((x) => x < 80 || x > 87.7)).toEqual([]);
});
